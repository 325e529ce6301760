"""The teacher's list of earlier votes, and the way to a new one."""

import streamlit as st

from pages.classwork.tally import draw_tally, lesson_of
from pages.panels.page_surface import PageSurface
from pages.state import services
from pages.ui.text import ago, say, write, write_lines
from sentemb_core.lessons.library import library

_LISTED = 30


def draw() -> None:
    write(say("class.votes.how"), "note")
    st.page_link("pages/learn.py", label=say("class.votes.to_lessons"))
    polls, lessons = services.classroom().polls, library().lessons
    for poll in polls.earlier(_LISTED):
        if poll.lesson in lessons and (lesson := lesson_of(lessons[poll.lesson], poll)):
            with st.container(border=True, gap="xsmall"):
                write_lines((lesson.title, "name"), (ago(poll.opened_at), "small"))
                draw_tally(PageSurface(), lesson, polls.tally(poll), f"poll-{poll.id}", shows_answer=True)
