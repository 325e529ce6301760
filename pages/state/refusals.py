"""Carries out what a click asked for, and keeps any refusal for the page to show."""

from collections.abc import Callable

from pages.state.visitor import visitor
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message


def carry_out(action: Callable[..., object], *arguments: object) -> None:
    """Call `action`. If it is refused, the page shows the reason when it is next drawn."""
    try:
        action(*arguments)
    except SentembError as error:
        if not isinstance(error.message, Message):
            raise
        visitor().losses.append(error.message)
