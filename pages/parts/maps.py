"""Each method's map: PCA at once, and UMAP in its place when the worker has it."""

from concurrent.futures import wait
from dataclasses import replace

import streamlit as st

from pages.parts import charts, services
from pages.parts.columns import Board
from pages.parts.frame import say, section, write
from pages.parts.state import workspace
from sentemb_core.analysis.comparison import Column
from sentemb_core.analysis.projection import FEWEST_FOR_UMAP, Layout, align
from sentemb_core.analysis.umap_service import Job
from sentemb_core.errors import SentembError
from sentemb_core.figures.map import sentence_map
from sentemb_core.messages import Message

_PATIENCE = 0.6  # seconds; a warm worker answers for a small set sooner, which spares the eye a swap


def draw(board: Board) -> None:
    current, service = workspace(), services.umap()
    section("map")
    mapped = {name: column for name, column in board.ready.items() if column.entry.has_vector}
    jobs = {name: service.submit(column.umap_request) for name, column in mapped.items() if column.umap_request}
    finished, pending = wait(jobs.values(), _PATIENCE if service.is_warm else 0)
    chosen = {name: _layout(column, jobs.get(name), jobs.get(name) in finished) for name, column in mapped.items()}
    layouts = dict(zip(chosen, align([layout for layout, _ in chosen.values()]), strict=True))
    for column in board.row("map"):
        method = column.entry.id
        if method not in mapped:
            write(say("map.no_vectors"), "note")
            continue
        layout, caption = layouts[method], chosen[method][1]
        if not layout.points:
            write(say("map.empty"), "note")
            continue
        figure = sentence_map(layout, current.sentences, current.focus, board.pixels, current.language)
        charts.show_clickable(figure, f"points-{method}", say("map.title"))
        write(caption, "small")
        if absent := len(current.sentences) - len(layout.by_sentence()):
            write(say("map.absent", count=absent, total=len(current.sentences)), "small")
    if pending:
        _rerun_when_done(list(pending))


def _layout(column: Column, job: Job | None, finished: bool) -> tuple[Layout, Message | SentembError]:
    if job is None:
        return column.pca, Message("map.too_few", least=FEWEST_FOR_UMAP)
    if not finished or job.cancelled():
        return column.pca, Message("map.working" if services.umap().is_warm else "map.warming")
    try:
        return replace(column.pca, coordinates=job.result(), kind="umap"), Message("map.umap")
    except SentembError as error:
        return column.pca, error


@st.fragment(run_every=1)
def _rerun_when_done(jobs: list[Job]) -> None:
    if all(job.done() for job in jobs):
        st.rerun()
