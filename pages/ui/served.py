"""The head of a served model's column, where its key is typed."""

from functools import partial

import streamlit as st

from pages.state import services, tasks
from pages.ui.text import say, write
from sentemb_core.errors import SentembError
from sentemb_core.files.endpoints import checked_key, key_from_environment
from sentemb_core.workspace.connections import ServedConnection


def connect(connection: ServedConnection, place: str) -> None:
    """Give the model the visitor's disk cache, and offer a box for its key. `place` makes the widgets' keys unique."""
    connection.method.served.disk = tasks.disk()
    box, switch = (f"{name}-{place}-{connection.endpoint.id}" for name in ("key", "operators-key"))
    state = "typed" if connection.typed_key else "operators" if connection.key else "none"
    with st.popover(say(f"outside.key_state.{state}"), type="tertiary", key=f"keys-{place}-{connection.endpoint.id}"):
        write(say("outside.key_help", url=connection.endpoint.url), "small")
        take = partial(_take_key, connection, box)
        st.text_input(say("outside.key"), key=box, type="password", autocomplete="off", on_change=take)
        if key_from_environment() and not services.access().shared:
            toggle = partial(_toggle_operators_key, connection, switch)
            st.checkbox(say("outside.use_operators_key"), connection.sends_operators_key, switch, on_change=toggle)
    if problem := st.session_state.pop(f"bad-{box}", None):
        write(problem, "error")


def _take_key(connection: ServedConnection, box: str) -> None:
    try:
        connection.use_key(checked_key(st.session_state.get(box) or ""))
    except SentembError as error:
        st.session_state[f"bad-{box}"] = error.message
    tasks.forget_failures(connection.endpoint.id)


def _toggle_operators_key(connection: ServedConnection, switch: str) -> None:
    connection.sends_operators_key = bool(st.session_state.get(switch))
    connection.use_key(connection.typed_key)
    tasks.forget_failures(connection.endpoint.id)
