"""Whether this browser is the teacher's, and carrying out a click that changes the class's records."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from pages.state import services
from pages.state.refusals import carry_out
from pages.state.tab import this_tab
from pages.state.visitor import visitor
from sentemb_core.classroom.teachers import PARAMETER
from sentemb_core.errors import SentembError, user_error


def is_teacher() -> bool:
    with suppress(SentembError):  # the Class page says what is wrong with the records
        return services.access().board and services.classroom().teachers.includes(visitor().owner)
    return False


def member() -> str:
    """The owner under which this browser takes part. Without a cookie it could vote again at each reload."""
    if not this_tab().has_cookie:
        raise user_error("class.no_cookie")
    return visitor().owner


def sign_in_if_asked() -> None:
    """Take the secret from the teacher's link, and remove it from the address, which may be on a projector."""
    if (secret := st.query_params.get(PARAMETER)) is None:
        return

    def sign_in() -> None:
        if not services.access().board:
            raise user_error("class.wrong_secret")
        services.classroom().teachers.sign_in(member(), secret)

    carry_out(sign_in)
    del st.query_params[PARAMETER]


def carry_out_as_teacher(action: Callable[..., object], *arguments: object) -> None:
    """The button may have been drawn before the teacher signed out in another tab."""
    if is_teacher():
        carry_out(action, *arguments)
