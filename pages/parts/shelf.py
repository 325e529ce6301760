"""Keeping a draft under a name, and downloading, loading and removing the methods that were kept."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.parts import services
from pages.parts.frame import say, section, write
from pages.parts.state import mirror, workspace
from sentemb_core.analysis.built import MOST_BUILT, Built, adopt, checked_name, free_name, open_path, open_upload
from sentemb_core.errors import SentembError, refuse
from sentemb_core.messages import Message
from sentemb_core.methods.method import Method


def offer_to_keep(draft: Built) -> None:
    current = workspace()

    def keep() -> None:
        _keep("keeping", lambda: (draft.method, checked_name(current.draft_name, _names())))

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        state = mirror("draft-name", current.draft_name, partial(setattr, current, "draft_name"))
        st.text_input(say("shelf.name"), placeholder=say("shelf.name"), label_visibility="collapsed", **state)
        st.button(say("shelf.keep"), type="primary", on_click=keep)
    _report("keeping")


def draw() -> None:
    current = workspace()
    section("shelf")
    for name, built in current.built.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"kept-{name}"):
            write(built.entry.name, "label")
            st.download_button(
                say("shelf.download"), built.file, built.file_name, "application/zip", f"save-{name}", on_click="ignore"
            )
            st.button(say("shelf.remove"), key=f"remove-{name}", on_click=current.forget, args=(name,))
    key = f"method-upload-{st.session_state.get('uploads', 0)}"

    def upload() -> None:
        if file := st.session_state[key]:
            _keep("loading", lambda: _named(open_upload(file, file.name, services.access())))
            st.session_state.uploads = st.session_state.get("uploads", 0) + 1  # empties the box

    def read() -> None:
        if path := st.session_state.method_path.strip():
            _keep("loading", lambda: _named(open_path(path)))

    st.file_uploader(say("shelf.upload"), type="zip", key=key, on_change=upload)
    if services.access().paths:
        st.text_input(say("shelf.path"), key="method_path", on_change=read)
    _report("loading")


def _names() -> set[str]:
    return {built.entry.name for built in workspace().built.values()}


def _named(method: Method) -> tuple[Method, str]:
    return method, free_name(method.id, _names())


def _keep(place: str, make: Callable[[], tuple[Method, str]]) -> None:
    """Runs before the page is drawn, so that the sidebar's picker has the method at once."""
    current = workspace()
    try:
        if len(current.built) >= MOST_BUILT:
            raise refuse("too_many_built", most=MOST_BUILT)
        built = adopt(services.workbench(), *make())
    except SentembError as error:
        st.session_state[place] = error
        return
    has_room = current.keep(built)
    st.session_state[place] = Message("shelf.kept" if has_room else "shelf.kept_no_room", name=built.entry.name)


def _report(place: str) -> None:
    if outcome := st.session_state.pop(place, None):
        write(outcome, "error" if isinstance(outcome, SentembError) else "note")
