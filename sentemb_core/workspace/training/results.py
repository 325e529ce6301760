"""Adds the untrained and the trained method of a run to the visitor's methods, and says what came of a run."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card
from sentemb_core.runtime.digest import digest
from sentemb_core.training.live.live_run import LiveRun, why_no_method
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.method_files import own_method
from sentemb_core.workspace.parts.methods import LONGEST_NAME, MOST_BUILT, OWN_PREFIX
from sentemb_core.workspace.parts.runs import SHARED_TIME_LIMIT
from sentemb_core.workspace.parts.train import TrainingRun
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.visitor import Visitor


def lack_of_room(workspace: Workspace, run: TrainingRun | None = None) -> SentembError | None:
    """Return the error to show if two more methods do not fit. A continued `run` replaces its earlier two."""
    others = workspace.own_methods.keys() - ({run.untrained_id, run.trained_id} if run else set())
    return user_error("no_room_for_twins", most=MOST_BUILT) if len(others) + 2 > MOST_BUILT else None


def add_methods(visitor: Visitor, run_id: str, live: LiveRun) -> None:
    """Add the run's two methods, and give them columns. If there is no room, the run notes that they are waiting."""
    workspace, methods = visitor.workspace, live.methods()
    run = workspace.train.runs[run_id]
    awaits_room = bool(methods and lack_of_room(workspace, run))
    run = workspace.train.runs[run_id] = replace(run, awaits_room=awaits_room)
    if awaits_room or not methods:
        return
    # The ids follow from the run, so two tabs that both add its result add the same two methods.
    untrained, trained = (OWN_PREFIX + digest([run_id, key])[:32] for key in ("untrained", str(live.history.step)))
    if run.untrained_id in workspace.own_methods:
        untrained = run.untrained_id
    earlier = workspace.own_methods.get(run.trained_id or "") if run.trained_id != trained else None
    added = {
        method_id: own_method(methods[role], _name(run, role, workspace.language))
        for role, method_id in (("untrained", untrained), ("trained", trained))
        if method_id not in workspace.own_methods
    }
    with visitor.undoable(Message("train.replaced", name=earlier.name)) if earlier else nullcontext():
        if earlier:  # the result of an earlier stop, whose column the new one takes
            workspace.methods = [trained if other == run.trained_id else other for other in workspace.methods]
            visitor.remove_method(run.trained_id or "")
        for method_id, method in added.items():
            visitor.choose_method(visitor.add_method(method, method_id))
        if trained not in workspace.methods:  # the last free column goes to the trained method, not the untrained
            workspace.methods = [trained if other == untrained else other for other in workspace.methods]
        workspace.train.runs[run_id] = replace(run, untrained_id=untrained, trained_id=trained)


def outcome(workspace: Workspace, run: TrainingRun, card: Card) -> Message | SentembError:
    """Say where the methods of a run with this card are, or why it has none."""
    if not card.kept_step:
        return why_no_method(card)
    if trained := workspace.own_methods.get(run.trained_id or ""):
        key = "train.kept" if run.trained_id in workspace.methods else "train.kept_no_room"
        return Message(key, name=trained.name)
    return lack_of_room(workspace, run) or Message("train.not_kept")


def problem_of(run: TrainingRun | TuningRun) -> Message | SentembError | None:
    """Say why the run is not going, unless it was stopped by a click or reached its end."""
    if run.status in ("running", "stopped"):
        return None
    if run.status == "out-of-time":
        return Message("train.turn_over", seconds=SHARED_TIME_LIMIT)
    if run.status == "interrupted":
        return Message("train.interrupted", step=run.history.step)
    return user_error(f"training_{run.status}", step=run.history.step, reason=run.reason)


def _name(run: TrainingRun, role: str, language: str) -> str:
    title = partial(Message, f"train.name.{role}", number=run.number)
    room = LONGEST_NAME - len(title(parts="").render(language))
    return title(parts=run.choice.name.render(language)[:room]).render(language)
