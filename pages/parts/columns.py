"""The head of each method's column, where it is loaded and run. One method's failure stays in its own column."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import streamlit as st

from pages.parts import cards, services
from pages.parts.frame import column_pixels, columns_for, say, side_by_side, write
from pages.parts.state import workspace
from sentemb_core.analysis.comparison import Column
from sentemb_core.analysis.downloads import Download
from sentemb_core.errors import SentembError
from sentemb_core.methods.catalogue import Entry, find_entry


@dataclass(frozen=True)
class Board:
    """The chosen methods, and the results of those that are ready."""

    entries: list[Entry]
    ready: dict[str, Column]
    across: int

    @property
    def pixels(self) -> int:
        return column_pixels(self.across)

    def bands(self) -> list["Board"]:
        """One board for each line of columns, for a view of several rows that must stay together."""
        starts = range(0, len(self.entries), self.across)
        return [replace(self, entries=self.entries[start : start + self.across]) for start in starts]

    def row(self, name: str, labelled: bool = True, excused: bool = True) -> Iterator[Column]:
        """Each ready method, inside its column. If `excused`, the other columns say why they are empty."""
        for entry in side_by_side(self.entries, [f"{name}-{entry.id}" for entry in self.entries], self.across):
            if labelled:
                write(entry.text("name"), "label")
            if entry.id in self.ready:
                yield self.ready[entry.id]
            elif excused:
                write(say("column.absent"), "small")


def draw_heads() -> Board:
    entries = [find_entry(name) for name in workspace().methods]
    across, places = columns_for(len(entries)), {}
    for entry in side_by_side(entries, [f"head-{entry.id}" for entry in entries], across):
        _introduce(entry)
        places[entry.id] = st.container(gap="xsmall")
    ready = {}
    for entry in entries:
        with places[entry.id]:
            try:
                if column := _run(entry):
                    ready[entry.id] = column
            except SentembError as error:
                write(error, "error")
    return Board(entries, ready, across)


def _introduce(entry: Entry) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width="content"):
            write(entry.text("name"), "name")
        with st.popover(say("column.formula"), type="tertiary"):
            st.latex(entry.formula)
            write(say(f"symbols.{entry.family}"), "small")
            write(" · ".join(filter(None, [entry.id, entry.recipe.model, entry.paper])), "small")
    write(entry.text("about"), "small")


def _run(entry: Entry) -> Column | None:
    if download := services.downloads().ensure(entry):
        if download.error:
            write(download.error, "error")
            st.button(say("column.retry"), key=f"retry-{entry.id}", on_click=services.downloads().retry, args=(entry,))
        else:
            _follow(entry, download)
        return None
    bar = st.empty()

    def report(done: int, total: int) -> None:
        bar.progress(done / total, say("column.encoding", done=done, total=total))

    try:
        with st.spinner(say("column.working")):
            column = services.workbench().column(entry, workspace().sentences, report)
    finally:
        bar.empty()
    if column.card:
        cards.offer(entry, column.card)
    for warning in column.warnings:
        write(warning, "warning")
    for note in column.notes:
        write(note, "note")
    return column


@st.fragment(run_every=0.5)
def _follow(entry: Entry, download: Download) -> None:
    if download.finished:
        st.rerun()
    expected = download.expected or entry.download_mb * 1e6
    if expected:
        text = say("column.downloading", received=download.received / 1e6, expected=expected / 1e6)
        st.progress(min(1.0, download.received / expected), text)
    else:
        st.progress(0.0, say("column.connecting"))
