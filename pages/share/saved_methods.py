"""The visitor's own methods: keeping a draft under a name, and downloading, loading and removing them."""

import os
from functools import partial
from pathlib import Path

import streamlit as st

from pages.share.incoming import ask_to_open_file, ask_to_open_saved
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.exports import download_button
from pages.ui.text import say, section, write
from pages.ui.uploads import upload_box
from pages.ui.widgets import mirror
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.models.storage import read_method
from sentemb_core.workspace.drafts import edit_a_copy
from sentemb_core.workspace.method_files import named_file, own_method
from sentemb_core.workspace.own_entries import OwnEntry, absent_models, why_unavailable
from sentemb_core.workspace.parts.build import LONGEST_TYPED_NAME
from sentemb_core.workspace.parts.data_sets import LONGEST_FILE_NAME
from sentemb_core.workspace.parts.methods import checked_name
from sentemb_core.workspace.training.tuning import is_tunable
from sentemb_core.workspace.training.tuning_results import model_zip
from sentemb_core.workspace.user_methods import UserMethod


def offer_to_keep(draft: UserMethod) -> None:
    """Draw the box for a name and the button that keeps the draft."""
    label, name = say("shelf.name"), workspace().build.draft_name
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        state = mirror("draft-name", name, lambda typed: setattr(workspace().build, "draft_name", typed))
        st.text_input(label, placeholder=label, label_visibility="collapsed", max_chars=LONGEST_TYPED_NAME, **state)
        st.button(say("shelf.keep"), type="primary", on_click=_keep, args=(draft,))
    if outcome := st.session_state.pop("keeping", None):
        write(outcome, "error" if isinstance(outcome, SentembError) else "note")


def draw() -> None:
    """List the kept methods, and offer to load a saved method or a workspace file."""
    section("shelf")
    for method_id, method in visitor().user_methods.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"kept-{method_id}"):
            write(method.name, "label")
            if method.own.plan and method.own.plan.reopened(workspace().own_methods):
                st.button(say("shelf.reopen"), key=f"reopen-{method_id}", on_click=_reopen, args=(method_id,))
            label, key = say("shelf.download"), f"save-{method_id}"
            download_button(label, partial(named_file, method), method.file_name, key, "application/zip")
            if method.own.plan is None:
                offer_model(method, f"export-{method_id}", say("tuning.download_short"))
            st.button(say("shelf.remove"), key=f"remove-{method_id}", on_click=_remove, args=(method_id,))
    upload_box("method-upload", say("shelf.upload"), ask_to_open_file)
    if services.access().paths:
        typed = workspace().build.method_path
        state = mirror("method_path", typed, lambda path: setattr(workspace().build, "method_path", path))
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            st.text_input(say("shelf.path"), max_chars=LONGEST_FILE_NAME, **state)
            st.button(say("shelf.load"), key="load-method", on_click=_load_path)


def offer_model(method: OwnEntry, key: str, label: str) -> None:
    """Offer a fine-tuned method as a zip of the folder that sentence-transformers loads. Draws nothing for others."""
    is_library_model = method.recipe.model is not None and is_tunable(method)
    if not is_library_model or why_unavailable(method, services.access()) or absent_models(method.recipe):
        return
    result_cache, stem = services.result_cache(), method.file_name.removesuffix(".zip")
    name = f"{stem}-sentence-transformers.zip"
    download_button(label, lambda: model_zip(result_cache.method(method), stem), name, key, "application/zip")


def _keep(draft: UserMethod) -> None:
    """This is a callback, so it runs before the page is drawn and the sidebar's picker has the method at once."""
    build = workspace().build
    try:
        name = checked_name(build.draft_name, {method.name for method in visitor().user_methods.values()})
        services.require_room(visitor().owner)
        method_id = visitor().add_method(own_method(draft.method, name, draft.plan, build.start))
    except SentembError as error:
        st.session_state.keeping = error
        return
    is_chosen = visitor().choose_method(method_id)
    st.session_state.keeping = Message("shelf.kept" if is_chosen else "shelf.kept_no_room", name=name)


def _reopen(method_id: str) -> None:
    edit_a_copy(visitor(), method_id)
    visitor().going_to = "build"


def _remove(method_id: str) -> None:
    if method := visitor().user_methods.get(method_id):  # a double click finds it gone
        with visitor().undoable(Message("shelf.removed", name=method.name)):
            visitor().remove_method(method_id)


def _load_path() -> None:
    if path := workspace().build.method_path.strip():
        ask_to_open_saved(path, lambda: read_method(Path(os.path.expanduser(path))))
