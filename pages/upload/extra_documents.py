"""Draws the controls that add documents which answer nothing to a search, and remove them again."""

from functools import partial

import streamlit as st

from pages.ui.text import say, write
from pages.upload import sources
from pages.upload.slots import UploadSlot
from sentemb_core.files.search.documents import added_count
from sentemb_core.files.source import InputFile, page_limits
from sentemb_core.files.tables.collection import Collection

_POPOVER = "intake-documents"


def draw(slot: UploadSlot, collection: Collection) -> None:
    """Offer to add a file of documents to the data set in use, or to remove the one that it has."""
    if not (slot.data_set and collection.search):
        return
    if (count := added_count(collection)) or slot.data_set.documents:
        request = partial(setattr, slot, "request", partial(slot.set_documents, slot.data_id, None))
        st.button(say("intake.documents.remove", count=count), key="intake-documents-remove", on_click=request)
        return
    popover = st.popover(say("intake.documents.add"), key=_POPOVER, on_change="rerun")
    if popover.open:
        with popover, st.container(key="intake-documents-box", gap="xsmall"):
            write(say("intake.documents.about"), "small")
            sources.draw_box("documents", say("intake.documents.upload"), partial(_accept, slot, slot.data_id))


def _accept(slot: UploadSlot, data_id: str, name: str, content: bytes) -> None:
    slot.request = partial(slot.set_documents, data_id, InputFile(name, content, page_limits()))
    st.session_state[_POPOVER] = False
