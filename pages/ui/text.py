"""Translates and writes text. Streamlit's own text elements read Markdown, so ours is written as escaped HTML."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from html import escape
from itertools import count

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from pages.state import tasks
from pages.state.visitor import visitor, workspace
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.panels.surface import Tone
from sentemb_core.workspace.connections import Question

_MARKUP = re.compile(r"[\\`*_~$:<>\[\]#&@|=]|--|www\.|^\W|^\d+[.)]")


def say(key: str, /, **values: object) -> str:
    """Return a message of the text catalogue in the visitor's language."""
    return Message(key, **values).render(workspace().language)


def ago(moment: float) -> Message:
    """Say how long ago something happened."""
    seconds = time.time() - moment
    for name, unit in (("days", 24 * 3600), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit:
            return Message(f"workspaces.ago.{name}", count=int(seconds // unit))
    return Message("workspaces.ago.moments")


def literal(text: str) -> str:
    """Protect a user's text in a widget's label, which is Markdown. Only a code span also stops links and colours."""
    if not _MARKUP.search(text):
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def write(text: str | Message | SentembError, tone: Tone) -> None:
    """Write the text as it is, in the style that `assets/page/page.css` gives to the class `se-<tone>`.

    An error that asks whether to call a served model also gets its button, in whichever panel it came up.
    """
    if isinstance(text, SentembError) and (question := visitor().connections.question_in(text)):
        _ask(text, question)
    else:
        write_lines((text, tone))


def _ask(error: SentembError, question: Question) -> None:
    """Write why a served model has not been called, with the button that calls it."""

    def go_on() -> None:
        is_same_model = question.connection.go_on(question.ticket)
        tasks.forget_failures(question.connection.endpoint.id, with_results=not is_same_model)

    write_lines((error, "warning" if question.count else "error"))
    label = say("outside.send", count=question.count) if question.count else say("column.retry")
    for number in count():  # several panels may wait for the same answer
        with suppress(StreamlitDuplicateElementKey):
            key = f"send-{question.ticket}-{number}"
            st.button(label, key=key, on_click=go_on, type="primary" if question.count else "secondary")
            return


def write_lines(*lines: tuple[str | Message | SentembError, Tone]) -> None:
    """Write several texts as one element of the page, which is drawn faster than one for each."""
    parts = []
    for text, tone in lines:
        shown = text if isinstance(text, str) else text.render(workspace().language)
        role = ' role="alert"' if tone == "error" else ""
        parts.append(f'<div class="se-{tone}"{role}>{escape(shown)}</div>')
    st.html("".join(parts))


@contextmanager
def attempt(is_quick: bool = False) -> Iterator[None]:
    """Show a spinner during slow work. If it raises a user error, write that here and let the page carry on.

    Work that `is_quick` gets no spinner, which costs the server more than such work does.
    """
    try:
        with nullcontext() if is_quick else st.spinner(say("column.working")):
            yield
    except SentembError as error:
        write(error, "error")


def section(name: str) -> None:
    """Write a heading from the messages `<name>.title` and `<name>.help`."""
    title, help_text = escape(say(f"{name}.title")), escape(say(f"{name}.help"))
    st.html(f'<div class="se-section"><h2>{title}</h2><span class="se-small">{help_text}</span></div>')
