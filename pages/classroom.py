"""Class: exercises for everyone, and on a shared server also joining, the board and the teacher's lists."""

from functools import partial

import streamlit as st

from pages import sidebar
from pages.classwork import handing_in, joining
from pages.classwork.roles import is_teacher
from pages.share.class_board import open_work
from pages.state import services
from pages.state.classroom import CLASS_PAGE
from pages.state.refusals import carry_out
from pages.state.visitor import visitor, workspace
from pages.ui.assets import style
from pages.ui.text import attempt, say, write
from pages.ui.widgets import switch
from pages.views.classroom import exercises, submissions, votes
from pages.views.classroom.state import ClassView

style("class")
access, teaches, state = services.access(), is_teacher(), visitor().state_of(ClassView)
with st.sidebar:
    sidebar.draw_title()
    write(say(f"class.about.{'teacher' if teaches else 'student' if access.board else 'alone'}"), "small")
    if teaches:
        sign_out = partial(carry_out, services.classroom().teachers.sign_out, visitor().owner)
        st.button(say("class.sign_out"), key="sign-out", on_click=sign_out)
        write(say("class.sign_out_about"), "small")

views = {
    "join": partial(joining.draw, CLASS_PAGE) if access.shared else None,
    "exercises": exercises.draw,
    "votes": votes.draw if teaches else None,
    "submissions": submissions.draw if teaches else None,
    "board": partial(handing_in.draw_posts, open_work) if access.board else None,
}
offered = {name: draw for name, draw in views.items() if draw}
teachers_view = "submissions" if workspace().classwork.submission else "join"
chosen = next(name for name in (state.view, teachers_view if teaches else "", "exercises") if name in offered)
if len(offered) > 1:
    names = {name: say(f"class.view.{name}") for name in offered}
    switch(say("class.views"), names, chosen, partial(setattr, state, "view"))
with st.container(key=f"class-{chosen}"), attempt():
    offered[chosen]()
