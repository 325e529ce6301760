"""The sidebar's forms for methods from outside the app: a served model, and vectors that were computed elsewhere."""

from dataclasses import dataclass, field

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.layout import fold
from pages.ui.text import say, write
from pages.ui.uploads import upload_box
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.endpoints import Endpoint, checked_key
from sentemb_core.messages import Message
from sentemb_core.workspace.vector_uploads import VectorUpload


@dataclass
class _Forms:
    """What the forms have to say, and the files that wait to be read."""

    served_outcome: SentembError | Message | None = None
    vectors: VectorUpload = field(default_factory=VectorUpload)


def read_uploads() -> None:
    """Read a file of vectors that has just arrived. The page then starts again, as its methods and data may change."""
    if (upload := visitor().state_of(_Forms).vectors).arrived:
        with st.spinner(say("column.working")):
            upload.read_into(visitor())
        visitor().save()
        st.rerun()


def draw() -> None:
    forms, picks = visitor().state_of(_Forms), workspace().compare.picks
    if not services.access().shared:
        with fold("served-model", say("outside.served_title"), picks):
            _draw_served_form()
            _write_outcome(forms.served_outcome)
    with fold("given-vectors", say("outside.vectors_title"), picks):
        write(say("outside.vectors_help"), "small")
        upload_box("vectors-upload", say("outside.vectors_upload"), forms.vectors.add)
        _write_outcome(forms.vectors.outcome)


def _draw_served_form() -> None:
    """The boxes are not mirrored, so that nothing that is typed in them is ever saved."""
    with st.form("served", border=False):
        write(say("outside.served_help"), "small")
        for name, example in (("url", "http://localhost:11434/v1"), ("model", "nomic-embed-text")):
            st.text_input(say(f"outside.{name}"), key=f"served-{name}", placeholder=example, autocomplete="off")
        st.text_input(say("outside.key"), key="served-key", type="password", autocomplete="off")
        st.form_submit_button(say("picker.add"), key="add-served", on_click=_add_served)


def _add_served() -> None:
    forms, typed = visitor().state_of(_Forms), st.session_state
    try:
        endpoint, key = Endpoint.checked(typed["served-url"], typed["served-model"]), checked_key(typed["served-key"])
        if not visitor().choose_method(endpoint.id):
            raise user_error("api.no_room", most=MAX_METHODS)
    except SentembError as error:
        forms.served_outcome = error
        return
    visitor().connections.to(endpoint).use_key(key)
    typed["served-key"], forms.served_outcome = "", Message("outside.served_added", model=endpoint.model)


def _write_outcome(outcome: SentembError | Message | None) -> None:
    if outcome:
        write(outcome, "error" if isinstance(outcome, SentembError) else "note")
