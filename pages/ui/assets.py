"""Loads the style sheets and the scripts in `assets/page/`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from sentemb_core.paths import ASSETS

_FOLDER = ASSETS / "page"


def read_assets(*names: str) -> str:
    """Return the text of these files, one after another."""
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


def style(*names: str) -> None:
    """Add each `<name>.css` to the page, and after it `streamlit/<name>.css`, which overrides Streamlit's markup."""
    st.html(_style_element(names))


@cache
def _style_element(names: tuple[str, ...]) -> str:
    wanted = [sheet for name in names for sheet in (f"{name}.css", f"streamlit/{name}.css")]
    sheets = [sheet for sheet in wanted if (_FOLDER / sheet).exists()]
    return f"<style>{read_assets(*sheets)}</style>"


def component(name: str, html: str, *shared_scripts: str) -> Callable[..., Any]:
    """Register a custom component that `<name>.css` styles, and that `<name>.js` draws after any shared scripts."""
    css, script = read_assets(f"{name}.css"), read_assets(*shared_scripts, f"{name}.js")
    return st.components.v2.component(f"sentemb_{name}", html=html, css=css, js=script)
