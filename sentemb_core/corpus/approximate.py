"""Neighbours of every row of a large collection, in far less time than comparing every pair would take.

FAISS proposes candidates, and `Index` gives them their exact cosines. The search is widened until it finds enough of
the true neighbours of some rows. Its recall is then measured on other rows, against the exact search.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from sentemb_core.analysis.maps.packets import pack, unpack
from sentemb_core.errors import first_line, user_error
from sentemb_core.layers.neighbours import NOBODY, TIE_DECIMALS, Index, Neighbours, RowNumbers, merge, unit_rows
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.workers import WorkerEnded, WorkerProcess

EXACT_UP_TO = 200_000  # rows
MEASURED_ROWS = 1000
_FEWEST_ROWS = 2000  # fewer are too few to train an index on, and take no time anyway
_WORKER = "sentemb_core.corpus.faiss_worker"
_BATCH = 4096  # rows that are sent to the worker at once
_TUNING_ROWS, _WANTED_RECALL = 768, 0.965  # this leaves room for chance, so that other rows reach 0.95
_TRAINING_ROWS_PER_CELL = 40
_SPARE_CANDIDATES = 5
_FIRST_PROBES, _WIDENING = 8.0, 1.25


class FoundNeighbours(NamedTuple):
    """The neighbours of every row. `recall` is the share of the true ones that were found, or None if it is exact."""

    neighbours: Neighbours
    recall: float | None


def is_approximate(index: Index, asked: bool | None = None) -> bool:
    """Whether work on every pair uses FAISS, which takes no sparse vectors. `asked` overrules the collection's size."""
    is_wanted = index.size > EXACT_UP_TO if asked is None else asked
    return is_wanted and isinstance(index.vectors, np.ndarray) and int(index.has_vector.sum()) >= _FEWEST_ROWS


def recall_note(recall: float) -> Message:
    return Message("approximate.recall", recall=math.floor(recall * 1000) / 1000, count=MEASURED_ROWS)


def nearest_to_each(index: Index, count: int, progress: Progress) -> FoundNeighbours:
    """Find the `count` nearest other rows of every row."""
    rows, found = np.flatnonzero(index.has_vector), Neighbours.empty(index.size, count)
    measured = _drawn(rows, MEASURED_ROWS)
    tuning = _drawn(np.setdiff1d(rows, measured), _TUNING_ROWS)
    with _candidate_search(index, rows, progress) as search:
        for batch in _in_batches(rows, progress, "approximate.indexing"):
            search.add(batch)
        search.widen_until_found(tuning, index.nearest_others(tuning, count))
        for batch in _in_batches(rows, progress, "corpus_map.neighbours"):
            found.rows[batch], found.scores[batch] = search.nearest(batch, count)
    return FoundNeighbours(found, _recall(found.scores[measured], index.nearest_others(measured, count)))


def nearest_earlier(index: Index, progress: Progress) -> FoundNeighbours:
    """Find each row's nearest row among those before it. A batch is compared with itself exactly, and then added."""
    rows, found, tuned_at = np.flatnonzero(index.has_vector), Neighbours.empty(index.size, 1), 0
    measured = _drawn(rows, MEASURED_ROWS)
    with _candidate_search(index, rows, progress) as search:
        for batch in _in_batches(rows, progress, "approximate.duplicates"):
            # The width that is needed changes as the index grows. The last few rows are too few to tune it on.
            if search.size > 1.5 * tuned_at and len(rows) - search.size > MEASURED_ROWS:
                tuning, tuned_at = _drawn(np.setdiff1d(rows[search.size :], measured), _TUNING_ROWS), search.size
                search.widen_until_found(tuning, Index(index.vectors[: batch[0]]).nearest(index.vectors[tuning], 1))
            within = Index(index.vectors[batch]).nearest_earlier(np.arange(len(batch)))
            within = within._replace(rows=np.where(within.rows == NOBODY, NOBODY, batch[within.rows]))
            found.rows[batch], found.scores[batch] = merge([within, search.nearest(batch, 1)], 1)
            search.add(batch)
    return FoundNeighbours(found, _recall(found.scores[measured], index.nearest_earlier(measured)))


class _CandidateSearch:
    """A FAISS index in its worker. `rows` are those that have a vector, and must be added in their order."""

    def __init__(self, index: Index, rows: RowNumbers, ask: Callable[..., dict[str, Any]]) -> None:
        self._index, self._rows, self._ask = index, rows, ask
        self._cells, self._probes, self.size = math.isqrt(len(rows)), _FIRST_PROBES, 0
        ask(_drawn(rows, _TRAINING_ROWS_PER_CELL * self._cells), cells=self._cells)

    def add(self, rows: RowNumbers) -> None:
        self._ask(rows)
        self.size += len(rows)

    def nearest(self, rows: RowNumbers, count: int) -> Neighbours:
        """Find each row's nearest other rows among those that were added."""
        wanted = count + 1 + _SPARE_CANDIDATES
        width = {"probes": round(self._probes), "shortlist": wanted + round(2.5 * self._probes)}
        places = self._ask(rows, count=wanted, **width)["rows"]
        return self._index.best_of(rows, np.where(places < 0, NOBODY, self._rows[places]), count)

    def widen_until_found(self, rows: RowNumbers, exact: Neighbours) -> None:
        """Widen the search until it finds enough of these rows' `exact` neighbours, or until it scans every cell."""
        count, self._probes = exact.rows.shape[1], _FIRST_PROBES
        while self._probes < self._cells and _recall(self.nearest(rows, count).scores, exact) < _WANTED_RECALL:
            self._probes *= _WIDENING


@contextmanager
def _candidate_search(index: Index, rows: RowNumbers, progress: Progress) -> Iterator[_CandidateSearch]:
    def ask(asked_rows: RowNumbers, **fields: int) -> dict[str, Any]:
        worker.send(pack({"vectors": unit_rows(index.vectors[asked_rows]), **fields}))
        while (answer := worker.poll(0.2)) is None:
            progress.report(progress.done, progress.total)
        return unpack(answer)

    progress.report(0, 0, Message("approximate.indexing"))
    try:
        # The two processes take turns, so a thread that waits must not keep a core busy.
        with WorkerProcess(_WORKER, environment={"OMP_WAIT_POLICY": "passive"}) as worker:
            yield _CandidateSearch(index, rows, ask)
    except WorkerEnded as error:
        raise user_error("approximate", reason=first_line(error)) from None


def _in_batches(rows: RowNumbers, progress: Progress, stage: str) -> Iterator[RowNumbers]:
    for start in range(0, len(rows), _BATCH):
        progress.report(start, len(rows), None if start else Message(stage))
        yield rows[start : start + _BATCH]


def _drawn(rows: RowNumbers, count: int) -> RowNumbers:
    """Draw up to `count` of the rows at random, and return them in order."""
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))


def _recall(scores: np.ndarray, exact: Neighbours) -> float:
    """The share of the exact neighbours that were found. A row that is tied with the last of them is as good."""
    is_there = exact.rows != NOBODY
    last = np.where(is_there, exact.scores, np.inf).min(1, keepdims=True)
    return float(((scores >= last - 10**-TIE_DECIMALS) & is_there).sum() / is_there.sum()) if is_there.any() else 1.0
