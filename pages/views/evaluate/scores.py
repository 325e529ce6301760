"""Scoring and timing each method in the background. The jobs are remembered, so no rerun repeats one."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from pages.state import tasks
from pages.state.visitor import method_name, visitor, workspace
from pages.ui import progress
from pages.ui.layout import side_by_side
from pages.ui.text import say, write
from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.catalogue.entry import Entry
from sentemb_core.evaluation.scoring import MethodScores
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.task import EvaluationTask, prepare
from sentemb_core.files.tables.collection import Collection
from sentemb_core.models.fusion import hybrid_id
from sentemb_core.panels.surface import columns_for
from sentemb_core.runtime.jobs import Job
from sentemb_core.workspace.bundled_trial import TRIAL_KEY
from sentemb_core.workspace.evaluation_steps import (
    HYBRID,
    SPEED,
    EvaluationStep,
    QueryCheck,
    hybrid_entrant,
    hybrid_step,
    method_entrant,
    query_check_step,
    scoring_step,
    timing_step,
)

Result = TypeVar("Result")

_TASK = ("task", "")
_LARGE_TO_PREPARE = 50_000  # rows; with more, preparing the task waits in the queue for large jobs


def prepared_task(collection: Collection) -> EvaluationTask | None:
    """Return the collection's task. While there is none, draw the progress or the reason, and return None."""
    is_large = len(collection.scores or ()) > _LARGE_TO_PREPARE
    job = tasks.start(_TASK, collection.key, partial(prepare, collection), is_large)
    if job.error:  # the fault is in the data, so there is no button to try again
        write(job.error, "warning")
        return None
    return progress.outcome(_TASK, job)


def cannot_be_scored(collection: Collection) -> bool:
    job = tasks.find(_TASK, collection.key)
    return bool(job and job.error)


def start(step: EvaluationStep[Result]) -> Job[Result]:
    """Find the step's job, or else start it."""
    return tasks.start(step.key, step.inputs, step.run, step.is_large, saved_as=step.saved_as)


def scored_entrants(task: EvaluationTask, ready: dict[str, EncodedSentences]) -> list[Entrant]:
    """Start scoring each method, and return those that are done. The others' progress or failure is drawn here."""
    entries, language = {entry.id: entry for entry in visitor().entries()}, workspace().language
    steps = {name: scoring_step(task, entries[name], encoded) for name, encoded in ready.items()}
    with st.container(gap="xsmall"):  # drawn even when empty, so that the elements after it keep their positions
        results = _results(steps, {name: method_name(name) for name in steps})
        checks = {name: _checked_queries(task, entries[name], ready[name]) for name in results}
        speeds = _speeds(task, {name: ready[name] for name in results})
        entrants = {
            name: method_entrant(
                task, entries[name], ready[name], results[name], speeds.get(name), checks[name], language
            )
            for name in ready
            if name in results
        }
        return [*entrants.values(), *(_hybrids(task, entrants, steps) if task.kind == "retrieval" else ())]


def _results(steps: dict[str, EvaluationStep[MethodScores]], names: dict[str, str]) -> dict[str, MethodScores]:
    jobs = {name: start(step) for name, step in steps.items()}
    results = {name: job.result for name, job in jobs.items() if job.is_over and job.result}
    unfinished = [name for name in jobs if name not in results]
    for name in side_by_side(unfinished, [f"scoring-{name}" for name in unfinished], columns_for(len(steps))):
        write(names[name], "label")
        if error := jobs[name].error:
            write(error, "warning")
        elif result := progress.outcome(steps[name].key, jobs[name]):
            results[name] = result
    return results


def _checked_queries(task: EvaluationTask, entry: Entry, encoded: EncodedSentences) -> QueryCheck | None:
    """The advice depends on this check, and it is quick, so the page waits for it."""
    if task.kind != "retrieval":
        return None
    job = start(query_check_step(task, entry, encoded))
    job.wait()
    for warning in job.result.warnings if job.result else ():
        write(warning, "warning")
    return job.result


def _hybrids(
    task: EvaluationTask, entrants: dict[str, Entrant], scored_by: dict[str, EvaluationStep[MethodScores]]
) -> list[Entrant]:
    pairs = {hybrid_id(*pair): [entrants[name] for name in pair] for pair in workspace().evaluate.hybrids_of(entrants)}
    steps = {name: hybrid_step(task, members, scored_by) for name, members in pairs.items()}
    wanted = {step.key for step in steps.values()}
    tasks.current().drop_where(lambda key: key[0].startswith(HYBRID) and key not in wanted)
    results = _results(
        steps, {name: say("search.hybrid", first=a.name, second=b.name) for name, (a, b) in pairs.items()}
    )
    return [hybrid_entrant(pairs[name], result, workspace().language) for name, result in results.items()]


def _is_busy() -> bool:
    """Say whether any of the visitor's background jobs is still waiting or running."""
    return not all(job.is_over for _, job in tasks.current().jobs.values())


def is_unfinished(entrants: Sequence[Entrant]) -> bool:
    """Say whether the advice may still change. A trial of every method matters only while it holds up the timing."""
    running = {key for key, (_, job) in tasks.current().jobs.items() if not job.is_over}
    return bool(running - {TRIAL_KEY} or (running and not all(entrant.speed for entrant in entrants)))


def forget_speeds() -> None:
    tasks.forget(SPEED)


def _speeds(task: EvaluationTask, scored: dict[str, EncodedSentences]) -> dict[str, float | None]:
    """Return the speeds measured so far. The next timing starts only when the visitor has no other job running."""
    speeds, is_waiting = {}, False
    for name, encoded in scored.items():
        if not encoded.has_speed:
            continue
        step = timing_step(task, name, encoded, tasks.current().sentences_digest)
        job = tasks.find(step.key, step.inputs, step.saved_as)
        if job is None and not is_waiting and not _is_busy():
            job = start(step)
        if job and job.is_over:
            speeds[name] = job.result
        else:
            is_waiting = True
    if is_waiting and not _is_busy():  # the last job ended just now
        return _speeds(task, scored)
    if is_waiting:
        progress.rerun_when([lambda: not _is_busy()])
    return speeds
