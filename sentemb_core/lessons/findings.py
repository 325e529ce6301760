"""A lesson's numbers for the sentences as they stand, and whether they bear its claims out."""

from collections.abc import Mapping
from dataclasses import dataclass

from sentemb_core.errors import SentembError
from sentemb_core.figures.markup import number
from sentemb_core.lessons.answers import filled
from sentemb_core.lessons.measures import KINDS, Experiment, NotYetError, UnmeasurableError, take
from sentemb_core.lessons.schema import Claim, Lesson
from sentemb_core.messages import Message

_ROUNDING = 1e-4  # two sums of the same terms in another order differ by less
_NO_VALUE = "–"


@dataclass(frozen=True)
class Findings:
    lesson: Lesson
    values: dict[str, float]  # of the measures that could be taken
    awaited: set[str]  # measures of a map that is still to come

    @property
    def answer(self) -> str:
        return filled(self.lesson.answer, {name: self.figure(name) for name in self.lesson.measures})

    @property
    def failed(self) -> list[Claim]:
        """A claim about a measure that is awaited has not failed."""
        decided = (c for c in self.lesson.claims if not self.awaited & {c.of, c.comparisons[0][1]})
        return [claim for claim in decided if not self.holds(claim)]

    def holds(self, claim: Claim) -> bool:
        ((relation, other),) = claim.comparisons
        left, right = self.values.get(claim.of), self.values.get(other) if isinstance(other, str) else other
        if left is None or right is None:
            return False
        margin = max(claim.by, _ROUNDING)
        if relation == "equals":
            return abs(left - right) <= margin
        return (left - right if relation == "above" else right - left) >= margin

    def figure(self, name: str, value: float | None = None) -> str:
        """A measure's value, or another number written as that measure's are."""
        measure, value = self.lesson.measures[name], self.values.get(name) if value is None else value
        kind = KINDS[measure.kind]
        decimals = kind.decimals if measure.decimals is None else measure.decimals
        if value is None:
            return _NO_VALUE
        return f"{number(100 * value, decimals)}%" if kind.is_share else number(value, decimals)

    def statement(self, claim: Claim, names: Mapping[str, Message]) -> Message:
        """The claim in words, with the present values. `names` are the methods'."""
        ((relation, other),) = claim.comparisons
        right = self._described(other, names) if isinstance(other, str) else self.figure(claim.of, other)
        margin = Message(f"claim.by_{relation}", by=self.figure(claim.of, claim.by)) if claim.by else ""
        return Message(f"claim.{relation}", left=self._described(claim.of, names), right=right, margin=margin)

    def _described(self, name: str, names: Mapping[str, Message]) -> Message:
        measure = self.lesson.measures[name]
        a, b, *_ = [*measure.of, 0, 0]
        what = Message(f"measure.{measure.kind}", a=a, b=b, word=measure.word, against=names.get(measure.against, ""))
        several = Message(f"claim.{measure.take}", count=len(measure.methods))
        under = several if len(measure.methods) > 1 else names[measure.methods[0]]
        return Message("claim.value", what=what, method=under, value=self.figure(name))


def find(lesson: Lesson, experiment: Experiment) -> Findings:
    values, awaited = {}, set()
    for name, measure in lesson.measures.items():
        try:
            values[name] = take(measure, experiment)
        except NotYetError:
            awaited.add(name)
        except (UnmeasurableError, SentembError):
            continue
    return Findings(lesson, values, awaited)
