"""The sentences lit up on the maps: their list, and each method's matrix of them."""

from functools import partial

import streamlit as st

from pages.parts import charts, images, lists
from pages.parts.corpus.desk import Desk, offer_csv
from pages.parts.frame import say, section, write
from pages.parts.state import workspace
from sentemb_core.corpus import tables
from sentemb_core.corpus.groups import Groups
from sentemb_core.corpus.selection import matrix_of, order_by_cluster
from sentemb_core.figures.corpus_tables import selection_matrix
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.markup import legend
from sentemb_core.figures.style import COSINE

_MOST_LISTED = 200


def draw(desk: Desk, clusters: Groups, clustered: str) -> None:
    chosen, sample = set(desk.marks.selected), desk.sample.rows.tolist()
    if not (places := desk.sample.rows_at(place for place, row in enumerate(sample) if row in chosen)):
        return
    section("selection")
    _list(desk, list(places))
    if len(places) < 2:
        return
    sentences = desk.collection.sentences
    ordered = order_by_cluster(places, clusters, desk.ready[clustered].vectors)
    about = "selection.matrix" if len(ordered.rows) == len(places) else "selection.matrix_sampled"
    st.html(legend(COSINE, say(about, count=len(ordered.rows), method=desk.name(clustered))))
    for method in desk.row("chosen"):
        matrix, stem = matrix_of(desk.ready[method].vectors, ordered.rows), desk.file_stem("matrix", method)
        title = say("selection.matrix_title", method=desk.name(method))
        figure = selection_matrix(matrix, ordered, sentences, desk.pixels, workspace().language)
        charts.show(figure, f"selected-{method}", title)
        images.offer(f"selected-{method}", title, stem)
        offer_csv(partial(tables.matrix_csv, sentences, ordered.rows, matrix), stem, f"matrix-csv-{method}")


def _list(desk: Desk, rows: list[int]) -> None:
    sentences, labels, marks, settings = (
        desk.collection.sentences,
        tables.labels_of(desk.collection),
        desk.marks,
        desk.settings,
    )

    def search_for(row: int) -> None:
        marks.focus, settings.query, settings.view = row if row in rows else 0, "", "search"

    with st.container(horizontal=True, vertical_alignment="center"):
        count = "selection.count" if len(rows) <= _MOST_LISTED else "selection.listed"
        write(say(count, count=len(rows), listed=_MOST_LISTED), "label")
        offer_csv(partial(tables.sentences_csv, desk.collection, rows), "selection", "selection-csv")
        st.button(say("selection.clear"), on_click=setattr, args=(marks, "selected", ()))
    listed = [
        lists.Row(
            index=row,
            text=shorten(sentences[row], 400),
            score="",
            place=shorten(labels[row], 36) if labels else "",
            tip=shorten(sentences[row], 1000),
        )
        for row in rows[:_MOST_LISTED]
    ]
    with st.container(height=230 if len(rows) > 6 else "content", border=False, key="selection-list"):
        lists.draw("selected", listed, search_for, lines=1)
