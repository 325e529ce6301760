"""Draws the ways to bring data: an upload, STS-B, pasted prose, a hub data set, or a file on the server."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from pages.state import services, tasks
from pages.ui.text import say, write
from pages.ui.uploads import upload_box
from pages.ui.widgets import mirror, widget_key
from pages.upload.slots import UploadSlot
from sentemb_core.errors import user_error
from sentemb_core.files.hub import hub_datasets
from sentemb_core.files.search.members import as_zip
from sentemb_core.files.source import InputFile, page_limits
from sentemb_core.files.tables.reader import prose_collection
from sentemb_core.files.vector_parts import RECORD
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.workspace.opened_parts import open_parts
from sentemb_core.workspace.parts.data_sets import LONGEST_FILE_NAME, MOST_FILES_LISTED, MOST_PASTED


def draw_upload(slot: UploadSlot) -> None:
    """Draw the upload box, with its limits."""
    limits = say("intake.limits", megabytes=page_limits().megabytes, rows=page_limits().rows)
    draw_box(slot.name, say("intake.upload"), partial(accept_upload, slot), limits)


def draw_box(name: str, label: str, accept: Callable[[str, bytes], None], limits: str = "") -> None:
    with st.container(key=f"intake-upload-{name}", gap="xxsmall"):
        upload_box(f"intake-file-{name}", label, accept, max_upload_size=page_limits().megabytes)
        if limits:
            write(limits, "small")
        # The style sheet hides this warning until an upload fails.
        write(say("intake.upload_failed", megabytes=page_limits().megabytes), "warning")


def draw_stsb(slot: UploadSlot) -> None:
    """Draw a button for the STS-B test split in each language."""
    with st.container(horizontal=True, gap="xsmall", wrap=False, key="intake-stsb"):
        for language in LANGUAGES:
            request = partial(setattr, slot, "request", partial(_read_stsb, slot, language))
            st.button(say(f"intake.stsb.{language}"), width="stretch", on_click=request)


def draw_other_sources(slot: UploadSlot) -> None:
    """Draw the popover for pasted prose and, where the server allows them, hub data sets and paths."""
    access = services.access()
    label = say("intake.more" if access.paths or access.hub_data else "intake.more_shared")
    popover = st.popover(label, width="stretch", key="intake-more", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(key="intake-others", gap="small"):
        st.text_area(say("intake.prose"), height=130, max_chars=MOST_PASTED, **_field(slot, "prose"))
        st.button(say("intake.split"), on_click=_request, args=(slot, _split_prose))
        if access.hub_data:
            _draw_hub(slot)
        if access.paths:
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                st.text_input(say("intake.path"), max_chars=LONGEST_FILE_NAME, **_field(slot, "path"))
                st.button(say("intake.path_load"), on_click=_request, args=(slot, _read_path))


def _draw_hub(slot: UploadSlot) -> None:
    state = slot.data.sources
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.text_input(
            say("intake.hub"), placeholder=hub_datasets.STSB, max_chars=LONGEST_FILE_NAME, **_field(slot, "repository")
        )
        st.button(say("intake.hub_list"), on_click=_request, args=(slot, _list_hub_files), kwargs={"close": False})
    if state.hub_files:
        shown = {
            name: say("intake.hub_size", name=name, size=f"{max(size / 1e6, 0.1):,.1f} MB") if size else name
            for name, size in state.hub_files.items()
        }
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            key, choose = widget_key("intake-hub-file", shown.values()), partial(_set_source, slot, "hub_file")
            mirrored = mirror(key, state.hub_file if state.hub_file in shown else next(iter(shown)), choose)
            st.selectbox(say("intake.hub_file"), shown, format_func=shown.__getitem__, **mirrored)
            st.button(say("intake.hub_load"), type="primary", on_click=_request, args=(slot, _read_hub_file))
    elif slot.error and state.repository:
        write(slot.error, "error")  # this popover may cover the same message on the page


def _field(slot: UploadSlot, name: str) -> dict[str, Any]:
    return mirror(f"intake-{name}", getattr(slot.data.sources, name), partial(_set_source, slot, name))


def _set_source(slot: UploadSlot, name: str, value: str) -> None:
    setattr(slot.data.sources, name, value)


def _request(slot: UploadSlot, action: Callable[[UploadSlot], None], close: bool = True) -> None:
    """Leave an action for the next run to carry out. `close` says whether to close the popover."""
    slot.request = partial(action, slot)
    if close:
        st.session_state["intake-more"] = False


def accept_upload(slot: UploadSlot, name: str, content: bytes) -> None:
    slot.request = partial(slot.add_file, InputFile(name, content, page_limits()))


def _read_stsb(slot: UploadSlot, language: str) -> None:
    slot.add_file(hub_datasets.fetch_stsb(language, page_limits()))


def _split_prose(slot: UploadSlot) -> None:
    name = Message("intake.pasted").render(slot.owner.workspace.language)
    slot.add_rows(prose_collection(name, slot.data.sources.prose, page_limits()))


def _read_path(slot: UploadSlot) -> None:
    typed = slot.data.sources.path.strip().strip('"')  # Windows copies a path with quotation marks
    path = os.path.expanduser(typed)
    if not (services.access().paths and (os.path.isfile(path) or os.path.isdir(path))):
        raise user_error("not_a_file", path=typed)
    if (Path(path) / RECORD).is_file():
        slot.notices = open_parts(Path(path), slot.owner, slot.name, tasks.disk())
        return slot.expand(True)
    is_folder = os.path.isdir(path)
    slot.add_file(
        as_zip(Path(path), page_limits()) if is_folder else InputFile(Path(path).name, Path(path), page_limits())
    )


def _list_hub_files(slot: UploadSlot) -> None:
    state = slot.data.sources
    state.hub_files = {}
    address = hub_datasets.parse_address(state.repository or hub_datasets.STSB)
    files = hub_datasets.list_files(address.repository, anonymous=services.access().shared)
    names = sorted(files, key=lambda name: name != address.file)[:MOST_FILES_LISTED]
    state.listed, state.hub_files, state.hub_file = address.repository, {name: files[name] for name in names}, names[0]


def _read_hub_file(slot: UploadSlot) -> None:
    """Read the chosen file. On a shared server, the operator's token must not open private data to visitors."""
    address = hub_datasets.Address(slot.data.sources.listed, slot.data.sources.hub_file)
    slot.add_file(hub_datasets.fetch(address, page_limits(), anonymous=services.access().shared))
