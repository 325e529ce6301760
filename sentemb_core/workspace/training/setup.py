"""What a workspace has on the Train page: its choices, its data, its run, and what of these is shared."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.training.data.examples import DataShape
from sentemb_core.training.live.options import samples_for
from sentemb_core.training.live.training_data import TrainingData, read_watched, sample_data, training_data_of
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.data_sets import DataPart, DataSet, Slot
from sentemb_core.workspace.parts.train import LAST_STEP, MOST_RUNS, OWN_DATA, TrainingRun, TrainPart
from sentemb_core.workspace.parts.tuning import TuningPart

SLOTS: dict[DataShape, Slot] = {
    "labelled": "train-labelled",
    "pairs": "train-pairs",
    "labelled-pairs": "train-labelled-pairs",
    "passages": "train-passages",
}

_sample_data = cache(sample_data)


def planned_run(workspace: Workspace) -> TrainingRun:
    """The run that the set-up describes. While one is going, the page shows that one, whatever the set-up says."""
    train, shape = workspace.train, workspace.train.choice.shape
    if going := train.runs.get(train.running or ""):
        return going
    samples = samples_for(shape, workspace.language)
    name = train.data[shape] if train.data.get(shape) in (*samples, OWN_DATA) else samples[0]
    own = workspace.data.sets.get(workspace.data.in_use.get(SLOTS[shape], "")) if name == OWN_DATA else None
    return TrainingRun(train.runs_started + 1, train.choice, name, own and DataSet(own.name, own.rows, own.kind))


def shown_run(workspace: Workspace) -> str | None:
    """The id of the run that is going, or else of the latest one with the present choices and data."""
    wanted, runs = _inputs(planned_run(workspace)), workspace.train.runs
    if workspace.train.running in runs:
        return workspace.train.running
    return next((key for key in reversed(runs) if _inputs(runs[key]) == wanted), None)


def show_run(workspace: Workspace, run_id: str) -> None:
    """Go back to a run's choices and data. Raises `SentembError` if its data is not listed, and has no room."""
    run = workspace.train.runs[run_id]
    if run.data_set:
        data_sets.add(workspace.data, run.data_set, SLOTS[run.choice.shape])
    train = workspace.train
    train.choice, train.data[run.choice.shape], train.shown_step = run.choice, run.data, LAST_STEP
    if shown_run(workspace) != run_id:  # a later run, such as one that was shared, has the same choices and data
        train.runs = {key: other for key, other in train.runs.items() if key != run_id} | {run_id: run}


def data_label(name: str) -> Message:
    """What the menu calls a sample, or the visitor's own file."""
    if name == OWN_DATA:
        return Message("train.your_file")
    stem, _, language = name.partition("-")
    title, language_name = Message(f"train.sample.{stem}.name"), Message(f"language.{language or 'both'}")
    return Message("train.sample_in", name=title, language=language_name)


def data_of_run(run: TrainingRun) -> TrainingData | None:
    """The run's data, or None until a file has been chosen. Raises `SentembError` if it cannot be trained on."""
    if run.data != OWN_DATA:
        return _sample_data(run.data, run.choice.shape)
    return training_data_of(data_sets.collection_of(run.data_set), run.choice.shape) if run.data_set else None


def watched_in(workspace: Workspace, data: TrainingData) -> tuple[str, ...]:
    """The sentences to watch. If none are typed, or their text is refused, they are some of the held-out ones."""
    try:
        typed = read_watched(workspace.train.watched.get(planned_run(workspace).data, ""))
    except SentembError:
        typed = ()
    return typed or tuple(data.default_watched())


def for_sharing(workspace: Workspace) -> tuple[TrainPart, DataPart]:
    """Only what the page shows: the choices, the data and its watched sentences, and their run."""
    train, plan, run_id = workspace.train, planned_run(workspace), shown_run(workspace)
    shown = replace(
        train,
        choice=plan.choice,
        data={plan.choice.shape: plan.data},
        watched={name: text for name, text in train.watched.items() if name == plan.data},
        runs={run_id: _not_running(train.runs[run_id])} if run_id else {},
        runs_started=0,
        picks=dict(train.picks),
        tuning=TuningPart(),
    )
    if plan.data_set is None:
        return shown, DataPart()
    return shown, DataPart({"shared": plan.data_set}, {SLOTS[plan.choice.shape]: "shared"})


def receive(workspace: Workspace, shared: TrainPart, method_ids: Mapping[str, str]) -> None:
    """Take another workspace's set-up and runs. `method_ids` gives the id here of each method that came with them.

    A run gets a new id and is never running, so it trains only after a click.
    """
    train = workspace.train
    train.tuning.is_open = shared.tuning.is_open
    if shared.tuning.is_open:  # its run is never sent with a page
        train.tuning.choice = shared.tuning.choice
        return
    train.choice, train.shown_step, train.followed = shared.choice, shared.shown_step, shared.followed
    train.data, train.watched = train.data | shared.data, train.watched | shared.watched
    for run in list(shared.runs.values())[-MOST_RUNS:]:
        if not any((_inputs(run), run.step_weights) == (_inputs(own), own.step_weights) for own in train.runs.values()):
            untrained, trained = (method_ids.get(key or "") for key in (run.untrained_id, run.trained_id))
            arrived = replace(_not_running(run), untrained_id=untrained, trained_id=trained)
            train.runs = train.runs | {new_run_id(): arrived}
    for run_id in surplus_runs(train, 2 * MOST_RUNS):
        del train.runs[run_id]


def new_run_id() -> str:
    return secrets.token_hex(16)


def surplus_runs(train: TrainPart, most: int) -> list[str]:
    """The ids of the oldest runs, which must go if no more than `most` are to stay."""
    return [key for key, run in train.runs.items() if run.status != "running"][: max(0, len(train.runs) - most)]


def _not_running(run: TrainingRun) -> TrainingRun:
    return replace(run, status="stopped", reason="", awaits_room=False)


def _inputs(run: TrainingRun) -> object:
    return run.choice, run.data, run.data_set and run.data_set.rows
