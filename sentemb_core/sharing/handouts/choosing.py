"""Which handout a workspace's open page gives."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial

from sentemb_core.errors import user_error
from sentemb_core.files.tables.collection import Collection
from sentemb_core.lessons.library import OVERVIEW, library
from sentemb_core.lessons.open_lesson import open_lesson
from sentemb_core.messages import Message
from sentemb_core.sharing.handouts.base import Handout
from sentemb_core.sharing.handouts.build import BuildHandout
from sentemb_core.sharing.handouts.corpus import CorpusHandout
from sentemb_core.sharing.handouts.evaluate import EvaluateHandout
from sentemb_core.sharing.handouts.learn import LessonHandout, OverviewHandout
from sentemb_core.sharing.handouts.sentences import CompareHandout, ExplainedSearchHandout, ExplainHandout
from sentemb_core.sharing.handouts.train import TrainHandout, TuningHandout
from sentemb_core.text.lines import read_lines
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.explained_search import open_search
from sentemb_core.workspace.visitor import Visitor


def handout_of(visitor: Visitor, loaded: Callable[[], Collection | None] | None = None) -> Handout:
    """Raises `SentembError` if the page shows nothing. `loaded` gives the data of Corpus and Evaluate from memory."""
    workspace, entries = visitor.workspace, visitor.entries()
    page, shown = workspace.page, workspace.compare.on_screen()
    if page == "learn":
        return _of_learn(workspace)
    if page == "train" and workspace.train.shows_tuning:
        return TuningHandout.of(workspace)
    if page in ("build", "train"):
        return (BuildHandout if page == "build" else TrainHandout)(deepcopy(workspace))
    if not entries:
        raise user_error("handout_no_methods")
    in_use = loaded or partial(data_sets.collection_in_use, workspace.data)
    if page in ("corpus", "evaluate"):
        if not (collection := in_use()):
            raise user_error("handout_no_data", page=Message(f"page.{page}"))
        picks = data_sets.picks(workspace.data)
        if page == "corpus":
            return CorpusHandout(collection, entries, replace(workspace.corpus), picks)
        return EvaluateHandout(collection, entries, replace(workspace.evaluate), picks.confusion)
    if not shown.sentences:
        read_lines(shown.text)  # it raises if the text is past the limits
        raise user_error("handout_no_sentences")
    if page != "explain":
        return CompareHandout(entries, shown)
    choices = workspace.explain.on_screen(shown)
    if choices.question == "pair" and (search := open_search(workspace, in_use)):
        return ExplainedSearchHandout(entries, search)
    if choices.question == "inside":  # the page shows one method
        entries = [next((entry for entry in entries if entry.id == choices.inspected), entries[0])]
    return ExplainHandout(entries, shown, choices)


def _of_learn(workspace: Workspace) -> Handout:
    learn, lessons = workspace.learn.on_screen(workspace.language), library().lessons
    if learn.lesson == OVERVIEW:
        return OverviewHandout(learn.overview_order)
    if (name := learn.lesson or next(iter(lessons))) not in lessons:
        raise user_error("report_lesson", name=name[:80])
    return LessonHandout(open_lesson(lessons[name], learn, workspace.language))
