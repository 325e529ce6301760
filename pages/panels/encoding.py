"""Encoding the typed sentences under one method, with its progress and its warnings shown in the method's column."""

from collections.abc import Sequence

import streamlit as st

from pages.state import services, tasks
from pages.ui import progress
from pages.ui.downloads import is_ready
from pages.ui.text import say, write
from sentemb_core.catalogue.entry import Entry
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.workspace.results import MethodResults, is_quick

_KIND = "column"


class _InlineProgress(Progress):
    """Draws a bar for work that is done in the page's own run. Work of a single step gets no bar."""

    def __init__(self) -> None:
        super().__init__()
        self.place = st.empty()

    def report(self, done: int, total: int, stage: Message | None = None) -> None:
        if 0 < done < total:
            self.place.progress(done / total, say("column.encoding", done=done, total=total))


def encode(entry: Entry, sentences: tuple[str, ...]) -> MethodResults | None:
    """The method's results, or None while its model downloads or its job is unfinished. Draws progress and warnings."""
    if not is_ready(entry, _KIND) or not _is_past_the_queue(entry, sentences):
        return None
    if is_quick(entry, sentences):
        results = services.result_cache().results_for(entry, sentences, None, tasks.disk())
    else:
        bar = _InlineProgress()
        try:
            with st.spinner(say("column.working")):
                results = services.result_cache().results_for(entry, sentences, bar, tasks.disk())
        finally:
            bar.place.empty()
    draw_notices(results.warnings, results.notes)
    return results


def draw_notices(warnings: Sequence[Message], notes: Sequence[Message]) -> None:
    """Draw a method's warnings and notes under the head of its column."""
    for warning in warnings:
        write(warning, "warning")
    for note in notes:
        write(note, "note")


def cancel_all_but(method_ids: list[str]) -> None:
    """Cancel the jobs of methods that are no longer shown, so that they give up their places in the queue."""
    tasks.lasting().drop_where(lambda key: key[0] == _KIND and key[1] not in method_ids)


def _is_past_the_queue(entry: Entry, sentences: tuple[str, ...]) -> bool:
    """Whether the page may ask for the results. On a shared server, slow encoding is first done in the queue.

    A served model always works in the background, so that a slow server holds up only its own column.
    """
    jobs, key, result_cache, disk = tasks.lasting(), (_KIND, entry.id), services.result_cache(), tasks.disk()

    def fill_cache(job_progress: Progress) -> None:  # it returns nothing, so the results stay within the budget
        result_cache.results_for(entry, sentences, job_progress, disk)

    if (job := jobs.find(key, sentences)) is None:
        jobs.drop(key)
        if entry.recipe.is_served:
            tasks.await_briefly([job := jobs.start(key, sentences, fill_cache, large=False)])
        elif services.access().shared and result_cache.is_slow_to_encode(entry, sentences, disk.owner):
            job = jobs.start(key, sentences, fill_cache, large=True)
    return not job or progress.follow(job, "-".join(key), lambda: jobs.drop(key))
