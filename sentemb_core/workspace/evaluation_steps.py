"""The slow steps of an evaluation. The page runs each as a job, and its handout finds the result by the same key."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.python_code import MethodSource
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.retrieval.breakdowns import QueryGroup, break_down
from sentemb_core.evaluation.scoring import MethodScores, score, score_hybrid
from sentemb_core.evaluation.shrinking.forms import FormScores, score_forms
from sentemb_core.evaluation.speed import sentences_a_second, timing_conditions
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.tables import rankings_of
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.evaluation.trained_rows import find_trained_rows
from sentemb_core.messages import Message
from sentemb_core.models.fusion import hybrid_id
from sentemb_core.models.identity import identity_of
from sentemb_core.models.notices import check_all
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.prompts import NO_EDITS
from sentemb_core.workspace.own_entries import OwnEntry

Result = TypeVar("Result")

SPEED = "speed"  # the kind of each timing's job
HYBRID = "hybrid-"  # begins the kind of each hybrid's job
# Above these sizes, a step waits in the queue for large jobs. A search's size is its queries times its documents.
_LARGE_PAIRS, _LARGE_LABELLED, _LARGE_SEARCH = 20_000, 1500, 5_000_000
_MANY_QUERIES, _MANY_QUERIES_FOR_A_MODEL = 3000, 200
_LARGE_TO_SHRINK = 1000  # rows


@dataclass(frozen=True, eq=False)
class EvaluationStep(Generic[Result]):
    key: tuple[str, str]  # the kind of work, and the id of its method or ""
    inputs: Hashable  # a job with other inputs is out of date
    run: Callable[[Progress], Result]
    is_large: bool
    saved_as: Sequence[object] | None = None  # all that decides the result, if it is kept on disk


class QueryCheck(NamedTuple):
    """How well a method reads a search's queries."""

    warnings: list[Message]  # each names the method
    unread_share: float


def with_edited_prompts(
    task: EvaluationTask, entries: Sequence[Entry], ready: Mapping[str, EncodedSentences]
) -> dict[str, EncodedSentences]:
    """A search's documents are encoded without regard to the query prompt. Give their methods the visitor's edits."""
    edited = (entry for entry in entries if entry.id in ready and entry.prompts != NO_EDITS)
    return dict(ready) | {
        entry.id: replace(ready[entry.id], method=ready[entry.id].method.with_prompts(*entry.prompts))
        for entry in (edited if task.kind == "retrieval" else ())
    }


def scoring_step(task: EvaluationTask, entry: Entry, encoded: EncodedSentences) -> EvaluationStep[MethodScores]:
    decided_by = _scores_decided_by(task, encoded)
    is_large = is_large_task(task, has_vectors=encoded.vectors is not None)
    if task.kind == "retrieval":  # scoring a search also encodes its queries
        has_model = any(recipe.model for recipe in entry.recipe.each)
        is_large |= len(task.rows) > (_MANY_QUERIES_FOR_A_MODEL if has_model else _MANY_QUERIES)
    return EvaluationStep(("score", entry.id), decided_by, partial(score, task, encoded), is_large, decided_by)


def shrinking_step(task: EvaluationTask, method_id: str, encoded: EncodedSentences) -> EvaluationStep[FormScores]:
    """It scores eight forms of the vectors, so less data is large for it than for scoring them once."""
    decided_by, run = _scores_decided_by(task, encoded), partial(score_forms, task, encoded)
    is_large = is_large_task(task) or len(task.rows) > _LARGE_TO_SHRINK
    return EvaluationStep(("shrink", method_id), decided_by, run, is_large, decided_by)


def _scores_decided_by(task: EvaluationTask, encoded: EncodedSentences) -> tuple[str | None, ...]:
    return identity_of(encoded.method), identity_of(encoded.method.for_queries()), task.collection.key


def timing_step(
    task: EvaluationTask, method_id: str, encoded: EncodedSentences, sentences_digest: str
) -> EvaluationStep[float]:
    """A speed holds for the collection's sentences, whichever labels they have. A search times only its documents."""
    method = encoded.method
    timed = identity_of(method), task.collection.key if task.kind == "retrieval" else sentences_digest
    run = partial(sentences_a_second, method, encoded.sentences)
    return EvaluationStep((SPEED, method_id), timed, run, False, [*timed, timing_conditions(method)])


def query_check_step(task: EvaluationTask, entry: Entry, encoded: EncodedSentences) -> EvaluationStep[QueryCheck]:
    """The head of a method's column speaks only of a search's documents, so its queries are checked apart."""
    reader = encoded.method.for_queries()

    def run(_: Progress) -> QueryCheck:
        checked = check_all(reader, task.search.queries)
        among = (Message("search.among_queries", warning=warning) for warning in checked.warnings())
        warnings = [Message("evaluate.about_method", method=entry.text("name"), note=note) for note in among]
        return QueryCheck(warnings, checked.unread_share)

    return EvaluationStep(("check-queries", entry.id), (identity_of(reader), task.collection.key), run, False)


def about_documents(warnings: Sequence[Message]) -> list[Message]:
    """A warning speaks of numbered sentences. In a search, it must say that these are the documents."""
    return [Message("search.among_documents", warning=warning) for warning in warnings]


def hybrid_step(
    task: EvaluationTask, members: Sequence[Entrant], scored_by: Mapping[str, EvaluationStep[MethodScores]]
) -> EvaluationStep[MethodScores]:
    """`scored_by` has the scoring step of each member, by its id."""
    key = HYBRID + digest([member.id for member in members])[:12], ""
    decided_by = tuple(part for member in members for part in scored_by[member.id].saved_as or [None])
    run = partial(score_hybrid, task, [member.result for member in members])
    return EvaluationStep(key, decided_by, run, is_large_task(task), decided_by)


def method_entrant(
    task: EvaluationTask,
    entry: Entry,
    encoded: EncodedSentences,
    result: MethodScores,
    speed: float | None,
    queries: QueryCheck | None,
    language: str,
) -> Entrant:
    unread = max(encoded.unread_share, queries.unread_share if queries else 0)
    name, trained_rows = entry.text("name").render(language), find_trained_rows(task, encoded.method.trained_on)
    return Entrant(entry.id, name, result, speed, unread, len(encoded.cut_rows), trained_rows, (_source(task, entry),))


def _source(task: EvaluationTask, entry: Entry) -> MethodSource:
    prompts = entry.prompts if task.kind == "retrieval" else NO_EDITS
    name = entry.file_name if isinstance(entry, OwnEntry) else entry.id
    return MethodSource(name, entry.recipe, entry.needs_fit, prompts, is_download=isinstance(entry, OwnEntry))


def hybrid_entrant(members: Sequence[Entrant], result: MethodScores, language: str) -> Entrant:
    first, second = members
    name = Message("search.hybrid", first=first.name, second=second.name).render(language)
    return Entrant.of_hybrid(hybrid_id(first.id, second.id), name, result, members)


def breakdown_step(board: Leaderboard, grouping: str) -> EvaluationStep[list[QueryGroup]]:
    rankings = rankings_of(board.ranked)
    run = partial(break_down, board.task, grouping, board.metric, rankings)
    inputs = board.metric, *rankings.items()
    return EvaluationStep(
        (f"breakdown-{digest([grouping])[:12]}", ""), inputs, run, len(board.task.rows) > _MANY_QUERIES
    )


def is_large_task(task: EvaluationTask, has_vectors: bool = True) -> bool:
    """A method without vectors compares every word of two texts, so much less data is large for it."""
    if task.kind == "retrieval":
        return len(task.rows) * len(task.search.documents) > _LARGE_SEARCH // (1 if has_vectors else 500)
    return len(task.rows) > (_LARGE_PAIRS if task.collection.scores else _LARGE_LABELLED) // (1 if has_vectors else 10)
