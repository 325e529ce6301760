"""Starts the download of a method's pretrained model, and shows its progress or its failure."""

from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor
from pages.ui import served
from pages.ui.text import say, write
from sentemb_core.catalogue.downloads import without_paths
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import user_error
from sentemb_core.runtime.jobs import Job
from sentemb_core.workspace.own_entries import OutsideEntry, OwnEntry, absent_models, why_unavailable


@dataclass
class AgreedDownloads:
    """The models that the visitor has asked to download for their own methods."""

    ids: set[str] = field(default_factory=set)


def is_ready(entry: Entry, place: str) -> bool:
    """Whether the method's model is on disk. If not, download it. `place` makes the retry button's key unique.

    The model of a visitor's own method is downloaded only if they ask. A method that cannot be used here says why.
    """
    if problem := why_unavailable(entry, services.access()):
        write(problem, "error")
        return False
    if isinstance(entry, OutsideEntry) and entry.connection:
        served.connect(entry.connection, place)
    if not isinstance(entry, OwnEntry):
        return _download(entry, place)
    for model in absent_models(entry.recipe):
        agreed, size = visitor().state_of(AgreedDownloads).ids, model.download_mb
        if model.id not in agreed:
            write(user_error("own_model_absent", name=entry.name, model=model.recipe.model), "warning")
            label = say("own.download_size", size=size) if size else say("own.download")
            st.button(label, key=f"fetch-{place}-{entry.id}", on_click=_agree, args=(model,))
        if model.id not in agreed or not _download(model, f"{place}-{entry.id}"):
            return False
    return True


def _agree(model: Entry) -> None:
    services.downloads().retry(model)
    visitor().state_of(AgreedDownloads).ids.add(model.id)


def _download(entry: Entry, place: str) -> bool:
    download = services.downloads().ensure(entry)
    if download and download.error:
        write(without_paths(download.error) if services.access().shared else download.error, "error")
        retry = services.downloads().retry
        st.button(say("column.retry"), key=f"retry-{place}-{entry.id}", on_click=retry, args=(entry,))
    elif download:
        _draw_progress(entry, download)
    return download is None


@st.fragment(run_every=0.5)
def _draw_progress(entry: Entry, download: Job[Path]) -> None:
    if download.is_over:
        st.rerun()
    received, expected = download.progress.done, download.progress.total or entry.download_mb * 1e6
    if expected:
        text = say("column.downloading", received=received / 1e6, expected=expected / 1e6)
        st.progress(min(1.0, received / expected), text)
    else:
        st.progress(0.0, say("column.connecting"))
