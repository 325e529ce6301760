"""Draws a fine-tuning: its estimate and its Start button, its progress, and its result."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.panels.page_surface import PageSurface
from pages.share import saved_methods
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui import progress
from pages.ui.text import say, write
from pages.views.train import tuning_form
from pages.views.train.runs import train_state
from sentemb_core.errors import SentembError
from sentemb_core.panels.training.tuning import draw_gains, draw_tuning_curve
from sentemb_core.training.tuning.splits import Splits
from sentemb_core.workspace.parts.runs import SHARED_TIME_LIMIT
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.training import tuning
from sentemb_core.workspace.training.live_tuning import LiveTuning
from sentemb_core.workspace.training.results import problem_of
from sentemb_core.workspace.training.tuning_results import add_tuned_method, open_in_evaluate, tuning_outcome

_TICK_SECONDS = 0.7
_SECONDS_BETWEEN_LOOKS = 3  # at a run that another server is training
_row = partial(st.container, horizontal=True, vertical_alignment="center", gap="xsmall")


def draw() -> None:
    """While a run is going, the choice of data makes way for its progress."""
    write(say("tuning.introduction"), "note")
    splits = None if workspace().train.running else tuning_form.load_splits()
    refusal, train_state().error = train_state().error, None
    if refusal:
        write(refusal, "error")
    run_id = tuning.shown_tuning(workspace())
    run = workspace().train.tuning.runs.get(run_id or "")
    if run_id and (step := train_state().resumed_at.get(run_id)) is not None:
        write(say("train.resumed", step=step), "note")
    if run_id and run and run.status == "running":
        _draw_going(run_id, time.monotonic())
    elif run_id and run and (run.history.step or run.ending or problem_of(run)):
        _draw_stopped(run_id, run)
    elif splits and (planned := tuning.planned_tuning(workspace())):
        _draw_start(planned, splits)


def _draw_start(planned: TuningRun, splits: Splits) -> None:
    write(say("tuning.split", **splits.sizes), "small")
    if warning := tuning.language_warning(original := tuning.original_of(planned), splits):
        write(warning, "warning")
    if not tuning_form.has_model(original):
        return
    problem = _why_not_start(planned)
    with _row(key="train-controls"):
        label = say("tuning.start" if planned.pace else "tuning.measure")
        st.button(label, key="tuning-start", type="primary", on_click=_attempt, args=(_start,), disabled=bool(problem))
        write(planned.pace.estimate(planned.choice.plan) if planned.pace else say("tuning.measure_help"), "note")
    if problem:
        write(problem, "warning")
    elif planned.pace and services.access().shared:
        write(say("tuning.turns", seconds=SHARED_TIME_LIMIT), "small")


@st.fragment(run_every=_TICK_SECONDS)
def _draw_going(run_id: str, drawn_at: float) -> None:
    active, run = services.trainings().active(visitor(), run_id), workspace().train.tuning.runs.get(run_id)
    if not (run and run.status == "running") or (not active and time.monotonic() - drawn_at > _SECONDS_BETWEEN_LOOKS):
        st.rerun()
    write(say("tuning.going", name=tuning.original_of(run).text("name"), data=run.data_set.name), "label")
    if active and isinstance(active.live, LiveTuning):
        run, is_stopping = active.live.applied_to(run), active.live.stopping.is_set()
        with _row(key="train-controls"):
            stop = partial(services.trainings().stop, visitor(), run_id)
            st.button(say("train.stop"), on_click=stop, disabled=is_stopping)
            progress.draw_bar(active.job)
        if is_stopping and run.pace:
            write(say("tuning.stopping"), "small")
        for notice in active.live.notices:
            write(notice, "warning")
    else:
        write(say("train.elsewhere", step=run.history.step), "note")
    draw_tuning_curve(PageSurface(), run)


def _draw_stopped(run_id: str, run: TuningRun) -> None:
    if problem := problem_of(run):
        write(problem, "error" if isinstance(problem, SentembError) else "warning")
    with _row(key="train-controls"):
        if not run.is_over:
            st.button(say("train.continue"), type="primary", on_click=_attempt, args=(partial(_go_on, run_id),))
        st.button(say("train.clear"), on_click=tuning.clear_run, args=(visitor(), run_id))
        if run.pace and not run.is_over:
            done = run.choice.plan.share_done(run.pace.rows, run.history.step, run.history.seconds)
            write(run.pace.estimate(run.choice.plan, done), "small")
    if run.ending == "not-finite" and run.result:
        write(say("train.not_finite", step=run.history.step), "warning")
    draw_gains(PageSurface(), run)
    if run.ending:
        _draw_outcome(run_id, run)
    draw_tuning_curve(PageSurface(), run)


def _draw_outcome(run_id: str, run: TuningRun) -> None:
    said, tuned = tuning_outcome(workspace(), run), visitor().user_methods.get(run.trained_id or "")
    write(said, "warning" if isinstance(said, SentembError) or not run.result else "note")
    if tuned:
        with _row():
            evaluate = partial(open_in_evaluate, visitor(), run)
            st.button(say("tuning.evaluate"), on_click=_attempt, args=(evaluate,))
            saved_methods.offer_model(tuned, "tuned-model", say("tuning.download"))
        write(say("tuning.evaluate_help"), "small")
    elif run.result and not isinstance(said, SentembError):
        st.button(say("train.add_again"), on_click=_attempt, args=(partial(add_tuned_method, visitor(), run_id),))


def _why_not_start(planned: TuningRun) -> SentembError | None:
    return tuning.why_not_start(workspace(), planned, services.access(), services.store().usage(visitor().owner))


def _attempt(action: Callable[[], None]) -> None:
    try:
        action()
    except SentembError as error:
        train_state().error = error


def _start() -> None:
    if planned := tuning.planned_tuning(workspace()):
        if problem := _why_not_start(planned):
            raise problem
        services.require_room(visitor().owner)
        services.trainings().start_tuning(visitor(), planned)
        train_state().awaited = workspace().train.running


def _go_on(run_id: str) -> None:
    train_state().resumed_at.pop(run_id, None)
    services.trainings().start(visitor(), run_id)
    train_state().awaited = workspace().train.running
