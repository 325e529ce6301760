"""One lesson: its question and idea, then a prediction, and only after that the answer and the experiment."""

from functools import partial

import streamlit as st

from pages.panels.page_surface import PageSurface
from pages.state import services
from pages.ui.text import attempt, say
from pages.views.learn import experiment, voting
from pages.views.learn.keyboard_focus import move_focus_to
from sentemb_core.classroom.polls import Poll
from sentemb_core.lessons import drawing
from sentemb_core.lessons.open_lesson import OpenLesson


def draw(opened: OpenLesson, poll: Poll | None) -> None:
    """`poll` is the class's vote on this lesson, if the teacher has opened one."""
    surface = PageSurface()
    is_voting = poll is not None and poll.state == "open"
    drawing.draw_idea(surface, opened)
    with drawing.asking(surface, opened):
        if poll and is_voting:
            with attempt(is_quick=True):
                voting.draw_open_poll(opened, poll)
        elif opened.progress.is_revealed:
            drawing.draw_choices(surface, opened)
            st.button(say("learn.again"), key="lesson-again", type="tertiary", on_click=partial(_start_again, opened))
        else:
            _offer_choices(opened)
        if services.access().board and not is_voting:
            with attempt(is_quick=True):
                voting.draw_beside_choices(opened, poll)
    with st.container():  # it is there either way, so that what follows keeps its place
        if opened.progress.is_revealed and not is_voting:
            experiment.draw(opened)
    drawing.draw_papers(surface, opened.lesson)


def _offer_choices(opened: OpenLesson) -> None:
    for number, choice in enumerate(opened.lesson.choices, 1):
        st.button(choice, key=f"lesson-choice-{number}", width="stretch", on_click=partial(_predict, opened, number))
    st.button(say("learn.skip"), key="lesson-skip", type="tertiary", on_click=partial(_predict, opened, None))


def _predict(opened: OpenLesson, guess: int | None) -> None:
    opened.predict(guess)
    move_focus_to("lesson-verdict")


def _start_again(opened: OpenLesson) -> None:
    experiment.replace_sentences(opened, opened.start_again)
    move_focus_to("lesson-prediction")
