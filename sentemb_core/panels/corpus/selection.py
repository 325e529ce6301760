"""The sentences that are selected on the maps: their list, and each method's similarity matrix of them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sentemb_core.corpus import tables
from sentemb_core.corpus.masks import from_bits, to_bits
from sentemb_core.corpus.sample import Sample
from sentemb_core.corpus.sample_sizes import SIZES
from sentemb_core.corpus.selection import matrix_of, order_by_cluster
from sentemb_core.figures.corpus.heatmaps import selection_matrix
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.markup import legend
from sentemb_core.figures.sentences.captions import matrix_caption
from sentemb_core.figures.style import COSINE
from sentemb_core.layers.neighbours import RowNumbers
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.panels.corpus.maps import DrawnMaps
from sentemb_core.panels.surface import GroupLook, ListRow, Surface, column_pixels
from sentemb_core.workspace.parts.data_sets import RowPicks

MOST_SELECTED_LISTED = 200


def selected_rows(mapped: Sample, picks: RowPicks) -> RowNumbers:
    """The selected rows that are on the maps, and the rows that repeat them."""
    return mapped.with_repeats(_picked_rows(mapped, picks))


def note_unmapped(surface: Surface, mapped: Sample, picks: RowPicks) -> None:
    """Say so if a part of the selection was made on maps with more points than these."""
    rows = _picked_rows(mapped, picks)
    if count := int((mapped.place_of_row[rows] < 0).sum()):
        surface.write(surface.say("selection.unmapped", count=count), "warning")


def _picked_rows(mapped: Sample, picks: RowPicks) -> RowNumbers:
    """A link or a file may name any row."""
    size = len(mapped.first_of)
    if picks.many_selected:
        return from_bits(picks.many_selected, size, is_compressed=True)
    return np.array([row for row in picks.selected if row < size], np.int64)


def picks_for(rows: RowNumbers) -> dict[str, object]:
    """The fields of `RowPicks` that hold a selection of these rows."""
    if len(rows) <= max(SIZES):
        return {"selected": tuple(rows.tolist()), "many_selected": ""}
    return {"selected": (), "many_selected": to_bits(rows, int(rows.max()) + 1, is_compressed=True)}


def draw_selected_rows(
    surface: Surface,
    corpus: EncodedCorpus,
    rows: RowNumbers,
    on_choose: Callable[[int], object] = lambda _: None,
    on_clear: Callable[[], object] = lambda: None,
) -> None:
    say, sentences, labels = surface.say, corpus.collection.sentences, tables.labels_of(corpus.collection)
    surface.heading("selection")
    with surface.line():
        heading = "selection.count" if len(rows) <= MOST_SELECTED_LISTED else "selection.listed"
        surface.write(say(heading, count=len(rows), listed=MOST_SELECTED_LISTED), "label")
        make = partial(tables.sentences_csv, corpus.collection, rows)
        surface.csv_button("selection-csv", say("corpus.csv"), make, "selection")
        surface.action("selection-clear", say("selection.clear"), on_clear)
    listed = [
        ListRow(
            index=row,
            text=shorten(sentences[row], 400),
            score="",
            place=shorten(labels[row], 36) if labels else "",
            tip=shorten(sentences[row], 1000),
        )
        for row in rows[:MOST_SELECTED_LISTED].tolist()
    ]
    with surface.group("selection-list", **GroupLook(height=230) if len(rows) > 6 else GroupLook()):
        surface.sentence_list("selected", listed, on_choose, lines=1)


def draw_selected_matrices(surface: Surface, corpus: EncodedCorpus, selected: RowNumbers, drawn: DrawnMaps) -> None:
    if len(selected) < 2:
        return
    say, sentences, language = surface.say, corpus.collection.sentences, surface.language
    clustered, cluster_of = drawn.clustered, drawn.clusters.group_of[drawn.mapped.place_of_row[selected]]
    ordered = order_by_cluster(selected, cluster_of, corpus.ready[clustered].vectors)
    about = "selection.matrix" if len(ordered.rows) == len(selected) else "selection.matrix_sampled"
    surface.html(legend(COSINE, say(about, count=len(ordered.rows), method=corpus.name(clustered, language))))
    pixels, rows = column_pixels(corpus.across, surface.row_pixels), ordered.rows.tolist()
    for method in corpus.columns(surface, "chosen"):
        matrix, stem = matrix_of(corpus.ready[method].vectors, ordered.rows), corpus.file_stem("matrix", method)
        title = say("selection.matrix_title", method=corpus.name(method, language))
        caption = matrix_caption(say, title, matrix, sentences, rows, rows)
        surface.chart(selection_matrix(matrix, ordered, sentences, pixels, language), f"selected-{method}", caption)
        make = partial(tables.matrix_csv, sentences, ordered.rows, matrix)
        surface.csv_button(f"matrix-csv-{method}", say("corpus.csv"), make, stem)
