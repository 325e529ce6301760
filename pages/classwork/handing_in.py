"""The form that hands work in to the teacher, or posts it for the class, and the list of posts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.classwork.roles import is_teacher, member
from pages.state import services
from pages.state.refusals import carry_out
from pages.state.visitor import visitor, workspace
from pages.ui.text import say, write, write_lines
from pages.ui.widgets import mirror
from sentemb_core.classroom.hand_ins import LONGEST_COMMENT, LONGEST_NAME, Audience, HandIn, WorkSummary
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.workspace.snapshots.formats import read_file, write_file
from sentemb_core.workspace.snapshots.shared_work import SharedWork

Work = Callable[[], tuple[SharedWork, WorkSummary]]


@dataclass
class _Sending:
    """A click waits here for the run that follows, which also has the text that was typed just before it."""

    wanted: tuple[str, Audience] | None = None  # the form's key, and for whom
    outcome: Message | SentembError | None = None
    outcome_of: tuple[object, ...] = ()  # the form, the page and the sentences that the outcome is about


def draw_form(key: str, work: Work, audiences: Sequence[Audience], exercise: str = "") -> None:
    """Draw the boxes for a name and a comment, and a button for each audience. A refusal leaves both boxes filled."""
    sending, shown = visitor().state_of(_Sending), (key, workspace().page, workspace().compare.text)
    if sending.wanted and sending.wanted[0] == key:
        sending.outcome, sending.outcome_of = _send(work, sending, exercise), shown
    outcome = sending.outcome if sending.outcome_of == shown else None
    typed = workspace().classwork
    name = mirror(f"{key}-name", typed.name, lambda text: setattr(workspace().classwork, "name", text))
    comment = mirror(f"{key}-comment", typed.comment, lambda text: setattr(workspace().classwork, "comment", text))
    st.text_input(say("class.field.name"), max_chars=LONGEST_NAME, **name)
    st.text_area(say("class.field.comment"), max_chars=LONGEST_COMMENT, height=80, **comment)
    with st.container(horizontal=True, vertical_alignment="center"):
        for audience in audiences:
            ask = partial(setattr, sending, "wanted", (key, audience))
            look = "primary" if audience == "teacher" else "secondary"
            st.button(say(f"class.send.{audience}"), key=f"{key}-{audience}", on_click=ask, type=look)  # type: ignore[arg-type]
    with st.container(key=f"{key}-outcome"):
        if outcome:
            write(outcome, "error" if isinstance(outcome, SentembError) else "note")


def draw_posts(open_work: Callable[[HandIn], None]) -> None:
    """List the board. `open_work` is a button's callback."""
    hand_ins, owner, may_remove_all = services.classroom().hand_ins, visitor().owner, is_teacher()
    posts = hand_ins.posts()
    if not posts:
        write(say("class.board.empty"), "small")
    for post in posts:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"post-{post.id}"):
            write_lines((post.name, "label"), (title_of(post), "small"), (post.comment, "typed"))
            if may_remove_all or post.owner == owner:
                remove = partial(carry_out, lambda ids: hand_ins.remove(ids, owner, is_teacher()), [post.id])
                st.button(say("class.board.withdraw"), key=f"withdraw-{post.id}", on_click=remove)
            st.button(say("share.open"), key=f"open-{post.id}", on_click=open_work, args=(post,))
    st.button(say("class.board.refresh"), key="refresh-posts", type="tertiary")


def draw_sender() -> None:
    """Above a submission that a teacher has opened, show who sent it and their comment."""
    with suppress(SentembError):
        if is_teacher() and (found := services.classroom().hand_ins.submission(workspace().classwork.submission)):
            with st.container(key="notice-sender"):
                write_lines((say("class.exercise.sender", name=found.name), "label"), (found.comment, "typed"))


def title_of(hand_in: HandIn) -> str:
    return hand_in.summary.title_in(workspace().language)


def read_work(hand_in: HandIn) -> SharedWork:
    return read_file(services.classroom().hand_ins.content(hand_in.id, is_teacher()), hand_in.name)


def _send(work: Work, sending: _Sending, exercise: str) -> Message | SentembError:
    """Streamlit can stop a run wherever it reads its session state, so nothing does that once the work is kept."""
    assert sending.wanted
    audience, typed, hand_ins = sending.wanted[1], workspace().classwork, services.classroom().hand_ins
    try:
        owner, (shared, summary) = member(), work()
        room = services.room_left(owner) + hand_ins.bytes_of(owner)
        kept = hand_ins.add(owner, audience, typed.name, typed.comment, summary, write_file(shared), exercise, room)
    except SentembError as error:
        sending.wanted = None
        return SentembError(error.message)
    sending.wanted, typed.comment = None, ""
    return Message(f"class.sent.{audience}", name=kept.name)
