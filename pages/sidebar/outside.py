"""The sidebar's forms for methods from outside the app: a served model, and vectors that were computed elsewhere."""

from dataclasses import dataclass, field

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.layout import fold, is_unfolded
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
    """Draw a folded block for each form. A form is drawn only while it is open, so that other runs cost no more."""
    forms = {"vectors": _draw_vectors_form}
    for name, draw_form in (forms if services.access().shared else {"served": _draw_served_form} | forms).items():
        key, picks = f"outside-{name}", workspace().compare.picks
        with fold(key, say(f"outside.{name}_title"), picks):
            if is_unfolded(key, picks):
                draw_form()


def _draw_vectors_form() -> None:
    upload = visitor().state_of(_Forms).vectors
    write(say("outside.vectors_help"), "small")
    upload_box("vectors-upload", say("outside.vectors_upload"), upload.add)
    _write_outcome(upload.outcome)


def _draw_served_form() -> None:
    """The boxes are not mirrored, so that nothing that is typed in them is ever saved."""
    with st.form("served", border=False):
        write(say("outside.served_help"), "small")
        for name, example in (("url", "http://localhost:11434/v1"), ("model", "nomic-embed-text")):
            st.text_input(say(f"outside.{name}"), key=f"served-{name}", placeholder=example, autocomplete="off")
        st.text_input(say("outside.key"), key="served-key", type="password", autocomplete="off")
        st.form_submit_button(say("picker.add"), key="add-served", on_click=_add_served)
    _write_outcome(visitor().state_of(_Forms).served_outcome)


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
