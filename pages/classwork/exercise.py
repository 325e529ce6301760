"""An exercise on Compare: its question, how near the sentences come to its goal, and handing it in."""

from collections.abc import Mapping
from contextlib import suppress
from html import escape

import streamlit as st

from pages.classwork import handing_in
from pages.state import services
from pages.state.visitor import method_name, visitor, workspace
from pages.ui.assets import style
from pages.ui.text import attempt, say, write, write_lines
from sentemb_core.classroom.exercises import bundled_exercise
from sentemb_core.classroom.goals import BestPair, best_pair
from sentemb_core.classroom.hand_ins import WorkSummary
from sentemb_core.classroom.summaries import summary_of, with_goal
from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import number
from sentemb_core.panels.surface import Place
from sentemb_core.text.lines import read_lines
from sentemb_core.workspace.parts.classwork import Condition, Exercise
from sentemb_core.workspace.results import MethodResults
from sentemb_core.workspace.snapshots.capture import page_work
from sentemb_core.workspace.snapshots.shared_work import SharedWork


def draw_question() -> tuple[Exercise, Place] | None:
    """Draw the workspace's exercise, if it has one. Returns it, with the place in which `draw_progress` goes on."""
    if not (exercise_id := workspace().classwork.exercise):
        return None
    exercise = bundled_exercise(exercise_id)
    with suppress(SentembError):
        exercise = exercise or (services.classroom().exercises.find(exercise_id) if services.access().board else None)
    if exercise is None:
        write(say("class.exercise.gone"), "note")
        return None
    services.result_cache().publish(read_lines(exercise.text).sentences)
    style("class")
    place = st.container(gap="xsmall", key="exercise")
    with place:
        write_lines((exercise.title, "name"), (exercise.question, "question"))
    return exercise, place


def draw_progress(exercise: Exercise, place: Place, results: Mapping[str, MethodResults]) -> None:
    """The goal is checked on the same results that the panels draw."""
    absent = [condition.method for condition in exercise.goal if condition.method not in results]
    matrices = {method: each.matrix for method, each in results.items()}
    best = best_pair(exercise.goal, workspace().compare.sentences, matrices) if exercise.goal and not absent else None

    def work() -> tuple[SharedWork, WorkSummary]:
        if absent:
            raise user_error("class.goal_unchecked", method=method_name(absent[0]))
        shared = page_work(workspace()).shared
        return shared, with_goal(summary_of(shared, exercise.title), exercise.goal, best)

    with place:
        if absent:
            write(say("class.goal.needs", goal=goal_text(exercise), method=method_name(absent[0])), "warning")
        elif exercise.goal:
            _draw_goal(exercise, best)
        if services.access().board and not workspace().classwork.submission:
            with attempt(is_quick=True):
                _draw_handing_in(exercise, work)


def goal_text(exercise: Exercise) -> str:
    return say("class.goal.find", conditions=say("class.goal.and").join(map(_condition_text, exercise.goal)))


def _condition_text(condition: Condition) -> str:
    threshold = number(condition.threshold)
    return say(f"class.goal.{condition.relation}", method=method_name(condition.method), threshold=threshold)


def _draw_goal(exercise: Exercise, best: BestPair | None) -> None:
    verdict, state = say("class.goal.no_pair"), "open"
    if best:
        scores = say("class.goal.between").join(
            say(f"class.goal.{'met' if met else 'unmet'}", method=method_name(each.method), score=number(score))
            for each, score, met in zip(exercise.goal, best.scores, best.met, strict=True)
        )
        state = "reached" if best.reaches_goal else "open"
        verdict = say(f"class.goal.{state}", first=best.first + 1, second=best.second + 1, scores=scores)
    goal = escape(goal_text(exercise))
    st.html(f'<div class="se-goal" data-state="{state}" role="status"><b>{goal}</b><br>{escape(verdict)}</div>')


def _draw_handing_in(exercise: Exercise, work: handing_in.Work) -> None:
    with st.expander(say("class.exercise.hand_in"), key="hand-in"):
        write(say("class.exercise.what_is_sent"), "small")
        handing_in.draw_form("exercise", work, ("teacher",), exercise.id)
    sent = [
        each for each in services.classroom().hand_ins.submissions_of(visitor().owner) if each.exercise == exercise.id
    ]
    if sent:
        write(say("class.exercise.handed_in", count=len(sent)), "small")
