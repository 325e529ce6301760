"""Drawing a background job: its place in the queue, how far it is, and a way to cancel it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.state import tasks
from pages.state.visitor import visitor, workspace
from pages.ui.text import say, write
from sentemb_core.messages import duration
from sentemb_core.runtime.jobs import Job, Progress

Result = TypeVar("Result")


def result(
    key: tasks.JobKey,
    inputs: Hashable,
    run: Callable[[Progress], Result],
    large: bool = False,
    saved_as: tasks.SavedAs | None = None,
) -> Result | None:
    """Start a job on the loaded sentences, as `tasks.start` does, and return its `outcome`."""
    return outcome(key, tasks.start(key, inputs, run, large, saved_as=saved_as))


def outcome(key: tasks.JobKey, job: Job[Result]) -> Result | None:
    """The result of a job from `tasks.start`. Until there is one, draw its progress or its failure, and return None."""
    return job.result if follow(job, "-".join(key), partial(tasks.current().drop, key)) else None


def follow(job: Job[Any], key: str, again: Callable[[], None]) -> bool:
    """Whether the job is done. If not, draw its progress, or its failure with a button that calls `again`."""
    if not _has_ended(job):
        _watch(job, key)
        return False
    if not (is_done := job.state == "done"):
        write(job.error or say("job.cancelled"), "error" if job.error else "note")
        lacks_vectors = getattr(getattr(job.error, "message", None), "key", "") == "error.given.missing"
        if not (lacks_vectors or visitor().connections.question_in(job.error)):  # a question has its own button
            st.button(say("job.again"), key=f"again-{key}", on_click=again)
    return is_done


def _has_ended(job: Job[Any]) -> bool:
    """A cancelled job counts as ended at once, although it may still be waiting for a server's answer."""
    return job.is_over or job.progress.cancelled.is_set()


def draw_bar(job: Job[Any]) -> None:
    """Draw the job's place in the queue, or else its stage, its count and the time left."""
    progress = job.progress
    if position := job.position:
        st.progress(0.0, say("job.waiting", position=position))
        return
    parts = [progress.stage.render(workspace().language) if progress.stage else say("column.working")]
    if progress.total:
        parts.append(say("job.count", done=progress.done, total=progress.total))
    if (left := progress.seconds_left) is not None:
        parts.append(say("job.left", time=duration(left)))
    st.progress(progress.share, " · ".join(parts))


@st.fragment(run_every=0.7)
def rerun_when(conditions: Sequence[Callable[[], bool]]) -> None:
    """Poll the conditions, and run the whole page again once they are all true."""
    if all(condition() for condition in conditions):
        st.rerun()


@st.fragment(run_every=0.7)
def _watch(job: Job[Any], key: str) -> None:
    if _has_ended(job):
        st.rerun()
    draw_bar(job)
    st.button(say("job.cancel"), key=f"cancel-{key}", on_click=job.cancel)
