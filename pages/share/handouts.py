"""Making the handout of the page that the visitor is on, in a background job."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.share.state import dialog_state
from pages.state import data_in_use, services, tasks
from pages.state.visitor import visitor, workspace
from pages.ui import progress
from pages.ui.text import say, write
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.sharing.handouts.base import Handout
from sentemb_core.sharing.handouts.choosing import handout_of
from sentemb_core.sharing.handouts.document import HandoutFile, make_file
from sentemb_core.sharing.handouts.work import FromApp, HandoutWork


def handout_contents() -> list[Message]:
    """What the handout will include, as the items of a list. There are none if the page shows nothing."""
    try:
        return handout_of(visitor(), data_in_use.collection).contents()
    except SentembError:
        return []


def draw_maker() -> HandoutFile | None:
    """Draw the button that makes the handout, then its progress or its failure. Returns the file once it is made."""
    state = dialog_state()
    if state.handout is None:
        try:
            handout = handout_of(visitor(), data_in_use.collection)
        except SentembError as error:
            write(error, "error")
        else:
            st.button(say("share.make_handout"), type="primary", on_click=_start, args=(handout,))
        return None
    is_done = progress.follow(state.handout, "handout", partial(setattr, state, "handout", None))
    return state.handout.result if is_done else None


def _start(handout: Handout) -> None:
    """Closing the dialog cancels the job."""
    jobs = tasks.current().jobs if handout.page in ("corpus", "evaluate") else {}
    app, language = FromApp(dict(jobs), tasks.disk(), services.access()), workspace().language
    work = HandoutWork(services.result_cache(), services.umap(), app)
    job = services.jobs().submit(
        lambda now: make_file(handout, replace(work, progress=now), language), handout.is_large, owner=visitor().owner
    )
    dialog_state().handout = job
    tasks.await_briefly([job])
