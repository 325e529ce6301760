"""Checks the names, comments and questions that teachers and students type."""

import re

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.text.tokens import is_blank

# Control characters, halves of surrogate pairs, and the marks that would turn the text around them from right to left.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def checked_text(typed: str, field: Message, longest: int, is_required: bool = False) -> str:
    """The text without invisible controls. Raises `SentembError` if it is too long, or missing though required."""
    if len(typed) > longest:
        raise user_error("class.too_long", field=field, count=len(typed), most=longest)
    text = _UNSAFE.sub("", typed).strip()
    if is_required and is_blank(text):
        raise user_error("class.missing", field=field)
    return text


def checked_line(typed: str, field: Message, longest: int) -> str:
    """A required text on one line."""
    return " ".join(checked_text(typed, field, longest, is_required=True).split())
