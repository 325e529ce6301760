"""What a workspace has for fine-tuning: the models on offer, its data, its run, and the reasons not to start."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache

from sentemb_core.catalogue.entries import CATALOGUE, is_pocket
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import SAMPLE_NAMES, sample
from sentemb_core.messages import Message, duration
from sentemb_core.runtime.access import Access
from sentemb_core.training.data.examples import languages_in
from sentemb_core.training.tuning.splits import Splits, split
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.own_entries import absent_models, entry_of, why_unavailable
from sentemb_core.workspace.parts.data_sets import TUNING, DataSet
from sentemb_core.workspace.parts.methods import MOST_BUILT
from sentemb_core.workspace.parts.runs import SHARED_TIME_LIMIT
from sentemb_core.workspace.parts.tuning import TuningChoice, TuningRun
from sentemb_core.workspace.training.setup import new_run_id
from sentemb_core.workspace.visitor import Visitor

MOST_TUNING_ROWS, MOST_TUNING_CHARACTERS = 50_000, 20_000_000
_COPIES_OF_WEIGHTS = 3  # a stopped run keeps its latest weights, its best ones, and its method


def is_tunable(entry: Entry) -> bool:
    """Whether the method is a pretrained model as it comes or as it was fine-tuned, with nothing built on top."""
    if is_pocket(recipe := entry.recipe):
        return True
    is_plain = not (recipe.members or recipe.adjustments or "layer" in recipe.vectors.settings)
    return recipe.model is not None and is_plain and (recipe.follows_model or recipe.pooling.name in ("first", "mean"))


def tunable_entries(workspace: Workspace) -> dict[str, Entry]:
    """The catalogue's pretrained models, any others that the visitor has chosen, and their own, by id."""
    named = [*workspace.methods, *workspace.own_methods, workspace.train.tuning.choice.method]
    entries = [*CATALOGUE, *(entry_of(method_id, workspace.own_methods) for method_id in named)]
    return {entry.id: entry for entry in entries if is_tunable(entry)}


def choice_in(workspace: Workspace) -> TuningChoice:
    """The set-up, with the default model in place of one that has been removed."""
    choice = workspace.train.tuning.choice
    return choice if choice.method in tunable_entries(workspace) else replace(choice, method=TuningChoice.method)


def original_of(run: TuningRun) -> Entry:
    return entry_of(run.choice.method, {run.choice.method: run.own_original} if run.own_original else {})


def planned_tuning(workspace: Workspace) -> TuningRun | None:
    """The run that the set-up describes, with the pace if one was measured for this model and data. None lacks data."""
    chosen, choice = workspace.data.in_use.get(TUNING, ""), choice_in(workspace)
    data_set = _sample_set(chosen, workspace.language) if chosen in SAMPLE_NAMES else workspace.data.sets.get(chosen)
    if data_set is None:
        return None
    rows, own = DataSet(data_set.name, data_set.rows, data_set.kind), workspace.own_methods.get(choice.method)
    prompts = dict(workspace.prompts.get(choice.method, {}))
    alike = (run for run in workspace.train.tuning.runs.values() if run.choice.method == choice.method)
    pace = next((run.pace for run in alike if run.pace and run.data_set.rows == rows.rows), None)
    return TuningRun(workspace.train.runs_started + 1, choice, rows, own, prompts, pace)


def shown_tuning(workspace: Workspace) -> str | None:
    """The id of the run that is going, or else of the one with the present choices and data."""
    runs, planned = workspace.train.tuning.runs, planned_tuning(workspace)
    if workspace.train.running in runs:
        return workspace.train.running
    return next((key for key in reversed(runs) if planned and _inputs(runs[key]) == _inputs(planned)), None)


def clear_run(visitor: Visitor, run_id: str) -> None:
    """Remove a run's curve and weights, with Undo. Its method stays, and so does its pace."""
    runs = visitor.workspace.train.tuning.runs
    if (run := runs.get(run_id)) and run.status != "running":  # a double click finds it gone
        with visitor.undoable(Message("train.runs.removed", number=run.number)) if run.history.step else nullcontext():
            del runs[run_id]
            runs[new_run_id()] = TuningRun(
                run.number, run.choice, run.data_set, run.own_original, run.prompts, run.pace
            )


def splits_on_a_page(collection: Collection) -> Splits:
    """Raises `SentembError` if the data is too large for the page, or cannot be fine-tuned on."""
    rows, size = len(collection.texts), sum(map(len, collection.sentences))
    if rows > MOST_TUNING_ROWS or size > MOST_TUNING_CHARACTERS:
        limits = {"most_rows": MOST_TUNING_ROWS, "most_size": MOST_TUNING_CHARACTERS}
        raise user_error("too_much_to_train", rows=rows, size=size, **limits)
    return split(collection)


def language_warning(original: Entry, splits: Splits) -> Message | None:
    """Warn if much of the data is in a language that the model is known not to read."""
    unread = [each for each in languages_in(splits.dev.collection.texts) if each not in original.languages]
    language = Message(f"language.{unread[0]}") if unread else None
    return language and Message("tuning.other_language", name=original.text("name"), language=language)


def require_model(original: Entry, access: Access) -> None:
    """Raise `SentembError` unless the visitor may use this model and it is on disk, so that no worker downloads one."""
    if problem := why_unavailable(original, access):
        raise problem
    if absent := absent_models(original.recipe):
        raise user_error("own_model_absent", name=original.text("name"), model=str(absent[0].recipe.model)[:200])


def why_not_start(workspace: Workspace, run: TuningRun, access: Access, used_bytes: int) -> SentembError | None:
    """Why this new run cannot start. `used_bytes` is how much of their quota the visitor has used."""
    if len(workspace.own_methods) >= MOST_BUILT:
        return user_error("too_many_built", most=MOST_BUILT)
    if not (access.shared and run.pace):
        return None
    if 2 * run.pace.closing_seconds > SHARED_TIME_LIMIT:
        return user_error("tuning.too_slow", time=duration(run.pace.closing_seconds), seconds=SHARED_TIME_LIMIT)
    needed, free = _COPIES_OF_WEIGHTS * run.pace.weight_bytes / 1e6, max(0, access.quota_mb - used_bytes / 1e6)
    return user_error("tuning.no_quota", needed=needed, free=free) if needed > free else None


@cache
def _sample_set(name: str, language: str) -> DataSet:
    return replace(data_sets.data_set_of(sample(name)), name=Message(f"intake.sample.{name}").render(language))


def _inputs(run: TuningRun) -> object:
    return run.choice, run.data_set.rows, run.prompts
