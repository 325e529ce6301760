"""Sums up a piece of work for the teacher's list and table."""

from collections.abc import Sequence
from dataclasses import replace

from sentemb_core.classroom.goals import BestPair
from sentemb_core.classroom.hand_ins import WorkSummary
from sentemb_core.messages import number
from sentemb_core.workspace.parts.classwork import Condition
from sentemb_core.workspace.snapshots.shared_work import SharedWork


def summary_of(shared: SharedWork, title: str = "") -> WorkSummary:
    """A method that the student has built is listed under its name."""
    work = shared.workspace
    shown = [work.compare] if shared.holds("compare") else [each.compare for each in work.learn.progress.values()]
    methods = [work.own_methods[key].name if key in work.own_methods else key for key in work.methods]
    sentences = shown[0].sentences if shown else ()
    return WorkSummary(title, sentences, tuple(methods) if shared.holds("methods") else (), page=work.page)


def with_goal(summary: WorkSummary, goal: Sequence[Condition], best: BestPair | None) -> WorkSummary:
    """Add how near the sentences came to the exercise's goal, if it has one."""
    if not (goal and best):
        return replace(summary, reached_goal=False if goal else None)
    scores = {condition.method: number(score) for condition, score in zip(goal, best.scores, strict=True)}
    pair = summary.sentences[best.first], summary.sentences[best.second]
    listed = "; ".join(f"{method} {score}" for method, score in scores.items())
    return replace(summary, reached_goal=best.reaches_goal, pair=pair, scores=listed)
