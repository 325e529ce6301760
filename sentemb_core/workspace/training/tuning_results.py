"""Puts a fine-tuned method beside its original, takes the two to Evaluate, and packs the model for download."""

import io
import tempfile
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.catalogue.tuned_models import export_model
from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.models.storage import pack, read_archive
from sentemb_core.runtime.digest import digest
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.methods import LONGEST_NAME, MOST_BUILT, OWN_PREFIX, OwnMethod
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.training.tuning import original_of, splits_on_a_page
from sentemb_core.workspace.visitor import Visitor


def add_tuned_method(visitor: Visitor, run_id: str) -> None:
    """Add the run's method if there is room, in place of an earlier stop's. Raises `SentembError` if it is lost."""
    workspace = visitor.workspace
    run = workspace.train.tuning.runs[run_id]
    if run.result is None or len(workspace.own_methods.keys() - {run.trained_id}) >= MOST_BUILT:
        return
    tuned = OWN_PREFIX + digest([run_id, run.result.digest])[:32]  # two tabs that both add it add the same method
    if tuned in workspace.own_methods:
        return
    name, earlier = _name(run, workspace.language), workspace.own_methods.get(run.trained_id or "")
    own = OwnMethod(name, read_archive(io.BytesIO(run.result.read()), name).recipe, run.result)
    with visitor.undoable(Message("train.replaced", name=earlier.name)) if earlier else nullcontext():
        if earlier:
            workspace.methods = [tuned if other == run.trained_id else other for other in workspace.methods]
            visitor.remove_method(run.trained_id or "")
        visitor.add_method(own, tuned)
        workspace.train.tuning.runs[run_id] = replace(run, trained_id=tuned)
        if not earlier and visitor.choose_method(tuned):
            _put_beside_original(visitor, tuned, run.choice.method)


def tuning_outcome(workspace: Workspace, run: TuningRun) -> Message | SentembError:
    """Say where the method of a run that has stopped is, or why it has none."""
    if run.result is None:
        return Message("train.not_finite_at_once")
    if tuned := workspace.own_methods.get(run.trained_id or ""):
        return Message("tuning.kept" if run.trained_id in workspace.methods else "tuning.kept_no_room", name=tuned.name)
    is_full = len(workspace.own_methods) >= MOST_BUILT
    return user_error("too_many_built", most=MOST_BUILT) if is_full else Message("train.not_kept")


def open_in_evaluate(visitor: Visitor, run: TuningRun) -> None:
    """Go to Evaluate with the run's test rows, and its two methods first. Raises `SentembError` if there is no room."""
    workspace, test = visitor.workspace, splits_on_a_page(data_sets.collection_of(run.data_set)).test.collection
    name = Message("tuning.test_rows", name=run.data_set.name).render(workspace.language)
    data_sets.add(workspace.data, replace(data_sets.data_set_of(test), name=data_sets.distinct_name(name)))
    both = [key for key in (run.choice.method, run.trained_id) if key and _exists(workspace, key)]
    workspace.methods = list(dict.fromkeys([*both, *workspace.methods]))[:MAX_METHODS]
    visitor.going_to = "evaluate"


def model_zip(method: Method, folder_name: str) -> bytes:
    """A zip of the folder that sentence-transformers loads."""
    with tempfile.TemporaryDirectory() as parent:
        export_model(method, Path(parent, folder_name))
        files = sorted(path for path in Path(parent).rglob("*") if path.is_file())
        return pack({path.relative_to(parent).as_posix(): path.read_bytes() for path in files})


def _put_beside_original(visitor: Visitor, tuned: str, original: str) -> None:
    workspace = visitor.workspace
    if _exists(workspace, original) and visitor.choose_method(original):
        others = [other for other in workspace.methods if other != tuned]
        after = others.index(original) + 1
        workspace.methods = [*others[:after], tuned, *others[after:]]


def _exists(workspace: Workspace, method_id: str) -> bool:
    return method_id in workspace.own_methods or not method_id.startswith(OWN_PREFIX)


def _name(run: TuningRun, language: str) -> str:
    title = partial(Message, "tuning.name", number=run.number)
    room = LONGEST_NAME - len(title(original="").render(language))
    return title(original=original_of(run).text("name").render(language)[:room]).render(language)
