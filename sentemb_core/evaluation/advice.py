"""Which method to use, and which threshold. Where the scores cannot support an answer, the advice says why instead."""

from typing import NamedTuple

from sentemb_core.evaluation.bootstrap import FEWEST_FOR_INTERVALS
from sentemb_core.evaluation.standings import Entrant, Standings, listed
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.evaluation.trained_rows import may_rest_on_trained_rows, trained_share
from sentemb_core.files.source import ON_A_PAGE
from sentemb_core.files.tables.reader import CUT, LEFT_OUT
from sentemb_core.messages import Message

MUCH_OF_THE_FILE = 0.2  # of its rows, if they are left out, or of its texts, if a method cannot read them
_WORTH_SWITCHING = 1.5  # times as fast; a smaller gain is within the noise of a timing
_MOST_GIVEN_UP = 2.0  # points of the score, for speed; on a small file a much wider gap may still be called a tie
# The task's notes about rows that could not be scored, each with the value that counts them. Sampling is not here.
_UNSCORED = {"evaluate.unlabelled": "count", "evaluate.rare_classes": "rows", "evaluate.many_classes": "rows"}


class Advice(NamedTuple):
    choice: Entrant | None  # None if no method is recommended
    reason: Message


def advise(standings: Standings) -> Advice:
    if not standings.ranked:
        return Advice(None, Message("advice.unranked"))
    if reason := objection(standings):
        return Advice(None, reason)
    best, facts = standings.ranked[0], facts_of_best(standings)
    ties = standings.ties(best)
    close = [tie for tie in ties if standings.beats_baseline(tie) and standings.gap(tie).value >= -_MOST_GIVEN_UP]
    fastest = max([best, *(tie for tie in close if not tie.trained_rows)], key=lambda entrant: entrant.speed or 0)
    if best.speed and fastest.speed and (times := fastest.speed / best.speed) >= _WORTH_SWITCHING:
        own = standings.estimate(fastest).value
        return Advice(fastest, Message("advice.faster", **facts, choice=fastest.name, own=own, times=times))
    if ties:
        level = [
            tie for tie in ties if round(standings.estimate(tie).value, 1) == round(standings.estimate(best).value, 1)
        ]
        others = listed([other.name for other in level or ties])
        return Advice(best, Message("advice.level" if level else "advice.tied", **facts, others=others))
    return Advice(best, Message("advice.clear", **facts, lead=-standings.gap(standings.ranked[1]).value))


def threshold_rule(standings: Standings, entrant: Entrant) -> Message:
    """Give the method's threshold for yes/no pairs, but only if it clearly beats giving every pair the same answer."""
    task, estimates, threshold = standings.task, entrant.result.estimates, entrant.result.threshold
    if threshold is None or much_left_out(task) or not can_read(entrant) or not standings.has_intervals:
        return Message("advice.rule.untrusted")
    if may_rest_on_trained_rows(standings, entrant):
        return Message("advice.rule.untrusted")
    facts = {"method": entrant.name, "accuracy": estimates["accuracy"].value, "guessing": task.baseline("accuracy")}
    if standings.beats_baseline(entrant, "accuracy"):
        return Message("advice.rule.given", **facts, threshold=threshold)
    if standings.beats_baseline(entrant, "f1") and task.truth.mean() < 0.5:
        f1 = {"f1": estimates["f1"].value, "always_yes": task.baseline("f1")}
        return Message("advice.rule.rare_matches", **facts, **f1, threshold=threshold)
    matches = int((entrant.result.answers["accuracy"].values >= threshold).sum())
    return Message("advice.rule.none", **facts, matches=matches, total=len(task.rows))


def can_read(entrant: Entrant) -> bool:
    return entrant.unread_share < MUCH_OF_THE_FILE


def rows_left_out(task: EvaluationTask) -> int:
    """Count the file's rows that could not be read or scored."""
    unscored = sum(int(str(note.values[_UNSCORED[note.key]])) for note in task.notes if note.key in _UNSCORED)
    return task.collection.noted(LEFT_OUT) + unscored


def much_left_out(task: EvaluationTask) -> Message | None:
    """If much of the file is missing from the scores, as whole rows or as the ends of its texts, say so."""
    collection, count = task.collection, rows_left_out(task)
    total = collection.noted(LEFT_OUT) + len(collection.texts)
    if count >= MUCH_OF_THE_FILE * total:
        return Message("advice.left_out", count=count, total=total)
    cut, texts = collection.noted(CUT), collection.search.documents if collection.search else collection.texts
    if cut >= MUCH_OF_THE_FILE * len(texts):
        return Message("advice.cut", count=cut, limit=ON_A_PAGE.characters)
    return None


def facts_of_best(standings: Standings) -> dict[str, object]:
    """The values with which a message names the method that ranks first, and its score."""
    best, metric = standings.ranked[0], Message(f"metric.{standings.metric}.inline")
    return {"best": best.name, "metric": metric, "score": standings.estimate(best).value}


def objection(standings: Standings) -> Message | None:
    """The first reason not to recommend any method. A fault of the data comes before a fault of the methods."""
    task, facts = standings.task, facts_of_best(standings)
    if left_out := much_left_out(task):
        return left_out
    if unable := [entrant.name for entrant in standings.entrants if not can_read(entrant)]:
        return Message("advice.cannot_read", methods=listed(unable), count=len(unable))
    if may_rest_on_trained_rows(standings, standings.ranked[0]):
        return Message("advice.trained", **facts, share=trained_share(task, standings.ranked[0].trained_rows))
    if not standings.has_intervals:
        return Message("advice.too_few", **facts, count=task.distinct_rows, needed=FEWEST_FOR_INTERVALS)
    if not standings.beats_baseline(standings.ranked[0]):
        return Message("advice.chance", **facts, baseline=task.baseline(standings.metric))
    return Message("advice.alone", **facts) if len(standings.ranked) == 1 else None
