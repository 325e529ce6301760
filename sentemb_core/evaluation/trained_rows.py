"""Scored rows that a method was trained on. It may have learnt their answers, so they are no test of it."""

import numpy as np

from sentemb_core.evaluation.metrics import METRICS
from sentemb_core.evaluation.standings import Entrant, Standings
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.messages import Message
from sentemb_core.models.trained_texts import TrainedTexts

_FEW = 0.01  # of the rows; the training and test splits of public data sets often share a few texts


def find_trained_rows(task: EvaluationTask, trained_on: TrainedTexts) -> frozenset[int]:
    """Return the positions of the task's rows that are among these texts: a text, both texts of a pair, or a query."""
    if not trained_on:
        return frozenset()
    sides = [list(task.search.queries)] if task.kind == "retrieval" else task.sides
    return frozenset(np.flatnonzero(np.all([trained_on.holds(side) for side in sides], axis=0)).tolist())


def trained_share(task: EvaluationTask, trained_rows: frozenset[int]) -> Message:
    """Say how many of the task's rows these are, as the words inside a sentence."""
    key = "queries" if task.kind == "retrieval" else "rows"
    return Message(f"trained_rows.{key}", count=len(trained_rows), total=len(task.rows))


def trained_warning(task: EvaluationTask, trained_rows: frozenset[int]) -> Message:
    return Message("trained_rows.warning", share=trained_share(task, trained_rows))


def trained_warnings(standings: Standings) -> list[Message]:
    """A warning for each method that is scored on rows that it was trained on, which names the method."""
    return [
        Message("evaluate.about_method", method=each.name, note=trained_warning(standings.task, each.trained_rows))
        for each in standings.entrants
        if each.trained_rows
    ]


def may_rest_on_trained_rows(standings: Standings, entrant: Entrant) -> bool:
    """Whether its place may be due to its trained rows. It is not if they are few, and it is the best without them."""
    task, metric = standings.task, METRICS[standings.metric]
    if not entrant.trained_rows:
        return False
    if len(entrant.trained_rows) > _FEW * len(task.rows):
        return True
    weights = np.ones(len(task.rows))
    weights[list(entrant.trained_rows)] = 0

    def score_on_the_rest(each: Entrant) -> float:
        return metric.function(getattr(standings.answers(each), metric.reads), task.answer_key)(weights)

    own = score_on_the_rest(entrant)
    return not all(own > score_on_the_rest(other) for other in standings.ranked if other is not entrant)
