"""A lesson's prediction as a vote of the class. The answer stays hidden until the teacher reveals it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from pages.classwork import joining
from pages.classwork.roles import carry_out_as_teacher, is_teacher, member
from pages.classwork.tally import draw_tally, lesson_of
from pages.panels.page_surface import PageSurface
from pages.state import services
from pages.state.refusals import carry_out
from pages.state.visitor import visitor
from pages.ui.assets import style
from pages.ui.text import say, write
from pages.ui.widgets import mirror
from pages.views.learn.keyboard_focus import move_focus_to
from sentemb_core.classroom.polls import Poll
from sentemb_core.errors import SentembError
from sentemb_core.lessons.open_lesson import OpenLesson


@dataclass
class _Voting:
    met: set[tuple[int, str]] = field(default_factory=set)  # the polls that this visitor has seen, in each state
    shows_live_tally: bool = False  # on the teacher's screen, where it could sway the class


def poll_on(opened: OpenLesson) -> Poll | None:
    """The class's poll, if it is about this lesson. When it is revealed, a vote becomes the visitor's prediction."""
    with suppress(SentembError):
        poll = services.classroom().polls.current() if services.access().board else None
        if not (poll and poll.lesson == opened.file.id and (lesson := lesson_of(opened.file, poll))):
            return None
        if (poll.id, poll.state) not in (met := visitor().state_of(_Voting).met):
            vote = services.classroom().polls.vote_of(poll.id, visitor().owner)
            if poll.state == "revealed":
                if vote:  # it replaces any earlier prediction
                    opened.progress.is_revealed = False
                opened.predict(vote if lesson is opened.lesson else None)
            met.add((poll.id, poll.state))
        if st.session_state.get("focused_poll") != poll:  # also after a reload
            st.session_state.focused_poll = poll
            move_focus_to("lesson-prediction")
        return poll
    return None


def draw_open_poll(opened: OpenLesson, poll: Poll) -> None:
    """It stands in place of the choices."""
    style("class")
    polls, lesson = services.classroom().polls, lesson_of(opened.file, poll)
    assert lesson
    if is_teacher():
        state = visitor().state_of(_Voting)
        _draw_live_count(opened, poll)
        shown = mirror("live-tally", state.shows_live_tally, partial(setattr, state, "shows_live_tally"))
        st.toggle(say("class.vote.show_live"), **shown)
        with st.container(horizontal=True):
            reveal = partial(carry_out_as_teacher, polls.reveal, poll.id)
            st.button(say("class.vote.reveal"), key="vote-reveal", type="primary", on_click=reveal)
            _draw_close_button(poll)
            with st.popover(say("class.vote.join")):
                joining.draw("learn")
        return
    own = polls.vote_of(poll.id, visitor().owner)
    for number, choice in enumerate(lesson.choices, 1):
        vote = partial(carry_out, lambda chosen: polls.vote(poll.id, member(), chosen), number)
        icon = ":material/check_circle:" if number == own else None
        key, look = f"lesson-choice-{number}-vote-{poll.id}", {"type": "primary"} if number == own else {}
        st.button(choice, key=key, width="stretch", on_click=vote, icon=icon, **look)  # type: ignore[arg-type]
    write(say("class.vote.counted" if own else "class.vote.asked"), "note")


def draw_beside_choices(opened: OpenLesson, poll: Poll | None) -> None:
    """Draw the tally of a revealed poll, and the teacher's buttons."""
    polls = services.classroom().polls
    if poll and opened.progress.is_revealed and (lesson := lesson_of(opened.file, poll)):
        style("class")
        counts = polls.tally(poll)
        with st.container(gap="xsmall", key="class-tally"):
            write(say("class.vote.result", count=sum(counts)), "name")
            draw_tally(PageSurface(), lesson, counts, "revealed", shows_answer=True)
    if is_teacher():
        with st.container(horizontal=True):
            about = opened.file.id, opened.language, len(opened.lesson.choices)
            label = say("class.vote.open_again" if poll else "class.vote.open")
            st.button(
                label, key="vote-open", type="primary", on_click=partial(carry_out_as_teacher, polls.open, *about)
            )
            if poll:
                _draw_close_button(poll)


def _draw_close_button(poll: Poll) -> None:
    close = partial(carry_out_as_teacher, services.classroom().polls.close, poll.id)
    st.button(say("class.vote.close"), key="vote-close", on_click=close)


@st.fragment(run_every=1)
def _draw_live_count(opened: OpenLesson, poll: Poll) -> None:
    lesson, surface = lesson_of(opened.file, poll), PageSurface()
    assert lesson
    try:
        counts = services.classroom().polls.tally(poll)
    except SentembError as error:
        write(error, "error")
        return
    if visitor().state_of(_Voting).shows_live_tally:
        draw_tally(surface, lesson, counts, "live", shows_answer=False)
    else:
        for number, choice in enumerate(lesson.choices, 1):
            with surface.group(f"lesson-option-{number}"):
                surface.markdown(choice)
    with st.container(key="vote-count"):
        write(say("class.vote.so_far", count=sum(counts)), "score")
