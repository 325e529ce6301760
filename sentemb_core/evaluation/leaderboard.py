"""The leaderboard: the methods' standings, with the advice that follows from them.

The page, the handout, the command and the JSON all take their advice from here, so they cannot disagree.
"""

from functools import cached_property

from sentemb_core.catalogue.entry import Entry
from sentemb_core.evaluation import advice, stronger
from sentemb_core.evaluation.standings import Entrant, Standings
from sentemb_core.messages import Message


class Leaderboard(Standings):
    @cached_property
    def _advice(self) -> advice.Advice:
        return advice.advise(self)

    @property
    def choice(self) -> Entrant | None:
        """The method to use: the best, or a much faster one that ties with it. None if the evidence is too weak."""
        return self._advice.choice

    @property
    def method_to_use(self) -> Entrant | None:
        """The method whose code is shown: the recommended one, or the only one if nothing else speaks against it."""
        return self.ranked[0] if self._advice.reason.key == "advice.alone" else self.choice

    def recommendation(self) -> Message:
        """Return a sentence that says which method to use and why, or why none is recommended."""
        return self._advice.reason

    def threshold_rule(self) -> Message | None:
        """For yes/no pairs, return the cosine at which to call a pair a match, or why no such rule is given."""
        if self.task.kind != "yes-no-pairs" or not self.ranked:
            return None
        return advice.threshold_rule(self, self.choice or self.ranked[0])

    @property
    def gives_threshold(self) -> bool:
        return (rule := self.threshold_rule()) is not None and "threshold" in rule.values

    @cached_property
    def stronger_methods(self) -> list[Entry]:
        """The methods to try next. There are none unless all those on the leaderboard are weak."""
        return stronger.methods_to_try(self)

    def suggestion(self, by_id: bool = False, language: str = "en") -> Message | None:
        """Return a sentence that names `stronger_methods`, by their ids for a terminal or else in `language`."""
        return stronger.describe(self.stronger_methods, by_id, language) if self.stronger_methods else None
