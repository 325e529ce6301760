"""Scoring one method on one task: first its answer for every row, and then the metrics of those answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.errors import user_error
from sentemb_core.evaluation.bootstrap import Estimate, bootstrap
from sentemb_core.evaluation.classifiers import (
    Similarity,
    best_threshold,
    linear_probe,
    nearest,
    pair_features,
    unscaled_strength,
)
from sentemb_core.evaluation.metrics import METRICS, AnswerSource, Integers, Numbers, percentiles
from sentemb_core.evaluation.ranking import BatchScorer, Rankings, rank_documents
from sentemb_core.evaluation.task import SEED, EvaluationTask
from sentemb_core.layers.neighbours import NOBODY, unit_rows
from sentemb_core.layers.similarity import Floats, Vectors
from sentemb_core.messages import Message
from sentemb_core.models.fusion import fused_scores
from sentemb_core.models.method import Method
from sentemb_core.runtime.jobs import Progress

COSINE_DECIMALS = 6
_PAIRS_A_STEP = 2048
_PAIRS_A_STEP_WITHOUT_VECTORS = 32  # such a method compares each left sentence of a step with every right one


@dataclass(frozen=True, eq=False)
class Answers:
    """A method's answer for each of the task's rows. A row's class is predicted from the other folds alone."""

    source: AnswerSource
    values: Numbers  # the cosine, the probability that the linear probe gives its prediction, or an answer's rank
    severity: Numbers  # above 0 for an error, and the higher the worse
    predicted: Integers | None = None  # the class; rated pairs have none
    nearest_row: Integers | None = None  # the nearest training row of the predicted class, or `NOBODY` (-1)
    grades: Numbers | None = None  # of the first ten results of each query
    fold_thresholds: Numbers | None = None  # for yes/no pairs, the one that each fold was answered with
    strength: float | None = None  # for the linear probe, the C that gives it on unit vectors that are not rescaled


@dataclass(frozen=True, eq=False)
class MethodScores:
    """A method's result on a task. Both dictionaries have a key for each metric that the method can be scored by."""

    estimates: dict[str, Estimate]
    answers: dict[str, Answers]  # the answers that each metric was computed from
    threshold: float | None = None  # for yes/no pairs, the cosine threshold that is best on all the rows
    rankings: Rankings | None = None  # for a search


def score(task: EvaluationTask, encoded: EncodedSentences, progress: Progress) -> MethodScores:
    """Score a method by the task's metrics. `encoded` must hold all the task's sentences.

    For a search it must hold exactly those, in their order, as encoded by the method's `for_documents()`.
    """
    if task.kind == "retrieval":
        assert encoded.sentences == task.sentences
        queries, scorer = task.search.queries, encoded.method.document_scorer(encoded.sentences, encoded.vectors)
        return score_search(task, lambda batch: scorer(list(queries[batch])), progress)
    threshold = None
    if task.kind in ("labelled", "labelled-pairs"):
        given = _classify(task, encoded, progress)
    else:
        cosines = pair_cosines(encoded, task.sides, progress)
        check_cosines_differ(cosines, encoded.method)
        if task.kind == "rated-pairs":
            given = [Answers("cosine", cosines, abs(percentiles(cosines) - percentiles(task.truth)))]
        else:
            threshold = best_threshold(cosines, task.truth)
            given = [_yes_or_no(task, cosines, threshold)]
    return MethodScores(*_estimates(task, given, progress), threshold)


def score_search(task: EvaluationTask, scorer: BatchScorer, progress: Progress) -> MethodScores:
    """Score a search task, given a function that scores a run of its queries against all its documents."""
    found = rank_documents(task.search, scorer, progress)
    answers = Answers("search", found.answer_rank, found.answer_rank - 1, grades=found.grades)
    return MethodScores(*_estimates(task, [answers], progress), rankings=found)


def score_hybrid(task: EvaluationTask, members: Sequence[MethodScores], progress: Progress) -> MethodScores:
    """Score the reciprocal rank fusion of methods that have been scored on a search task. Nothing is encoded again."""
    rankings, size = [each.rankings.documents for each in members if each.rankings], len(task.search.documents)
    return score_search(task, lambda batch: fused_scores([rows[batch] for rows in rankings], size), progress)


def _estimates(
    task: EvaluationTask, given: Sequence[Answers], progress: Progress
) -> tuple[dict[str, Estimate], dict[str, Answers]]:
    """Compute each of the task's metrics that these answers allow. Also return the answers that each one used."""
    answers = {key: each for key in task.metrics for each in given if each.source == METRICS[key].source}
    scores = {key: METRICS[key].function(getattr(answers[key], METRICS[key].reads), task.answer_key) for key in answers}
    return bootstrap(scores, task.groups, progress), answers


def pair_cosines(encoded: EncodedSentences, sides: list[list[str]], progress: Progress) -> Numbers:
    """Return each pair's cosine. It is rounded, so that equal cosines tie instead of being ranked by rounding noise."""
    count, blocks = len(sides[0]), []
    step = _PAIRS_A_STEP_WITHOUT_VECTORS if encoded.vectors is None else _PAIRS_A_STEP
    progress.report(0, count, Message("evaluate.comparing"))
    for start in range(0, count, step):
        left, right = (side[start : start + step] for side in sides)
        if encoded.vectors is None:
            blocks.append(encoded.method.similarity(left, right).diagonal().astype(float))
        else:
            u, v = _unit_vectors(encoded, left), _unit_vectors(encoded, right)
            products = u * v if isinstance(u, np.ndarray) else u.multiply(v)
            blocks.append(np.asarray(products.astype(float).sum(1)).ravel())
        progress.report(start + len(left), count)
    return np.concatenate(blocks).round(COSINE_DECIMALS)


def check_cosines_differ(cosines: Numbers, method: Method) -> None:
    """Raise an error if the method gives every pair the same cosine, since the pairs then have no order to score."""
    if np.ptp(cosines) <= 2e-6:
        raise user_error("constant_cosines", method=method.id)


def _yes_or_no(task: EvaluationTask, cosines: Numbers, threshold: float) -> Answers:
    """Answer each fold with the other folds' threshold. An error is worse the further it lies beyond `threshold`."""
    thresholds = np.array([best_threshold(cosines[train], task.truth[train]) for train, _ in task.folds()])
    predicted = (cosines >= thresholds[task.fold_of_row]).astype(np.intp)
    beyond = np.where(task.truth, threshold - cosines, cosines - threshold)  # from -2 to 2
    return Answers(
        "cosine", cosines, np.where(predicted != task.truth, 3 + beyond, 0), predicted, fold_thresholds=thresholds
    )


def _classify(task: EvaluationTask, encoded: EncodedSentences, progress: Progress) -> list[Answers]:
    """Cross-validate the linear probe, which needs vectors, and the nearest neighbour, which needs single sentences."""
    truth, sides, folds = task.truth.astype(np.intp), task.sides, task.folds()
    features = None
    if encoded.vectors is not None:
        vectors = [_unit_vectors(encoded, side) for side in sides]
        if not any(abs(side).sum() for side in vectors):
            raise user_error("all_vectors_zero", method=encoded.method.id)
        features = vectors[0] if len(sides) == 1 else pair_features(*vectors)
    elif len(sides) == 2:
        raise user_error("pairs_need_vectors", method=encoded.method.id)
    similarity = _similarity(encoded, sides[0], features, progress) if len(sides) == 1 else None
    by_probe, by_neighbour = np.zeros((2, len(truth)), np.intp)  # the class that each predicts for each row
    probabilities, cosines = np.zeros((2, len(truth)))
    neighbours, in_probes_class = np.full((2, len(truth)), NOBODY)
    progress.report(0, len(folds), Message("evaluate.folding"))
    for done, (train, test) in enumerate(folds, 1):
        if features is not None:
            by_probe[test], probabilities[test] = linear_probe(features[train], truth[train], features[test])
        if similarity:
            train = np.random.default_rng(SEED).permutation(train)  # or ties would go to the file's first class
            neighbours[test], cosines[test] = nearest(similarity, train, test)
            commonest = np.bincount(truth[train]).argmax()
            by_neighbour[test] = np.where(neighbours[test] == NOBODY, commonest, truth[neighbours[test]])
        if similarity and features is not None:  # a second search is needed only where the two classifiers disagree
            in_probes_class[test], disputed = neighbours[test], test[by_probe[test] != by_neighbour[test]]
            for label in np.unique(by_probe[disputed]):
                rows = disputed[by_probe[disputed] == label]
                in_probes_class[rows] = nearest(similarity, train[truth[train] == label], rows)[0]
        progress.report(done, len(folds))
    answers = []
    if features is not None:
        severity = np.where(by_probe != truth, probabilities, 0)
        nearest_rows, strength = in_probes_class if similarity else None, unscaled_strength(features)
        answers.append(Answers("linear", probabilities, severity, by_probe, nearest_rows, strength=strength))
    if similarity:
        severity = np.where(by_neighbour != truth, 2 + cosines, 0)  # above 0 even for a negative cosine
        answers.append(Answers("neighbour", cosines, severity, by_neighbour, neighbours))
    return answers


def _similarity(encoded: EncodedSentences, texts: list[str], units: Vectors | None, progress: Progress) -> Similarity:
    def between(rows: Integers, others: Integers) -> Floats:
        progress.report(progress.done, progress.total)  # reporting lets a cancelled job stop here
        if units is None:
            return encoded.method.similarity([texts[row] for row in rows], [texts[row] for row in others])
        products = units[rows] @ units[others].T
        return np.asarray(products if isinstance(products, np.ndarray) else products.toarray())

    return between


def _unit_vectors(encoded: EncodedSentences, sentences: list[str]) -> Vectors:
    assert encoded.vectors is not None
    return unit_rows(encoded.vectors[[encoded.row_of[sentence] for sentence in sentences]])
