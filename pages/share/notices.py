"""The notices above a page after something has been opened: why it was refused, and models that need consent."""

import streamlit as st

from pages.share.incoming import incoming_work, notice_row
from pages.state.visitor import workspace
from pages.ui.layout import scroll_script
from pages.ui.text import say, write
from sentemb_core.errors import SentembError


def draw() -> None:
    state, waiting = incoming_work(), workspace().waiting
    if state.noticed != state.openings:  # the box that loads a method is at the foot of its page
        state.noticed = state.openings
        st.html(scroll_script("above", occasion=state.openings), unsafe_allow_javascript=True)
    if state.outcome:
        with notice_row("opening"):
            write(state.outcome, "error" if isinstance(state.outcome, SentembError) else "note")
            st.button(say("share.dismiss"), key="dismiss-opening", on_click=setattr, args=(state, "outcome", None))
    if waiting.methods or waiting.build:
        from pages.share import awaiting_models  # it imports torch

        awaiting_models.draw()
    if workspace().classwork.submission:
        from pages.classwork.handing_in import draw_sender  # it imports torch too

        draw_sender()
