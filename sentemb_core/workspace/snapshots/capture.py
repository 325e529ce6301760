"""Takes from a workspace what one page shows, or everything, with a note for whatever has to be left out."""

import re
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from pydantic import ValidationError

from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.method_ids import API_PREFIX
from sentemb_core.text.lines import read_lines
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.explained_search import requested_search
from sentemb_core.workspace.own_entries import MissingEntry, entry_of
from sentemb_core.workspace.parts.build import BuildPart
from sentemb_core.workspace.parts.data_sets import TUNING
from sentemb_core.workspace.parts.methods import OWN_PREFIX, BuildPlan, OwnMethod
from sentemb_core.workspace.parts.picks import Picks
from sentemb_core.workspace.parts.train import TrainPart
from sentemb_core.workspace.parts.tuning import TuningChoice, TuningPart
from sentemb_core.workspace.parts.waiting import WaitingPart
from sentemb_core.workspace.snapshots.checks import first_fault, is_buildable
from sentemb_core.workspace.snapshots.required_models import folders_of
from sentemb_core.workspace.snapshots.shared_work import Scope, SharedWork
from sentemb_core.workspace.snapshots.waiting import held_back
from sentemb_core.workspace.training import setup, tuning

_METHODS = ("methods", "own_methods")
# The fields of a workspace that each page shows. A field that is not listed travels only in a whole workspace.
PAGE_PARTS = {
    "compare": (*_METHODS, "compare"),
    "explain": (*_METHODS, "compare", "explain"),
    "build": (*_METHODS, "compare", "build"),
    "corpus": (*_METHODS, "prompts", "data", "corpus"),
    "evaluate": (*_METHODS, "prompts", "data", "evaluate"),
    "train": ("data", "train"),
    "learn": ("language", "learn"),  # each language has its own experiment
}
_NAMES_A_METHOD = re.compile(f"{HUB_PREFIX}|{OWN_PREFIX}|{API_PREFIX}")


class Captured(NamedTuple):
    shared: SharedWork
    left_out: list[Message]


def page_work(workspace: Workspace, for_link: bool = False, with_folders: bool = False) -> Captured:
    """What the workspace's open page shows. A link has no room for weights, and a model's folder goes only if asked."""
    shown, parts = deepcopy(workspace), PAGE_PARTS[workspace.page]
    left_out = _keep_methods(shown, for_link, with_folders) if "methods" in parts else []
    if shown.page == "explain" and requested_search(shown):
        left_out.append(Message("searched.left_out"))
    if "compare" in parts:
        _keep_sentences(shown)
    shown.build = shown.build.for_sharing()
    if "build" in parts and (reason := _why_no_draft(shown, for_link, with_folders)):
        left_out, parts = [*left_out, reason], tuple(part for part in parts if part != "build")
        shown.own_methods = {key: own for key, own in shown.own_methods.items() if key in shown.methods}
    if shown.page == "train":
        is_tuning = shown.train.shows_tuning
        left_out = _keep_tuning(shown, for_link, with_folders) if is_tuning else _keep_training(shown, for_link)
        parts = (*parts, *_METHODS) if shown.methods else parts
    else:
        shown.data = data_sets.for_sharing(shown.data)
    shown.learn = shown.learn.on_screen(shown.language)
    if shown.corpus.view != "search":
        shown.corpus.query = ""
    _forget_other_methods(shown)
    return Captured(_shared("page", shown, ("page", *parts)), left_out)


def whole_work(workspace: Workspace) -> Captured:
    """Everything, also what no page shows at the moment."""
    if is_buildable(workspace.build):
        return Captured(_shared("workspace", workspace), [])
    return Captured(_shared("workspace", replace(workspace, build=BuildPart())), [Message("left.draft")])


def _shared(scope: Scope, workspace: Workspace, parts: tuple[str, ...] | None = None) -> SharedWork:
    try:
        return SharedWork.of(scope, workspace, parts)
    except ValidationError as error:
        raise user_error("cannot_share", reason=first_fault(error)) from error


def _keep_methods(shown: Workspace, for_link: bool, with_folders: bool) -> list[Message]:
    """Keep the chosen methods, and on Build those that the draft joins. Returns a note for each that cannot go."""
    left_out = [Message("left.waiting", name=held.name) for held in held_back(shown) if held.is_chosen]
    kept: dict[str, OwnMethod | None] = {}
    for method_id in dict.fromkeys([*shown.methods, *(shown.build.design.beside if shown.page == "build" else ())]):
        entry, own = entry_of(method_id, shown.own_methods), shown.own_methods.get(method_id)
        if isinstance(entry, MissingEntry):
            continue
        if not with_folders and folders_of(entry.recipe):
            left_out.append(Message("left.folder", name=entry.text("name")))
        elif own and for_link and own.plan is None:
            left_out.append(Message("left.large.weights", name=entry.text("name")))
        elif own and for_link:
            kept[method_id] = replace(own, file=None)
        else:  # the file has the fitted statistics, so the sentences behind them can stay at home
            kept[method_id] = replace(own, plan=None) if own and own.plan and own.plan.all_fitted_on else own
    shown.methods = [method_id for method_id in shown.methods if method_id in kept]
    shown.own_methods = {method_id: own for method_id, own in kept.items() if own}
    return left_out


def _keep_sentences(shown: Workspace) -> None:
    read_lines(shown.compare.text)  # it raises if the text is past the limits
    shown.compare = shown.compare.on_screen()
    shown.explain = shown.explain.on_screen(shown.compare)
    if shown.page != "compare":
        shown.compare.query = ""


def _why_no_draft(shown: Workspace, for_link: bool, with_folders: bool) -> Message | None:
    design = shown.build.design
    if not is_buildable(shown.build) or not {*design.beside} <= {*BY_ID, *shown.own_methods}:
        return Message("left.draft")
    if not with_folders and folders_of(BuildPlan(design)):
        return Message("left.folder", name=Message("build.draft"))
    if for_link and shown.build.word_vectors:
        return Message("left.large.vectors")
    return None


def _keep_training(shown: Workspace, for_link: bool) -> list[Message]:
    """Keep the set-up, and in a file also the run on screen with the two methods that it gave."""
    shown.train, shown.data = setup.for_sharing(shown)
    left_out = [Message("left.large.run")] if for_link and shown.train.runs else []
    if for_link:
        shown.train.runs = {}
    made = [key for run in shown.train.runs.values() for key in (run.untrained_id, run.trained_id) if key]
    shown.own_methods = {key: shown.own_methods[key] for key in made if key in shown.own_methods}
    shown.methods = list(shown.own_methods)
    return left_out


def _keep_tuning(shown: Workspace, for_link: bool, with_folders: bool) -> list[Message]:
    """Keep the set-up with its model, and in a file also the fine-tuned method, whose card has the run's scores."""
    choice, run = tuning.choice_in(shown), shown.train.tuning.runs.get(tuning.shown_tuning(shown) or "")
    shown.methods = [choice.method, *([run.trained_id] if run and run.trained_id else [])]
    shown.waiting = WaitingPart()
    left_out = _keep_methods(shown, for_link, with_folders)
    if choice.method not in shown.methods:
        choice = replace(choice, method=TuningChoice.method)
    shown.train = TrainPart(tuning=TuningPart(is_open=True, choice=choice))
    shown.data = data_sets.for_sharing(shown.data, TUNING)
    return left_out


def _forget_other_methods(shown: Workspace) -> None:
    """Drop the picks that name a method which is not sent, because its id may hold a folder's path or an address."""

    def is_private(text: str | None) -> bool:
        return bool(
            text
            and _NAMES_A_METHOD.search(text)
            and not any(sent in text for sent in shown.methods if sent not in BY_ID)
        )

    def public(picks: Picks) -> Picks:
        return {key: value for key, value in picks.items() if not is_private(key)}

    shown.prompts = {method_id: edits for method_id, edits in shown.prompts.items() if method_id in shown.methods}
    explain, corpus, evaluate = shown.explain, shown.corpus, shown.evaluate
    for part in (shown.compare, explain, shown.build):
        part.picks = public(part.picks)
    if is_private(explain.inspected):
        explain.inspected = None
    if is_private(corpus.colour):
        corpus.colour = None
    if is_private(evaluate.method):
        evaluate.method = ""
    if is_private(evaluate.compared_with):
        evaluate.compared_with = ""
    if any(map(is_private, evaluate.next_hybrid)):
        evaluate.next_hybrid = "", ""
    evaluate.hybrids = tuple(evaluate.hybrids_of(shown.methods))
    if evaluate.probe and is_private(evaluate.probe[0]):
        evaluate.probe = None
