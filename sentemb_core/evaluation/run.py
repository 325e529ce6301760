"""Scoring several methods one after another, as `sentemb evaluate` and `se.evaluate` do."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from sentemb_core.analysis.encoding import encode_all
from sentemb_core.catalogue.hybrids import members_named
from sentemb_core.catalogue.python_code import MethodSource, prompt_edits
from sentemb_core.errors import SentembError, user_error
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.outcome import EvaluationOutcome
from sentemb_core.evaluation.retrieval.breakdowns import break_down, find_grouping
from sentemb_core.evaluation.scoring import score, score_hybrid
from sentemb_core.evaluation.shrinking.run import ShrinkingRun
from sentemb_core.evaluation.speed import sentences_a_second
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.tables import rankings_of
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.evaluation.trained_rows import find_trained_rows, trained_warning
from sentemb_core.messages import Message
from sentemb_core.models.fusion import Hybrid
from sentemb_core.models.method import Method
from sentemb_core.models.notices import check_all
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.prompts import NO_EDITS

MethodChoice = Method | Hybrid | str | os.PathLike[str]


def load_methods(choices: Iterable[MethodChoice], load: Callable[[Any], Method]) -> dict[str, Method | Hybrid]:
    """Load each method once, even if it is also part of a hybrid. Two that have the same id get a number."""
    loaded: Callable[[Any], Method] = cache(load)
    methods: dict[str, Method | Hybrid] = {}
    for choice in choices:
        if isinstance(choice, Method | Hybrid):
            name, number = choice.id, 1
            while methods.get(name, choice) is not choice:
                name = f"{choice.id} ({(number := number + 1)})"
            methods[name] = choice
        elif not isinstance(choice, str | os.PathLike):
            raise user_error("method", name=choice)
        else:
            members = members_named(choice) if isinstance(choice, str) else None
            methods[os.fspath(choice)] = Hybrid(*map(loaded, members)) if members else loaded(choice)
    return methods


class EvaluationRun:
    """Scores methods on one task. It holds only one method's vectors at a time.

    Args:
        task: The task.
        metric: The key of the metric that ranks the methods, or None for the task's first.
        by: The names of the groupings by which to break a search's scores down.
        shrink: Whether to score smaller forms of the vectors too.
        warn: Is called with each warning about a method.
        progress_for: Gives what a method's work reports to, from the method's name.
    """

    def __init__(
        self,
        task: EvaluationTask,
        metric: str | None,
        by: Sequence[str],
        shrink: bool,
        warn: Callable[[Message], None],
        progress_for: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(Progress()),
    ) -> None:
        if metric not in (None, *task.metrics):
            raise user_error("evaluate_metric", metric=metric, metrics=", ".join(task.metrics))
        if by and task.kind != "retrieval":
            raise user_error("search_only", option=Message("search.breakdown"))
        self._task, self._metric, self._warn, self._progress_for = task, metric or task.metrics[0], warn, progress_for
        self._groupings = [find_grouping(task.search, name) for name in by]
        self._shrinking = ShrinkingRun(task) if shrink else None
        self._scored: dict[Method, tuple[Entrant, dict[str, Any]]] = {}  # with its details, for hybrids to reuse

    def score(self, methods: Mapping[str, Method | Hybrid]) -> EvaluationOutcome:
        """Score the methods. One that cannot be scored is reported and passed over, unless none can be."""
        entrants: dict[str, Entrant] = {}
        details: dict[str, dict[str, Any]] = {name: {"warnings": [], "notes": []} for name in methods}
        for done, name in enumerate(sorted(methods, key=lambda name: isinstance(methods[name], Hybrid)), 1):
            try:
                if isinstance(method := methods[name], Hybrid):
                    entrants[name] = self._score_hybrid(name, method, details[name])
                else:
                    entrants[name] = self._score_method(name, method, details[name], self._shrinking)
            except SentembError as error:
                if done == len(methods) and not entrants:
                    raise
                details[name] |= {"verdict": "unscored", "reason": str(error)}
                self._warn(Message("evaluate.about_method", method=name, note=error))
        board = Leaderboard(self._task, self._metric, [entrants[name] for name in methods if name in entrants])
        rankings = rankings_of(board.entrants)
        breakdowns = {key: break_down(self._task, key, self._metric, rankings, Progress()) for key in self._groupings}
        return EvaluationOutcome(board, details, breakdowns, self._shrinking)

    def _score_method(
        self, name: str, method: Method, details: dict[str, Any], shrinking: ShrinkingRun | None = None
    ) -> Entrant:
        """Encode, score and time one method. Its warnings come first, because they may explain why scoring fails."""
        task = self._task
        # As on the page, which numbers the sentences in its warnings in the same way.
        is_whole_file = task.kind != "retrieval" and (method.needs_fit or not task.is_sampled)
        with self._progress_for(name) as progress:
            reader = method.for_documents() if task.kind == "retrieval" else method
            encoded = encode_all(reader, task.collection.sentences if is_whole_file else task.sentences, progress)
        warnings, unread_share = encoded.warnings, encoded.unread_share
        if task.kind == "retrieval":
            queries = check_all(encoded.method.for_queries(), task.search.queries)
            warnings = [Message("search.among_documents", warning=each) for each in warnings]
            warnings += [Message("search.among_queries", warning=each) for each in queries.warnings()]
            unread_share = max(unread_share, queries.unread_share)
            details["prompts"] = method.prompts._asdict() if method.prompts else None
        if method.recipe.counts_words and not method.needs_fit:
            warnings = [Message("evaluate.already_fitted"), *warnings]
        if trained_rows := find_trained_rows(task, method.trained_on):
            warnings = [trained_warning(task, trained_rows), *warnings]
        details |= {"cut_short": len(encoded.cut_rows), "warnings": list(map(str, warnings))}
        details["notes"] = list(map(str, encoded.method.notes))
        for note in [*warnings, *encoded.method.notes]:
            self._warn(Message("evaluate.about_method", method=name, note=note))
        with self._progress_for(name) as progress:
            result = score(task, encoded, progress)
            speed = sentences_a_second(encoded.method, encoded.sentences, progress) if encoded.has_speed else None
            if shrinking:
                shrinking.measure(name, encoded, progress)
        prompts = prompt_edits(method.recipe) if task.kind == "retrieval" else NO_EDITS
        source = MethodSource(name, method.recipe, method.needs_fit, prompts)
        entrant = Entrant(name, name, result, speed, unread_share, len(encoded.cut_rows), trained_rows, (source,))
        self._scored[method] = entrant, details
        return entrant

    def _score_hybrid(self, name: str, hybrid: Hybrid, details: dict[str, Any]) -> Entrant:
        if self._task.kind != "retrieval":
            raise user_error("hybrid_task", name=name)
        for method in hybrid.members:
            if method not in self._scored:
                self._score_method(method.id, method, {})
        members, of_members = zip(*(self._scored[method] for method in hybrid.members), strict=True)
        with self._progress_for(name) as progress:
            result = score_hybrid(self._task, [member.result for member in members], progress)
        entrant = Entrant.of_hybrid(name, name, result, members)
        details |= {"prompts": None, "cut_short": entrant.cut_texts}
        for member, own in zip(members, of_members, strict=True):
            details["warnings"] += [f"{member.id}: {warning}" for warning in own["warnings"]]
        return entrant
