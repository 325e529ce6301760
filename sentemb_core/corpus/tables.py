"""Writes the Corpus page's results as CSV. Sentences are numbered from 1, in the order of the vectors' rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from sentemb_core.corpus import approximate
from sentemb_core.corpus.approximate import FoundNeighbours
from sentemb_core.corpus.duplicates import Duplicates
from sentemb_core.corpus.groups import NO_GROUP, Groups
from sentemb_core.corpus.sample import Sample
from sentemb_core.corpus.search import Hit, hits_of
from sentemb_core.files.exports import spreadsheet_csv
from sentemb_core.files.tables.collection import Collection
from sentemb_core.layers.neighbours import Index, Neighbours, RowNumbers
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress

NEIGHBOURS_WRITTEN = 10


def labels_of(collection: Collection) -> tuple[str, ...] | None:
    """Return each sentence's label. A file of pairs has none, as a pair's label belongs to neither sentence."""
    return collection.labels if collection.partners is None else None


def sentences_csv(
    collection: Collection, rows: Iterable[int] | RowNumbers, more: Mapping[str, Sequence[object]] = {}
) -> bytes:
    """Write the sentences in `rows`. `more` holds further columns, each with one cell for each of those rows."""
    lines = collection.lines if collection.partners is None else None
    known = {"text": collection.sentences, "label": labels_of(collection), "line_in_file": lines}
    columns = {name: cells for name, cells in known.items() if cells}
    table = (
        [row + 1, *(cells[row] for cells in columns.values()), *(cells[place] for cells in more.values())]
        for place, row in enumerate(map(int, rows))
    )
    return spreadsheet_csv(["sentence", *columns, *more], table)


def coordinates_csv(
    collection: Collection, sample: Sample, maps: Mapping[str, Floats], clusters: Groups | None
) -> bytes:
    """Write the cluster and the coordinates of every row whose text is in the sample, repeated rows included.

    A sentence without a vector has empty cells.
    """
    rows = np.flatnonzero(sample.place_of_row >= 0)
    places = sample.place_of_row[rows]
    more: dict[str, Sequence[object]] = {}
    if clusters:
        groups = clusters.group_of[places].tolist()
        more["cluster"] = [None if group == NO_GROUP else group + 1 for group in groups]
        more["key_words"] = [None if group == NO_GROUP else clusters.names[group] for group in groups]
    for name, coordinates in maps.items():
        for axis, values in zip("xy", coordinates[places].T, strict=True):
            more[f"{name} {axis}"] = (values.astype(float).round(5) + 0.0).tolist()
    return sentences_csv(collection, rows, more)


def hits_csv(sentences: Sequence[str], query: str, hits: Mapping[str, list[Hit]], are_cosines: bool = True) -> bytes:
    """Write each method's results for one query. If some scores are BM25's, their column is not headed "cosine"."""
    rows = (
        [query, method, rank, hit.row + 1, sentences[hit.row], _rounded(hit.score)]
        for method, found in hits.items()
        for rank, hit in enumerate(found, 1)
    )
    return spreadsheet_csv(["query", "method", "rank", "sentence", "text", "cosine" if are_cosines else "score"], rows)


def neighbours_to_write(index: Index, progress: Progress, approximately: bool | None = None) -> FoundNeighbours:
    """Find every sentence's neighbours, for `neighbours_csv`."""
    if approximate.is_approximate(index, approximately):
        return approximate.nearest_to_each(index, NEIGHBOURS_WRITTEN, progress)
    progress.report(0, index.size, Message("corpus_map.neighbours"))
    return FoundNeighbours(index.nearest_to_each(NEIGHBOURS_WRITTEN, progress), None)


def neighbours_csv(sentences: Sequence[str], found: Neighbours) -> bytes:
    """Write every sentence's neighbours in one row, since a row for each neighbour could overflow a spreadsheet."""

    def lines() -> Iterator[list[object]]:
        for row in range(len(sentences)):
            hits = hits_of(found, row)
            cells = [cell for hit in hits for cell in (hit.row + 1, _rounded(hit.score))]
            blanks = [""] * (2 * NEIGHBOURS_WRITTEN - len(cells))
            yield [row + 1, sentences[row], sentences[hits[0].row] if hits else "", *cells, *blanks]

    ranks = [f"{name}_{rank}" for rank in range(1, NEIGHBOURS_WRITTEN + 1) for name in ("neighbour", "cosine")]
    return spreadsheet_csv(["sentence", "text", "nearest_text", *ranks], lines())


def duplicates_csv(sentences: Sequence[str], duplicates: Duplicates, threshold: float) -> bytes:
    """Write each near-duplicate with the earlier sentence that it resembles, and any reason to doubt the pair."""

    def line(row: int) -> list[object]:
        earlier, remark = int(duplicates.earlier[row]), duplicates.remark(row)
        cosine = "" if remark == "no_vector" else _rounded(duplicates.scores[row])
        said = remark and str(Message(f"near_duplicates.remark.{remark}"))
        return [row + 1, sentences[row], earlier + 1, sentences[earlier], cosine, said]

    headings = ["sentence", "text", "earlier_sentence", "earlier_text", "cosine", "remark"]
    return spreadsheet_csv(headings, map(line, duplicates.above(threshold).tolist()))


def matrix_csv(sentences: Sequence[str], rows: RowNumbers, matrix: Floats) -> bytes:
    """Write the similarity matrix of the sentences in `rows`."""
    lines = ([row + 1, sentences[row], *map(_rounded, cells)] for row, cells in zip(rows.tolist(), matrix, strict=True))
    return spreadsheet_csv(["sentence", "text", *(f"cosine_{row + 1}" for row in rows)], lines)


def method_table_csv(names: Sequence[str], values: np.ndarray) -> bytes:
    """Write a table that compares every method with every other."""
    lines = ([name, *map(_rounded, cells)] for name, cells in zip(names, values, strict=True))
    return spreadsheet_csv(["method", *names], lines)


def _rounded(value: float) -> float:
    return round(float(value), 5) + 0.0  # adding zero turns −0 into 0
