"""Lets the visitor choose the data that Corpus and Evaluate share, and gives other pages upload boxes of their own."""

from typing import cast

import streamlit as st

from pages import sidebar
from pages.sidebar import picker
from pages.state.visitor import workspace
from pages.ui.assets import style
from pages.ui.text import say, write
from pages.upload import menu, preview, sources
from pages.upload.slots import UploadSlot, upload_slot
from sentemb_core.errors import SentembError
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.samples import first_sample
from sentemb_core.workspace.parts.data_sets import MAIN, TUNING, Slot


def draw() -> Collection | None:
    """Draw the whole sidebar and the data's summary at the top of the page. Return the data, unless it is lost.

    On Evaluate, nothing is returned while the page waits for the visitor to say how a file is to be read.
    """
    slot = upload_slot(MAIN)
    _add_style()
    slot.follow_page()
    slot.run_request()
    slot.data.in_use.setdefault(MAIN, first_sample(workspace().language))
    with st.sidebar:
        sidebar.draw_title()
        menu.draw(slot)
        sources.draw_upload(slot)
        sources.draw_stsb(slot)
        sources.draw_other_sources(slot)
        picker.draw(offers_precision=True)
    collection = _draw_data(slot)
    is_waiting = slot.refused or (collection and collection.open_question)
    return None if slot.is_for_scoring and is_waiting else collection


def ask_for(name: str, kind: DataKind) -> Collection | None:
    """Draw an upload box, a menu of the data sets of this kind, and the chosen one's preview. Return its data."""
    slot = upload_slot(cast(Slot, name), kind)
    _add_style()
    sources.draw_upload(slot)
    slot.run_request()
    with st.container():  # drawn even when empty, so that the preview keeps its place
        menu.draw(slot)
    return _draw_data(slot)


def ask_for_tuning() -> Collection | None:
    """Draw the data for fine-tuning as Evaluate draws its own. It starts as the data that Evaluate has."""
    slot = upload_slot(TUNING)
    _add_style()
    slot.run_request()
    slot.data.in_use.setdefault(TUNING, slot.data.in_use.get(MAIN) or first_sample(workspace().language))
    left, right = st.columns(2)
    with left:
        menu.draw(slot)
    with right:
        sources.draw_upload(slot)
    collection = _draw_data(slot)
    return None if slot.refused or (collection and collection.open_question) else collection


def _draw_data(slot: UploadSlot) -> Collection | None:
    collection = None
    with st.empty():
        try:
            collection = slot.collection()
        except SentembError as error:
            write(error, "error")
    preview.draw(slot, collection)
    return collection


def _add_style() -> None:
    """Add the style sheet, which also translates Streamlit's upload button."""
    style("intake")
    st.html(f'<style>:root {{ --se-choose-file: "{say("intake.choose_file")}"; }}</style>')
