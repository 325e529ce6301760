"""The buttons that start, stop and continue a run, the slider over its steps, and the note on its outcome."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from pages.panels import cards
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui import progress
from pages.ui.text import say, write
from pages.ui.widgets import mirror, widget_key
from pages.views.train import run_list
from pages.views.train.runs import ShownRun, add_result, train_state
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.errors import SentembError
from sentemb_core.figures.training.curves import step_name
from sentemb_core.models.cards import Card, task_result
from sentemb_core.training.live.live_run import caveats
from sentemb_core.training.live.training_data import TrainingData
from sentemb_core.workspace.parts.train import LAST_STEP
from sentemb_core.workspace.training.results import lack_of_room, outcome, problem_of

_STRIDE = 3  # recorded steps from one picture to the next while playing
_row = partial(st.container, horizontal=True, vertical_alignment="center", gap="xsmall")


def draw_start(data: TrainingData) -> None:
    """Draw the Start button, for choices that have not been trained yet."""
    problem = lack_of_room(workspace())
    sizes = {split: len(getattr(data.dataset, split)) for split in ("train", "dev", "test")}
    with _row(key="train-controls"):
        st.button(say("train.start"), type="primary", on_click=_start, disabled=bool(problem))
        write(say("train.before_passages" if data.shape == "passages" else "train.before", **sizes), "small")
    if problem:
        write(problem, "warning")


def draw_lost(run_id: str, error: SentembError) -> None:
    """Say why a run cannot be shown, and offer to start again."""
    write(error, "error")
    st.button(say("train.clear"), on_click=run_list.remove, args=(run_id,))


def draw_run(run: ShownRun) -> None:
    """Draw Stop and a progress bar while the run is going, and otherwise Continue, Play and the slider."""
    steps, is_playing = [weights.step for weights in run.live.recorded], train_state().played_step is not None
    with _row(key="train-controls"):
        if run.job:
            stop = partial(services.trainings().stop, visitor(), run.id)
            st.button(say("train.stop"), on_click=stop, disabled=run.live.stopping.is_set())
            progress.draw_bar(run.job)
            return
        if run.record.status == "running":
            write(say("train.elsewhere", step=run.live.history.step), "note")
            return
        if not run.live.is_over:
            st.button(say("train.continue" if steps else "train.start"), type="primary", on_click=_go_on, args=(run,))
        if len(steps) > 1:
            st.button(say("train.pause" if is_playing else "train.replay"), on_click=_play_or_pause, args=(run,))
            _draw_slider(steps)
        else:
            write(say("train.not_begun"), "small")
        if run.live.is_over:
            st.button(say("train.clear"), on_click=run_list.remove, args=(run.id,))


def draw_outcome(run: ShownRun, watched: Sequence[str]) -> None:
    """Draw the run's notices and, once it has stopped, its error or its test score."""
    if (step := train_state().resumed_at.get(run.id)) is not None:
        write(say("train.resumed", step=step), "note")
    for notice in run.live.notices:
        if notice.key != "train.turn_over":  # the run's status says the same, and outlasts a restart
            write(notice, "warning")
    if run.job or run.record.status == "running":
        return
    if problem := problem_of(run.record):
        write(problem, "error" if isinstance(problem, SentembError) else "warning")
    if run.live.result and (card := run.live.result.card):
        _draw_result(run, card, watched)


def shown_step() -> int:
    """The pictures show the last recorded step that is not after this one."""
    played = train_state().played_step
    return workspace().train.shown_step if played is None else played


def advance_playback(run: ShownRun) -> None:
    """Move the pictures on by one stride. A small model learns too fast to watch, so they keep their own pace."""
    state, steps = train_state(), [weights.step for weights in run.live.recorded]
    if state.played_step is None:
        return
    passed = sum(step <= state.played_step for step in steps)
    if passed == len(steps) and not run.job:
        state.played_step = None
    elif steps:
        state.played_step = steps[min(passed - 1 + _STRIDE, len(steps) - 1)] if passed else 0


def _draw_result(run: ShownRun, card: Card, watched: Sequence[str]) -> None:
    if card.ending == "not-finite" and card.kept_step:
        write(say("train.not_finite", step=card.steps), "warning")
    said, trained = outcome(workspace(), run.record, card), visitor().user_methods.get(run.record.trained_id or "")
    if isinstance(said, SentembError) or not card.kept_step:
        write(said, "warning")
        return
    with _row(key="train-outcome"):
        remarks = " ".join(message.render(workspace().language) for message in [*caveats(card), said])
        write(say("train.outcome", result=task_result(card.tasks[0]), rest=remarks), "note")
        if trained is None:
            st.button(say("train.add_again"), on_click=add_result, args=(run.id,))
            return
        if train_state().played_step is None:  # drawing the next picture would close the card's dialog
            with st.container(width="content"):
                cards.draw_button(trained, card)
        st.button(say("train.compare"), on_click=_compare, args=(run, watched))


def _start() -> None:
    def begin() -> None:
        services.require_room(visitor().owner)
        services.trainings().start_new(visitor())

    _train(begin, from_step=0)


def _go_on(run: ShownRun) -> None:
    train_state().resumed_at.pop(run.id, None)
    _train(partial(services.trainings().start, visitor(), run.id), from_step=run.live.history.step)


def _train(begin: Callable[[], None], from_step: int) -> None:
    state, workspace().train.shown_step = train_state(), LAST_STEP
    try:
        begin()
        state.played_step, state.awaited = from_step, workspace().train.running
    except SentembError as error:
        state.error = error


def _compare(run: ShownRun, watched: Sequence[str]) -> None:
    """Open Compare on the watched sentences, with the untrained and the trained method first."""
    own = [key for key in (run.record.untrained_id, run.record.trained_id) if key and key in workspace().own_methods]
    workspace().methods = list(dict.fromkeys([*own, *workspace().methods]))[:MAX_METHODS]
    visitor().open_in_compare("\n".join(watched))


def _play_or_pause(run: ShownRun) -> None:
    """The workspace learns the step only at a pause, so that playing does not save at every picture."""
    state, train = train_state(), workspace().train
    if state.played_step is None:
        is_at_end = train.shown_step >= run.live.recorded[-1].step  # playback then starts again, from before step 0
        state.played_step, train.shown_step = -1 if is_at_end else train.shown_step, LAST_STEP
    else:
        train.shown_step, state.played_step = max(0, state.played_step), None


def _draw_slider(steps: Sequence[int]) -> None:
    shown = max((step for step in steps if step <= shown_step()), default=0)
    names = {step: step_name(step).render(workspace().language) for step in steps}
    # A slider moved by the page would report each old position back, as if the visitor had dragged it.
    if train_state().played_step is not None:
        st.progress(steps.index(shown) / (len(steps) - 1), names[shown])
        return
    key = widget_key("train-step", names.values())
    state = mirror(key, shown, lambda step: setattr(workspace().train, "shown_step", step))
    st.select_slider(say("train.slider"), steps, format_func=names.__getitem__, label_visibility="collapsed", **state)
