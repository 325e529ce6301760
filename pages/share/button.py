"""The Share button, which stands in the header of every page, and its dialog."""

import streamlit as st

from pages.share.state import dialog_state
from pages.state.visitor import workspace
from pages.ui.assets import style
from pages.ui.text import say


def draw(is_offered: bool = True) -> None:
    style("sharing")
    state, page = dialog_state(), workspace().page
    place = page, st.query_params.get("lesson", workspace().learn.lesson) if page == "learn" else None
    if state.place not in (None, place) or not is_offered:  # after Back, it would offer what was made for another page
        state.show(False)
    state.place = place if state.is_open else None
    st.button(say("share.title"), key="share", on_click=state.show, args=(True,), disabled=not is_offered)
    if state.is_open:
        from pages.share import dialog  # it imports torch, which the first paint need not wait for

        st.dialog(say("share.title"), width="medium", on_dismiss=lambda: state.show(False))(dialog.draw)()
