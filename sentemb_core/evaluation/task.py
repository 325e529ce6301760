"""The task that a collection sets: the rows to score, their right answers, and the cross-validation folds.

Nothing here depends on a method, so all methods are scored on the same rows, folds and resamples.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from sentemb_core.errors import SentembError, user_error
from sentemb_core.evaluation.metrics import METRICS, Integers, RowValues
from sentemb_core.evaluation.ranking import copies_of_queries
from sentemb_core.evaluation.search_metrics import Relevance
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.search_data import SearchData
from sentemb_core.messages import Message, first_few
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.normalise import normalise

SEED = 0
FOLDS = 5
SAMPLE = 10_000  # the number of rows that classifiers are trained and scored on
MOST_CLASSES = 200
_FEWEST_SAMPLED = 10  # rows of each class, however small its share is
_MOST_LISTED = 5  # row numbers or class names in a note
_NOT_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]+")


@dataclass(frozen=True, eq=False)
class EvaluationTask:
    """The rows of a collection that methods are scored on. Each array has one item for each of those rows.

    A search task has one row for each query, in the order of `search.queries`.
    """

    collection: Collection
    rows: Integers  # the row's index in the collection
    truth: RowValues  # the right answer: a rating, or an index into `classes`; for a query, its number of answers
    groups: Integers  # numbered from 0; duplicate rows have the same number
    classes: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()  # for the user, about rows that were left out or are repeated

    @property
    def kind(self) -> DataKind:
        return self.collection.kind

    @property
    def search(self) -> SearchData:
        """The queries and documents of a task whose kind is "retrieval"."""
        assert self.collection.search
        return self.collection.search

    @cached_property
    def answer_key(self) -> RowValues | Relevance:
        """What a metric compares a method's answers with."""
        return Relevance.of(self.search) if self.kind == "retrieval" else self.truth

    @property
    def metrics(self) -> tuple[str, ...]:
        """The keys of the metrics that apply. The first ranks the methods unless the user chooses another."""
        return tuple(key for key, metric in METRICS.items() if self.kind in metric.kinds)

    @property
    def distinct_rows(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def sides(self) -> list[list[str]]:
        """A list of the rows' sentences and, if the rows are pairs, another list of their second sentences."""
        sides = (self.collection.texts, self.collection.partners)
        return [[side[row] for row in self.rows.tolist()] for side in sides if side]

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """What is encoded before scoring: the distinct sentences of the rows, or a search's documents."""
        if self.kind == "retrieval":
            return self.search.documents
        return tuple(dict.fromkeys(sentence for side in self.sides for sentence in side))

    @property
    def is_sampled(self) -> bool:
        return any(note.key == "evaluate.sampled" for note in self.notes)

    @cached_property
    def fold_of_row(self) -> Integers:
        """Each row's fold, from 0. Duplicates share a fold, and each class is spread evenly."""
        shuffled = np.random.default_rng(SEED).permutation(self.distinct_rows)
        order = np.lexsort((shuffled, _group_classes(self.truth, self.groups)))
        return (np.argsort(order) % FOLDS)[self.groups]

    def folds(self) -> list[tuple[Integers, Integers]]:
        """Return each fold's training and test rows."""
        fold = self.fold_of_row
        return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in np.unique(fold)]

    def baseline(self, metric: str) -> float:
        """Return what guessing scores on this task, multiplied by 100."""
        return float(METRICS[metric].baseline(self.answer_key))


def prepare(collection: Collection, progress: Progress, sample: int = SAMPLE) -> EvaluationTask:
    """Make a collection's task, or raise an error that says why it has none. `sample` limits the labelled rows."""
    if collection.open_question:
        raise SentembError(collection.open_question)
    if collection.kind in ("sentences", "pairs"):
        raise user_error("nothing_to_score") if collection.partners is None else user_error("unscored_pairs")
    if collection.search:
        return _search_task(collection, collection.search, progress)
    if collection.kind in ("labelled", "labelled-pairs"):
        return _labelled(collection, progress, sample)
    scores, rows = np.array(collection.scores, float), np.arange(len(collection.texts))
    is_rated = collection.kind == "rated-pairs"
    if np.ptp(scores) == 0:
        raise user_error("constant_scores") if is_rated else user_error("one_answer", score=scores[0])
    groups = _duplicate_groups(collection, rows, progress)
    if is_rated:
        return EvaluationTask(collection, rows, scores, groups, (), _duplicate_notes(None, groups))
    truth = scores.astype(np.intp)
    if np.bincount(_group_classes(truth, groups), minlength=2).min() < 2:
        raise user_error("too_few_answers")
    return EvaluationTask(collection, rows, truth, groups, ("0", "1"), _duplicate_notes(truth, groups))


def _search_task(collection: Collection, search: SearchData, progress: Progress) -> EvaluationTask:
    """Take each query's first row. Queries that repeat one another, with the same answer, are resampled together."""
    _, rows, answers = np.unique([each.query for each in search.judgements], return_index=True, return_counts=True)
    if answers.min() == len(search.documents):
        raise user_error("nothing_to_rank", count=len(search.documents))
    counts = {"search.copies": len(copies_of_queries(search)), "search.twins": _count_twinned(search)}
    notes = tuple(Message(key, count=count) for key, count in counts.items() if count)
    return EvaluationTask(collection, rows, answers, _duplicate_groups(collection, rows, progress), (), notes)


def _count_twinned(search: SearchData) -> int:
    """Count the queries whose answer is also among the documents under another id, where it counts as wrong."""
    right = Counter((query, search.documents[document]) for query, document, _ in search.judgements)
    copies = Counter(search.documents)
    return len({query for (query, text), count in right.items() if copies[text] > count})


def _labelled(collection: Collection, progress: Progress, sample: int) -> EvaluationTask:
    """Sample the labelled rows, and leave out any class that lacks two distinct rows, to train on and to test on."""
    labels = collection.labels or ()
    counts, notes = Counter(labels), []
    if unlabelled := counts.pop("", 0):
        lines = [str(line) for line, label in zip(collection.lines, labels, strict=True) if not label]
        notes.append(Message("evaluate.unlabelled", count=unlabelled, lines=_listed(lines)))
    if len(counts) == 1:
        raise user_error("single_class", label=next(iter(counts))[:60])
    names = sorted(name for name, count in counts.most_common(MOST_CLASSES) if count > 1)
    numbers = {name: number for number, name in enumerate(names)}
    row_classes = np.array([numbers.get(label, -1) for label in labels], np.intp)
    rows = _stratified_sample(row_classes, sample)
    groups = _duplicate_groups(collection, rows, progress)
    is_scored = np.bincount(_group_classes(row_classes[rows], groups), minlength=len(names)) > 1
    if is_scored.sum() < 2:
        raise user_error("too_few_classes")
    classes = tuple(name for name, scored in zip(names, is_scored, strict=True) if scored)
    usable = is_scored[row_classes[rows]]
    rows, groups = rows[usable], np.unique(groups[usable], return_inverse=True)[1]
    truth = (np.cumsum(is_scored) - 1)[row_classes[rows]]
    if rare := sorted(counts.keys() - set(classes)):
        left_out = sum(counts[name] for name in rare)
        key = "evaluate.many_classes" if len(names) == MOST_CLASSES else "evaluate.rare_classes"
        notes.append(Message(key, classes=len(rare), rows=left_out, names=_listed(rare), limit=MOST_CLASSES))
    if len(rows) < (total := sum(counts[name] for name in classes)):
        notes.append(Message("evaluate.sampled", count=len(rows), total=total))
    return EvaluationTask(collection, rows, truth, groups, classes, (*notes, *_duplicate_notes(truth, groups)))


def _stratified_sample(classes: Integers, size: int) -> Integers:
    """Draw about `size` rows in proportion to their classes, in the file's order. Class -1 is never drawn."""
    share, random = size / max(1, int((classes >= 0).sum())), np.random.default_rng(SEED)
    members = (np.flatnonzero(classes == each) for each in range(classes.max() + 1))
    chosen = [random.permutation(rows)[: max(_FEWEST_SAMPLED, round(share * len(rows)))] for rows in members]
    return np.sort(np.concatenate([np.zeros(0, np.intp), *chosen]))


def bare_text(text: str) -> str:
    """Return a form that is the same for texts that differ only in case, width, script, spaces or punctuation."""
    return _NOT_A_WORD.sub("", normalise(text).text) or text


def _duplicate_groups(collection: Collection, rows: Integers, progress: Progress) -> Integers:
    """Give one number to rows that differ only in case, width, script, spaces, punctuation or the order of a pair."""
    sides = [side for side in (collection.texts, collection.partners) if side]
    numbers: dict[Hashable, int] = {}
    groups = np.zeros(len(rows), np.intp)
    progress.report(0, len(rows), Message("evaluate.grouping"))
    for index, row in enumerate(rows.tolist()):
        key = frozenset(bare_text(side[row]) for side in sides)
        groups[index] = numbers.setdefault(key, len(numbers))
        if index % 1024 == 0:
            progress.report(index, len(rows))
    return groups


def _group_classes(truth: RowValues, groups: Integers) -> Integers:
    """Return each group's class. Where duplicates have different labels, the first row decides."""
    return truth[np.unique(groups, return_index=True)[1]].astype(np.intp)


def _duplicate_notes(truth: Integers | None, groups: Integers) -> tuple[Message, ...]:
    distinct, notes = int(groups.max()) + 1, []
    if repeats := len(groups) - distinct:
        notes.append(Message("evaluate.repeats", count=repeats))
    if truth is not None and (clashes := int((_group_classes(truth, groups)[groups] != truth).sum())):
        notes.append(Message("evaluate.clashes", count=clashes))
    return tuple(notes)


def _listed(names: Sequence[str]) -> str:
    return first_few(names, _MOST_LISTED, length=30)
