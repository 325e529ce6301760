"""The form in which the teacher writes an exercise. The draft is kept in the workspace until it is saved."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from pages.state import services
from pages.state.visitor import method_name, visitor, workspace
from pages.ui import method_picker
from pages.ui.text import say, write
from pages.ui.widgets import choose, mirror
from pages.views.classroom.state import ClassView
from sentemb_core.catalogue.entries import BY_ID, CATALOGUE
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.classroom.exercises import LONGEST_QUESTION, LONGEST_SENTENCES, LONGEST_TITLE
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.workspace.parts.classwork import MOST_CONDITIONS, Condition, Exercise, Relation


def draw() -> None:
    state, draft, refusal = visitor().state_of(ClassView), workspace().classwork.draft, None
    assert draft
    if state.wants_to_save and not (refusal := _save(draft, state)):
        st.rerun()

    def box(field: str) -> dict[str, Any]:
        return mirror(f"draft-{field}", getattr(draft, field), lambda text: _change(**{field: text}))

    st.text_input(say("class.field.title"), max_chars=LONGEST_TITLE, **box("title"))
    st.text_area(say("class.field.question"), max_chars=LONGEST_QUESTION, height=100, **box("question"))
    st.text_area(say("class.field.sentences"), max_chars=LONGEST_SENTENCES, height=130, **box("text"))
    if draft.id:
        write(say("class.editor.started"), "small")
    methods = [name for name in draft.methods if name in BY_ID]
    label = say("sidebar.methods", most=MAX_METHODS)
    method_picker.draw("draft-methods", label, CATALOGUE, methods, _set_methods, MAX_METHODS)
    write(say("class.editor.goal"), "label")
    write(say("class.editor.goal_about"), "small")
    for place, condition in enumerate(draft.goal):
        _draw_condition(place, condition, methods)
    if methods and len(draft.goal) < MOST_CONDITIONS:
        unused = [name for name in methods if all(each.method != name for each in draft.goal)] or methods
        added = Condition(unused[0], "below", 0.4) if draft.goal else Condition(unused[0], "above", 0.8)
        add = partial(_change, goal=(*draft.goal, added))
        st.button(say("class.editor.add_condition"), key="add-condition", on_click=add)
    with st.container(horizontal=True):
        save = partial(setattr, state, "wants_to_save", True)
        st.button(say("class.editor.save"), key="save-exercise", type="primary", on_click=save)
        st.button(say("class.editor.discard"), key="discard-exercise", on_click=_discard)
    if refusal:
        write(refusal, "error")


def _draw_condition(place: int, condition: Condition, methods: list[str]) -> None:
    def set_field(field: str, value: Any) -> None:
        goal = _current_goal()
        _change(goal=tuple(replace(each, **{field: value}) if at == place else each for at, each in enumerate(goal)))

    def remove() -> None:
        goal = _current_goal()
        _change(goal=goal[:place] + goal[place + 1 :])

    menus: dict[str, dict[Any, str]] = {
        "method": {name: method_name(name) for name in methods},
        "relation": {relation: say(f"class.editor.{relation}") for relation in get_args(Relation)},
    }
    with st.container(horizontal=True, vertical_alignment="center", key=f"condition-{place}"):
        for field, names in menus.items():
            label, value = say(f"class.editor.{field}", number=place + 1), getattr(condition, field)
            if value in names:
                choose(st.selectbox, f"{field}-{place}", label, names, value, partial(set_field, field), width=220)
        state = mirror(f"threshold-{place}", condition.threshold, lambda value: set_field("threshold", round(value, 2)))
        label = say("class.editor.threshold", number=place + 1)
        st.number_input(label, -1.0, 1.0, step=0.05, label_visibility="collapsed", width=140, **state)
        st.button(say("class.editor.remove_condition"), key=f"remove-condition-{place}", on_click=remove)


def _save(draft: Exercise, state: ClassView) -> SentembError | None:
    classwork, state.wants_to_save = workspace().classwork, False
    try:
        services.classroom().exercises.save(draft)
    except SentembError as error:
        return error
    classwork.draft = None
    return None


def _current_goal() -> tuple[Condition, ...]:
    return (workspace().classwork.draft or Exercise()).goal


def _change(**changes: Any) -> None:
    if draft := workspace().classwork.draft:
        workspace().classwork.draft = replace(draft, **changes)


def _set_methods(methods: list[str]) -> None:
    goal = _current_goal()
    _change(methods=tuple(methods), goal=tuple(each for each in goal if each.method in methods))


def _discard() -> None:
    with visitor().undoable(Message("class.editor.discarded")):
        workspace().classwork.draft = None
