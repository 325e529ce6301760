"""What one server holds for all its visitors."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import streamlit as st

from sentemb_core.analysis.downloads import Downloads
from sentemb_core.analysis.umap_service import UmapService
from sentemb_core.cli.serve import is_loopback, send_no_statistics

if TYPE_CHECKING:
    from sentemb_core.analysis.comparison import Workbench
    from sentemb_core.analysis.explainer import Explainer


@st.cache_resource(show_spinner=False)
def workbench() -> "Workbench":
    from sentemb_core.analysis.comparison import Workbench  # brings in torch, which the server's start need not await

    return Workbench()


@st.cache_resource(show_spinner=False)
def explainer() -> "Explainer":
    from sentemb_core.analysis.explainer import Explainer

    return Explainer(workbench())


@st.cache_resource(show_spinner=False)
def umap() -> UmapService:
    return UmapService()


@st.cache_resource(show_spinner=False)
def downloads() -> Downloads:
    return Downloads()


def is_private() -> bool:
    """Whether only this computer can reach the server, so that a visitor may name its folders and any hub model."""
    return is_loopback(st.get_option("server.address") or "")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Warm UMAP and torch while the browser is still opening."""
    send_no_statistics()
    service = umap()
    threading.Thread(target=__import__, args=("torch",), daemon=True).start()
    try:
        yield
    finally:
        service.close()
