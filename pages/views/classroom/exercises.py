"""The list of exercises. Each is worked on in a workspace of its own, so that no other work is replaced."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.classwork.exercise import goal_text
from pages.classwork.roles import carry_out_as_teacher, is_teacher
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.text import attempt, say, write, write_lines
from pages.views.classroom import editor
from pages.workspaces import actions
from sentemb_core.classroom.exercises import bundled_exercises, workspace_for
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.workspace.parts.classwork import Exercise


def draw() -> None:
    teaches = is_teacher()
    if teaches and workspace().classwork.draft:
        editor.draw()
        return
    if teaches:
        st.button(say("class.editor.new"), key="new-exercise", type="primary", on_click=_edit, args=(Exercise(),))
    own, handed_in = {}, set()
    if services.access().board:
        with attempt():
            own = services.classroom().exercises.all()
            handed_in = {each.exercise for each in services.classroom().hand_ins.submissions_of(visitor().owner)}
    for heading, listed in (("teachers", own), ("bundled", bundled_exercises(workspace().language))):
        if listed:
            st.html(f'<h2 class="se-class-heading">{say(f"class.exercises.{heading}")}</h2>')
        for exercise in listed.values():
            with st.container(border=True, gap="xsmall", key=f"listed-exercise-{exercise.id}"):
                write_lines((exercise.title, "name"), (exercise.question, "question"))
                if exercise.goal:
                    write(goal_text(exercise), "label")
                with st.container(horizontal=True, vertical_alignment="center"):
                    start = partial(actions.request, partial(_start, exercise))
                    st.button(say("class.exercises.open"), key=f"start-{exercise.id}", on_click=start)
                    if exercise.id in handed_in:
                        write(say("class.exercises.handed_in"), "small")
                    if teaches:
                        _draw_teachers_buttons(exercise, exercise.id in own)


def _draw_teachers_buttons(exercise: Exercise, is_own: bool) -> None:
    label, draft = ("edit", exercise) if is_own else ("copy", replace(exercise, id=""))
    st.button(say(f"class.editor.{label}"), key=f"edit-{exercise.id}", on_click=_edit, args=(draft,))
    if is_own:
        with st.popover(say("class.editor.remove")):
            write(say("class.editor.remove_about"), "small")
            remove = partial(carry_out_as_teacher, services.classroom().exercises.remove, exercise.id)
            st.button(say("class.editor.remove_yes"), key=f"remove-{exercise.id}", on_click=remove, type="primary")


def _edit(draft: Exercise) -> None:
    workspace().classwork.draft = draft


def _start(exercise: Exercise) -> None:
    """Go on in the workspace that the visitor has for this exercise, or else start one."""
    store, owner = services.store(), visitor().owner
    visitor().save()
    for each in store.workspaces(owner):
        with suppress(SentembError, ValueError):
            classwork = json.loads(store.open(owner, each.id).body).get("classwork", {})
            if classwork.get("exercise") == exercise.id and not classwork.get("submission"):
                actions.switch_to(each.id)
                visitor().going_to = "compare"
                return
    actions.open_as_new(exercise.title, workspace_for(exercise, workspace()), Message("class.exercise.started"))
