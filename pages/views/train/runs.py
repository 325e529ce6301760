"""The run that the Train page shows, and what every page does for a run that is going or has just ended.

app.py imports this module at the start, so it imports torch only inside functions.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.text import literal
from sentemb_core.errors import SentembError
from sentemb_core.runtime.jobs import Job
from sentemb_core.workspace.parts.train import TrainingRun
from sentemb_core.workspace.parts.tuning import TuningRun

if TYPE_CHECKING:
    from sentemb_core.training.live.live_run import LiveRun
    from sentemb_core.training.live.training_data import TrainingData


@dataclass(frozen=True)
class ShownRun:
    """A run as the workspace has it, with its weights loaded."""

    id: str
    record: TrainingRun
    live: "LiveRun"
    job: Job[None] | None  # while this server is training it, or has it in the queue


@dataclass
class TrainState:
    """What the Train page holds in memory: the loaded run and its data, the playback, and messages."""

    shown: ShownRun | None = None
    data: "TrainingData | None" = None
    data_key: object = None  # identifies the rows and the shape that `data` was made from
    played_step: int | None = None  # where the pictures are while they move through the steps by themselves
    awaited: str | None = None  # the id of the run that was going when a page was last drawn
    resumed_at: dict[str, int] = field(default_factory=dict)  # the step from which a run went on after a restart
    error: SentembError | None = None  # why the last click could not be carried out


def train_state() -> TrainState:
    return visitor().state_of(TrainState)


def data_of(run: TrainingRun) -> "TrainingData | None":
    """The run's data, which is split only once. Raises `SentembError` if it cannot be trained on."""
    from sentemb_core.workspace.training.setup import data_of_run

    state, key = train_state(), (run.data, run.choice.shape, run.data_set)
    if state.data_key != key:
        state.data, state.data_key = data_of_run(run), key
    return state.data


def load(run_id: str) -> ShownRun:
    """Raises `SentembError` if the run's files are lost."""
    from sentemb_core.training.live.live_run import LiveRun
    from sentemb_core.workspace.training.records import restored, with_progress

    active = services.trainings().active(visitor(), run_id)  # asked first, since a run that ends changes its record
    state, record = train_state(), workspace().train.runs[run_id]
    known = state.shown if state.shown and state.shown.id == run_id else None
    if active and isinstance(active.live, LiveRun):
        live = active.live
    elif known and ((record == known.record and not known.job) or record == with_progress(record, known.live)):
        live = known.live
    else:
        live = restored(record, data_of(record))
    state.shown = ShownRun(run_id, record, live, active.job if active else None)
    return state.shown


def add_result(run_id: str) -> None:
    """Add a run's two methods to the picker, if the run can be loaded."""
    from sentemb_core.workspace.training.results import add_methods

    if run_id in workspace().train.runs:
        with suppress(SentembError):  # the Train page says why when it shows the run
            add_methods(visitor(), run_id, load(run_id).live)


def collect() -> None:
    """Resume a run that a restart cut off, add results that waited for room, and announce a run that has ended."""
    state = train_state()
    if run_id := workspace().train.running:
        if services.trainings().take_up(visitor(), run_id) and (resumed := workspace().train.find(run_id)):
            state.resumed_at[run_id] = resumed.history.step
        state.awaited = run_id
    for run_id, run in list(workspace().train.runs.items()):
        if run.awaits_room and run.status != "running":
            from sentemb_core.workspace.training.results import lack_of_room

            if not lack_of_room(workspace(), run):
                add_result(run_id)
    if state.awaited and state.awaited != workspace().train.running:
        ended, state.awaited = state.awaited, None
        if workspace().page != "train" and ended in workspace().train.runs:
            _announce(ended)
        elif workspace().page != "train" and ended in workspace().train.tuning.runs:
            _announce_tuning(workspace().train.tuning.runs[ended])


def _announce_tuning(run: TuningRun) -> None:
    from sentemb_core.workspace.training.results import problem_of
    from sentemb_core.workspace.training.tuning_results import tuning_outcome

    if message := problem_of(run) or (run.ending and tuning_outcome(workspace(), run)):
        st.toast(literal(message.render(workspace().language)))


def _announce(run_id: str) -> None:
    from sentemb_core.workspace.training.results import outcome, problem_of

    with suppress(SentembError):
        run = load(run_id)
        card = run.live.result and run.live.result.card
        if message := problem_of(run.record) or (card and outcome(workspace(), run.record, card)):
            st.toast(literal(message.render(workspace().language)))
