"""Checks a stranger's work beyond what the workspace's types can say. Nothing is loaded, fetched or looked for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pydantic import ValidationError

from sentemb_core.catalogue.design_checks import checked_design
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.layers.part import require
from sentemb_core.messages import LANGUAGES
from sentemb_core.models.concatenation import MAX_MEMBERS
from sentemb_core.text.lines import MAX_CHARACTERS, MAX_SENTENCES, read_lines
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import PAGES, Workspace
from sentemb_core.workspace.documents import from_document
from sentemb_core.workspace.own_entries import outside_entry
from sentemb_core.workspace.parts.build import BuildPart
from sentemb_core.workspace.parts.methods import MOST_BUILT, OWN_PREFIX, BuildPlan, OwnMethod
from sentemb_core.workspace.snapshots.shared_work import SharedWork, SourceName, damaged_error

_MOST_SETS = 2000  # of sentences; their menu is drawn on every run of a page
_MOST_LINES = 20 * MAX_SENTENCES  # blank lines included
_LONGEST_ID = 1000
_MOST_FAULTS = 1000  # listing more than these would take much memory


def checked(shared: SharedWork, source: SourceName) -> SharedWork:
    """The work with each setting of its control's type. Raises `SentembError` if the app could not have made it."""
    with refusing(source):
        workspace = from_document(shared.document)
        _check_choices(workspace, source)
        waiting = workspace.waiting
        workspace.own_methods = {key: _checked_method(own) for key, own in workspace.own_methods.items()}
        waiting.methods = {
            key: replace(held, own=held.own and _checked_method(held.own)) for key, held in waiting.methods.items()
        }
        workspace.build, waiting.build = (
            _checked_draft(workspace.build),
            waiting.build and _checked_draft(waiting.build),
        )
        if shared.scope == "page":
            _check_page(workspace, source)
        listed = [*workspace.data.sets.values(), *(run.data_set for run in workspace.train.runs.values())]
        listed += [run.data_set for run in workspace.train.tuning.runs.values()]
        for data_set in {(each.rows, each.kind): each for each in listed if each}.values():
            require(data_sets.collection_of(data_set).kind == data_set.kind, "kind")
        return SharedWork.of(shared.scope, workspace, filter(shared.holds, vars(workspace)))


@contextmanager
def refusing(source: SourceName) -> Iterator[None]:
    """Turn a value that is not allowed into an error for the user."""
    try:
        yield
    except SentembError:
        raise
    except ValidationError as error:
        raise damaged_error(source, first_fault(error)) from None  # pydantic's error would keep the input in memory
    except ValueError as error:
        raise damaged_error(source, first_line(error)) from error


def first_fault(error: ValidationError) -> str:
    """Where the first invalid value is, as a path of keys."""
    if error.error_count() > _MOST_FAULTS:
        return "JSON"
    place = error.errors(include_url=False, include_input=False)[0]["loc"]
    return ".".join(str(key)[:40] for key in place[:6]) or "JSON"


def is_buildable(build: BuildPart) -> bool:
    """Whether the draft would pass these checks. It can be in a state that does not."""
    with suppress(ValueError):
        return bool(_checked_draft(build))
    return False


def _check_choices(workspace: Workspace, source: SourceName) -> None:
    allowed = {"page": PAGES, "language": LANGUAGES}
    for name, options in allowed.items():
        require(getattr(workspace, name) in options, name)
    require(len(workspace.methods) <= MAX_METHODS, "methods")
    require(len(workspace.compare.sets) <= _MOST_SETS, "sets")
    workspace.methods = list(dict.fromkeys(workspace.methods))
    named = [key for key, held in workspace.waiting.methods.items() if held.own is None]
    for key in (*(key for key in workspace.methods if key not in workspace.own_methods), *named):
        if key not in BY_ID and not (len(key) <= _LONGEST_ID and (key.startswith(HUB_PREFIX) or outside_entry(key))):
            raise user_error("work_unknown_method", source=source, name=key[:60])
    require(all(key.startswith(OWN_PREFIX) for key in workspace.waiting.methods.keys() - named), "waiting")


def _check_page(workspace: Workspace, source: SourceName) -> None:
    """One page's work is added to the user's own, so it may hold only as much as a page shows."""
    require(len(workspace.own_methods) <= MOST_BUILT and not workspace.waiting.methods, "own_methods")
    require(len(workspace.compare.sets) <= 1 and len(workspace.learn.progress) <= 1, "sets")
    require(len(workspace.train.runs) <= 1 and not (workspace.train.running or workspace.waiting.build), "runs")
    require(not workspace.train.tuning.runs, "runs")
    sets = workspace.data.sets.values()
    require(len(sets) <= 1 and not any(each.original or each.documents for each in sets), "data")
    for text in (workspace.compare.text, *(progress.compare.text for progress in workspace.learn.progress.values())):
        try:
            require(max(map(text.count, "\r\n")) <= _MOST_LINES, "text")
            read_lines(text)
        except (SentembError, ValueError) as error:
            raise user_error("work_text", source=source, sentences=MAX_SENTENCES, characters=MAX_CHARACTERS) from error


def _checked_method(own: OwnMethod) -> OwnMethod:
    """A method that has its file does not need its plan, so only the plan is lost if that fails the checks."""
    require(bool(own.file or own.plan), "file")
    require(not any(member.members for member in own.recipe.members), "members")
    own = replace(own, start=own.start if own.start in BY_ID else None)
    try:
        return replace(own, plan=own.plan and _checked_plan(own.plan, MAX_MEMBERS - 1))
    except ValueError:
        if own.file is None:
            raise
        return replace(own, plan=None)


def _checked_plan(plan: BuildPlan, most_beside: int) -> BuildPlan:
    require(len(plan.beside) <= most_beside and not plan.design.beside, "beside")
    require(all(member in BY_ID for member in plan.beside if isinstance(member, str)), "beside")
    members = (member if isinstance(member, str) else _checked_plan(member, 0) for member in plan.beside)
    return BuildPlan(checked_design(plan.design), plan.fitted_on, tuple(members))


def _checked_draft(build: BuildPart) -> BuildPart:
    beside = build.design.beside
    require(len(beside) <= len(BY_ID) and all(key in BY_ID or key.startswith(OWN_PREFIX) for key in beside), "beside")
    return replace(build, design=checked_design(build.design))
