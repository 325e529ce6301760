"""How the methods rank on one task, and which of them cannot be told apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from sentemb_core.catalogue.python_code import MethodSource
from sentemb_core.evaluation.bootstrap import FEWEST_FOR_INTERVALS, Estimate
from sentemb_core.evaluation.mistakes import Mistake, describe, wrong_rows
from sentemb_core.evaluation.scoring import Answers, MethodScores
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.messages import Message


@dataclass(frozen=True, eq=False)
class Entrant:
    """A method on the leaderboard. `name` is what the user sees, and `id` is what the exports hold."""

    id: str
    name: str
    result: MethodScores
    speed: float | None = None  # sentences a second
    unread_share: float = 0.0  # of the file's texts, those in a language or a script that the method cannot read
    cut_texts: int = 0  # how many of the encoded texts, such as a search's documents, it did not read to the end
    trained_rows: frozenset[int] = frozenset()  # the positions of the task's rows that it was trained on
    sources: tuple[MethodSource, ...] = ()  # how a program loads it, or each method of a hybrid

    @property
    def knows_its_cuts(self) -> bool:
        """A served model or a function may cut a long text without saying so."""
        return not any(source.recipe.is_black_box for source in self.sources)

    @classmethod
    def of_hybrid(cls, hybrid_id: str, name: str, result: MethodScores, members: Sequence["Entrant"]) -> "Entrant":
        """A hybrid needs its members' vectors, so it takes as long as they do together, and has their faults."""
        speeds = [member.speed for member in members if member.speed]
        speed = 1 / sum(1 / each for each in speeds) if len(speeds) == len(members) else None
        unread, cut = max(each.unread_share for each in members), max(each.cut_texts for each in members)
        trained_rows = frozenset(row for member in members for row in member.trained_rows)
        sources = tuple(source for member in members for source in member.sources)
        return cls(hybrid_id, name, result, speed, unread, cut, trained_rows, sources)


@dataclass(frozen=True, eq=False)
class Standings:
    """The methods that were scored on one task, compared by the metric whose key is `metric`."""

    task: EvaluationTask
    metric: str
    entrants: Sequence[Entrant]

    @cached_property
    def ranked(self) -> list[Entrant]:
        """The methods that have the ranking metric, best first. One without vectors lacks the linear probe's."""
        scored = [entrant for entrant in self.entrants if self.metric in entrant.result.estimates]
        return sorted(scored, key=lambda entrant: -self.estimate(entrant).value)

    @property
    def unranked(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if self.metric not in entrant.result.estimates]

    @property
    def has_intervals(self) -> bool:
        return self.task.distinct_rows >= FEWEST_FOR_INTERVALS

    def picked(self, method_id: str, other_id: str = "") -> tuple[Entrant, Entrant | None]:
        """Return the method with the first id, or else the best, and a different method with the second id, or None."""
        by_id = {entrant.id: entrant for entrant in self.ranked + self.unranked}
        first = by_id.pop(method_id if method_id in by_id else next(iter(by_id)))
        return first, by_id.get(other_id)

    def estimate(self, entrant: Entrant) -> Estimate:
        return entrant.result.estimates[self.metric]

    def answers(self, entrant: Entrant) -> Answers:
        """Return the answers that the ranking metric is computed from, or else the only ones that the method has."""
        answers = entrant.result.answers
        return answers.get(self.metric) or next(iter(answers.values()))

    def worst_mistakes(self, entrant: Entrant, count: int) -> list[Mistake]:
        answers = self.answers(entrant)
        return describe(self.task, answers, wrong_rows(self.task, answers)[:count])

    def rank(self, entrant: Entrant) -> int:
        """Return the method's rank, counted from 1. Equal scores share a rank."""
        return 1 + sum(self.estimate(other).value > self.estimate(entrant).value for other in self.ranked)

    def gap(self, entrant: Entrant) -> Estimate:
        """Return the method's score minus the best method's."""
        return self.estimate(entrant).minus(self.estimate(self.ranked[0]))

    def ties(self, entrant: Entrant) -> list[Entrant]:
        """Return the methods that it cannot be told apart from: the 95% interval of their difference includes 0."""
        others = [other for other in self.ranked if other is not entrant]
        return [other for other in others if self.estimate(entrant).minus(self.estimate(other)).may_be_zero]

    def verdict(self, entrant: Entrant) -> str:
        if entrant in self.unranked:
            return "unranked"
        return "best" if entrant is self.ranked[0] else "tied" if self.gap(entrant).may_be_zero else "behind"

    def beats_baseline(self, entrant: Entrant, metric: str | None = None) -> bool:
        """Whether the whole interval of its score lies above guessing, by default for the ranking metric."""
        interval = entrant.result.estimates[metric or self.metric].interval
        return interval is not None and interval[0] > self.task.baseline(metric or self.metric)


def listed(names: Sequence[str]) -> Message:
    """Join names as "a, b and c", in whichever language the message is shown."""
    start = reduce(lambda a, b: Message("advice.comma", a=a, b=b), names[1:-1], Message("advice.name", a=names[0]))
    return Message("advice.and", a=start, b=names[-1]) if len(names) > 1 else start
