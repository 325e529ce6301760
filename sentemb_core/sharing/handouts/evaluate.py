"""The handout of Evaluate: a report of the evaluation.

The probes, the costs of shrinking and the ranking of every method are slow, so each is in it only if its view is open.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import SentembError
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.probes import run_probes
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.task import EvaluationTask, prepare
from sentemb_core.figures.evaluation.spread import MOST_POINTS
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import Message
from sentemb_core.models.identity import identity_of
from sentemb_core.panels.evaluation.bundled_trial import draw_trial_finding, draw_trial_ranking
from sentemb_core.panels.evaluation.confusions import draw_confusions
from sentemb_core.panels.evaluation.errors import draw_errors
from sentemb_core.panels.evaluation.failures import PAGE_LENGTH
from sentemb_core.panels.evaluation.leaderboard import draw_advice, draw_leaderboard, draw_usage
from sentemb_core.panels.evaluation.probes import draw_probes
from sentemb_core.runtime.digest import digest
from sentemb_core.sharing.handouts.base import (
    LARGE_ABOVE_SENTENCES,
    Handout,
    data_name,
    draw_data,
    draw_methods,
    file_paths,
    model_folders,
    notices_of,
)
from sentemb_core.sharing.handouts.search import draw_prompts, draw_search_sections
from sentemb_core.sharing.handouts.shrinking import draw_shrinking_section
from sentemb_core.sharing.handouts.surface import HandoutSurface
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.workspace.bundled_trial import TRIAL_KEY, trial_standings
from sentemb_core.workspace.evaluation_steps import (
    about_documents,
    hybrid_entrant,
    hybrid_step,
    method_entrant,
    query_check_step,
    scoring_step,
    timing_step,
    with_edited_prompts,
)
from sentemb_core.workspace.parts.evaluate import EvaluatePart


@dataclass(frozen=True)
class EvaluateHandout(Handout):
    collection: Collection
    entries: list[Entry]
    choices: EvaluatePart
    confusion: tuple[str, str] | None  # the chosen cell
    page = "evaluate"

    @property
    def is_large(self) -> bool:
        return len(self.collection.sentences) > LARGE_ABOVE_SENTENCES

    @property
    def has_answers(self) -> bool:
        return self.collection.kind not in ("sentences", "pairs")

    def contents(self) -> list[Message]:
        listed, is_rated = [Message("handout.has.methods")], self.collection.kind == "rated-pairs"
        if self.has_answers:
            listed.insert(0, Message("handout.has.data", name=data_name(self.collection)))
            listed += [Message("handout.has.leaderboard"), Message("usage.in_handout")]
            if self.collection.search:
                listed += [Message("handout.has.breakdowns"), Message("handout.has.failures", count=PAGE_LENGTH)]
            else:
                points = min(len(self.collection.texts), MOST_POINTS)
                listed.append(Message("handout.has.errors", count=self.choices.listed))
                listed.append(Message(f"handout.has.{'rated_points' if is_rated else 'confusions'}", count=points))
            if self.choices.view in ("shrinking", "trial"):
                listed.append(Message(f"handout.has.{self.choices.view}"))
        has_probes = self.choices.view == "probes" or not self.has_answers
        return listed + ([Message("handout.has.probes")] if has_probes else [])

    def draw(self, surface: HandoutSurface, work: HandoutWork) -> None:
        collection, task = self.collection, None
        if self.has_answers:
            surface.begin(surface.say("handout.title.evaluate", name=data_name(collection)))
            draw_data(surface, collection)
            try:
                task = work.result(("task", ""), collection.key, partial(prepare, collection))
            except SentembError as error:
                surface.fails(Message("evaluate.view.board"), error)
        else:
            surface.begin(surface.say("evaluate.view.probes"))
        if task:
            self._draw_scores(surface, work, task)
        else:
            draw_methods(surface, self.entries, {entry.id: ((), ()) for entry in self.entries}, {})
        if task is None or self.choices.view == "probes":
            with surface.section("probes"):
                self._draw_probes(surface, work)

    def paths(self) -> Iterable[str]:
        return [*model_folders(self.entries), *file_paths(self.collection.name)]

    def _draw_scores(self, surface: HandoutSurface, work: HandoutWork, task: EvaluationTask) -> None:
        choices, is_search = self.choices, task.kind == "retrieval"
        metric = choices.metric if choices.metric in task.metrics else task.metrics[0]
        enough = task.sentences if task.is_sampled or is_search else None
        ready, failures = work.encoded(self.entries, self.collection.sentences, enough, as_documents=is_search)
        ready = with_edited_prompts(task, self.entries, ready)
        with surface.section("leaderboard"):
            ranked_by = surface.say("handout.ranked_by", metric=Message(f"metric.{metric}.inline"))
            surface.title("evaluate.view.board", ranked_by)
            board = Leaderboard(task, metric, self._entrants(surface, work, task, ready))
            if board.entrants:
                timed = [each for each in board.entrants if each.id in ready and ready[each.id].has_speed]
                is_unfinished = len(ready) + len(failures) < len(self.entries) or not all(e.speed for e in timed)
                draw_advice(surface, board, len(self.entries), is_unfinished)
                draw_leaderboard(surface, board, is_unfinished)
        if board.method_to_use:
            with surface.section("usage"):
                draw_usage(surface, board, board.method_to_use)
        notices = notices_of(ready)
        for name, (warnings, notes) in notices.items() if is_search else ():
            notices[name] = about_documents(warnings), notes
        draw_methods(surface, self.entries, notices, failures)
        if board.entrants and is_search:
            draw_prompts(surface, self.entries, ready)
            draw_search_sections(surface, work, board, choices)
        elif board.entrants:
            self._draw_errors(surface, board)
        if board.entrants and choices.view == "shrinking":
            draw_shrinking_section(surface, work, board, ready, choices.method)
        if choices.view == "trial":
            self._draw_trial(surface, work, board)

    def _draw_errors(self, surface: HandoutSurface, board: Leaderboard) -> None:
        choices, task = self.choices, board.task
        with surface.section("errors"):
            surface.title("evaluate.view.errors", surface.say(f"mistake.about.{task.kind}"))
            draw_errors(surface, board, int(choices.listed))
        if task.classes:
            picked, _ = board.picked(choices.method)
            with surface.section("confusions"):
                surface.title("evaluate.view.confusions")
                for entrant in board.ranked + board.unranked:  # the picks on the page are about one of them
                    shows_all, cell = (choices.extent == "all", self.confusion) if entrant is picked else (False, None)
                    with surface.group(f"confusions-{entrant.id}"):
                        draw_confusions(surface, board, entrant, shows_all, cell)

    def _draw_trial(self, surface: HandoutSurface, work: HandoutWork, board: Leaderboard) -> None:
        """Only the page starts a trial, because it may take an hour."""
        data = self.collection.key
        with surface.section("trial"):
            surface.title("evaluate.view.trial")
            if (results := work.found(TRIAL_KEY, data, [data], waits=False)) is None:
                surface.lacks(Message("handout.lacks.trial"))
                return
            standings = trial_standings(board.task, board.metric, results, surface.language)
            draw_trial_finding(surface, standings, results)
            draw_trial_ranking(surface, standings, results)

    def _entrants(
        self, surface: HandoutSurface, work: HandoutWork, task: EvaluationTask, ready: Mapping[str, EncodedSentences]
    ) -> list[Entrant]:
        """The methods that have a score, and then their hybrids."""
        entrants, scored_by, sentences_digest = {}, {}, digest(self.collection.sentences)
        for entry in (entry for entry in self.entries if entry.id in ready):
            encoded, name, speed, queries = ready[entry.id], entry.text("name"), None, None
            scored_by[entry.id] = scoring_step(task, entry, encoded)
            try:
                scores = work.result_of(scored_by[entry.id])
            except SentembError as error:
                surface.fails(name, error)
                continue
            timing = timing_step(task, entry.id, encoded, sentences_digest)
            if encoded.has_speed and work.app is None:
                speed = timing.run(work.progress)
            # In the app only the page times a method, because it knows when nothing else runs.
            elif encoded.has_speed and not (speed := work.found(timing.key, timing.inputs, timing.saved_as)):
                surface.list_as_lacking(Message("handout.lacks.speed", method=name))
            if task.kind == "retrieval":
                queries = work.result_of(query_check_step(task, entry, encoded))
                for warning in queries.warnings:
                    surface.write(warning, "warning")
            entrants[entry.id] = method_entrant(task, entry, encoded, scores, speed, queries, surface.language)
        hybrids = []
        for pair in self.choices.hybrids_of(entrants) if task.kind == "retrieval" else ():
            members = [entrants[name] for name in pair]
            scores = work.result_of(hybrid_step(task, members, scored_by))
            hybrids.append(hybrid_entrant(members, scores, surface.language))
        return [*entrants.values(), *hybrids]

    def _draw_probes(self, surface: HandoutSurface, work: HandoutWork) -> None:
        names, probed = {entry.id: entry.text("name").render(surface.language) for entry in self.entries}, {}
        if self.has_answers:
            surface.title("probe.title")
        for entry in self.entries:
            try:
                method = work.method(entry)
                run, saved_as = partial(run_probes, method), [identity_of(method)]
                probed[entry.id] = work.result(("probes", entry.id), None, run, saved_as)
            except SentembError as error:
                surface.fails(names[entry.id], error)
        if probed:
            draw_probes(surface, probed, names, self.choices)
