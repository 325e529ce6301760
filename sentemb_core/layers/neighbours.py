"""Exact nearest neighbours by cosine, from vectors (`Index`) or from a ready matrix of scores (`nearest_in_matrix`).

Every neighbour search in the project goes through this module and follows one rule:

- A zero vector has no neighbours and is nobody's neighbour.
- A score of exactly zero makes no neighbour: the two sentences share nothing. A negative score does make one.
- Scores that are equal when rounded to `TIE_DECIMALS` decimals are tied, and the earlier row comes first. The earlier
  row is also the one that stays when a list is cut off in the middle of a tie.

UMAP and t-SNE need the same number of neighbours for every point, so they pass `keep_zeros=True`.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from sentemb_core.layers.similarity import Floats, Vectors, lengths, to_numpy
from sentemb_core.runtime.devices import CPU, is_out_of_memory
from sentemb_core.runtime.jobs import Progress

RowNumbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

NOBODY = -1
TIE_DECIMALS = 5  # float32 sums that should be equal differ from about the seventh decimal
QUERY_BATCH = 256
_BLOCK_CELLS = 1 << 21  # a block of this many scores stays in the processor's cache
_RUN = 16  # consecutive rows, which the first of two passes represents by their best score
_FEW_CELLS = 4096  # so few scores are ranked faster than they are narrowed down
_MOST_RESCORED = 0.02  # scoring the best runs a second time pays if they hold at most this share of the rows


class Neighbours(NamedTuple):
    """Two (queries, count) arrays, nearest first. A list that is too short is filled up with `NOBODY` and −inf."""

    rows: RowNumbers
    scores: Floats

    @classmethod
    def empty(cls, queries: int, count: int) -> "Neighbours":
        return cls(np.full((queries, count), NOBODY), np.full((queries, count), -np.inf, np.float32))


def nearest_in_matrix(
    scores: Floats,
    count: int,
    allowed: Mask | None = None,
    keep_zeros: bool = False,
    first_row: int = 0,
    are_cosines: bool = True,
) -> Neighbours:
    """Find each query's `count` nearest rows in a (queries, rows) matrix of scores, which is left unchanged.

    Only the cells where `allowed` is true count, so it can rule out a sentence itself or all other classes. If the
    matrix is one block of a wider one, `first_row` is the number of its first row, and `merge` joins the results.
    Cosines are kept within −1 and 1, which rounding errors can pass. Other scores, such as BM25's, are not.
    """
    if allowed is not None:
        scores = np.where(allowed, scores, -np.inf)
    return _nearest_in_blocks([(first_row, torch.from_numpy(scores).T)], count, keep_zeros, are_cosines)


def merge(parts: Sequence[Neighbours], count: int) -> Neighbours:
    """Join the results of searching different rows for the same queries."""
    rows, scores = (torch.from_numpy(np.hstack(arrays)).T for arrays in zip(*parts, strict=True))
    return _as_neighbours(*_rank(rows, scores, count, keep_zeros=True), count)


def rounded(scores: Tensor) -> Tensor:
    """Return whole numbers in the order of the scores, which are equal exactly where the scores are tied."""
    return (scores * 10**TIE_DECIMALS).round_().clamp_(-(2**30), 2**30).long()  # the clamp gives −inf a number too


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale every row to length 1. A zero vector stays zero."""
    scale = to_numpy(_inverse_lengths(vectors))
    return vectors * scale[:, None] if isinstance(vectors, np.ndarray) else sparse.diags(scale) @ vectors


class Index:
    """Searches dense or sparse vectors, one block of cosines at a time. On the CPU it does not copy the vectors."""

    def __init__(self, vectors: Vectors, device: torch.device = CPU) -> None:
        self.vectors, self.size, self.device = vectors, vectors.shape[0], device
        self._scale = _inverse_lengths(vectors)
        self.has_vector: Mask = (self._scale > 0).numpy()
        self._has_zero_vector = not self.has_vector.all()
        self._dense = torch.from_numpy(vectors) if isinstance(vectors, np.ndarray) else None
        if self._dense is not None and device.type != "mps":  # jobs search in threads, which MPS does not allow
            try:
                self._dense, self._scale = self._dense.to(device), self._scale.to(device)
            except RuntimeError as error:
                if not is_out_of_memory(error):  # otherwise the vectors stay on the CPU, which gives the same answers
                    raise

    def nearest(self, queries: Vectors, count: int) -> Neighbours:
        """Find the `count` nearest rows of each query vector."""
        found = Neighbours.empty(queries.shape[0], count)
        for batch in _batches(np.arange(queries.shape[0])):
            found.rows[batch], found.scores[batch] = self._search(queries[batch], count, keep_zeros=False)
        return found

    def nearest_to_each(self, count: int, progress: Progress, keep_zeros: bool = False) -> Neighbours:
        """Find the `count` nearest other rows of every row."""
        return self._fill_in(Neighbours.empty(self.size, count), self.has_vector, keep_zeros, progress)

    def nearest_others(self, rows: RowNumbers, count: int, keep_zeros: bool = False) -> Neighbours:
        """Find the `count` nearest other rows of each of these rows."""
        found = Neighbours.empty(len(rows), count)
        for places in _batches(np.arange(len(rows))):
            with_own = self._search(self.vectors[rows[places]], count + 1, keep_zeros)
            with_own.scores[with_own.rows == rows[places, None]] = -np.inf
            found.rows[places], found.scores[places] = merge([with_own], count)
        return found

    def nearest_earlier(self, rows: RowNumbers) -> Neighbours:
        """For each of these rows, which must be in order, find the nearest row among those before it."""

        def earlier_blocks(batch: RowNumbers) -> Iterator[tuple[int, Tensor]]:
            for first, block in self._blocks(self.vectors[batch], int(batch[-1]) + 1):
                skipped = min(len(block), max(0, int(batch[0]) - first))  # these rows are before all the queries
                numbers = torch.arange(first + skipped, first + len(block), device=block.device)
                block[skipped:].masked_fill_(numbers[:, None] >= torch.from_numpy(batch).to(block.device), -torch.inf)
                yield first, block

        found = Neighbours.empty(len(rows), 1)
        for places in _batches(np.arange(len(rows))):
            found.rows[places], found.scores[places] = _nearest_in_blocks(earlier_blocks(rows[places]), 1, False)
        return found

    def best_of(self, rows: RowNumbers, candidates: RowNumbers, count: int) -> Neighbours:
        """Score each row's own list of candidates, and keep the best `count` other rows. The vectors must be dense."""
        dots = np.einsum("qcd,qd->qc", self.vectors[candidates], unit_rows(self.vectors[rows]))
        scores = dots * to_numpy(self._scale)[candidates]
        scores[(candidates == NOBODY) | (candidates == rows[:, None]) | (scores == 0)] = -np.inf
        return merge([Neighbours(candidates, scores)], count)

    def without_zeros(self, graph: Neighbours) -> Neighbours:
        """Turn the result of `nearest_to_each` with `keep_zeros` into the result without it."""
        has_zero = (graph.scores == 0).any(1)  # negative scores may move up, so these rows are searched again
        return self._fill_in(Neighbours(graph.rows.copy(), graph.scores.copy()), has_zero, False, Progress())

    def cosines(self, queries: Vectors) -> Floats:
        """Return the (queries, rows) cosines, with −inf for a row that is a zero vector."""
        return to_numpy(torch.cat([block for _, block in self._blocks(queries, self.size)]).T.contiguous())

    def _fill_in(self, graph: Neighbours, wanted: Mask, keep_zeros: bool, progress: Progress) -> Neighbours:
        """Write the neighbours of the `wanted` rows into `graph`, and return it."""
        count = graph.rows.shape[1]
        for batch in _batches(np.flatnonzero(wanted)):
            graph.rows[batch], graph.scores[batch] = self.nearest_others(batch, count, keep_zeros)
            progress.report(int(batch[-1]) + 1, self.size)
        return graph

    def _search(self, queries: Vectors, count: int, keep_zeros: bool) -> Neighbours:
        if self._dense is not None and len(queries) > 1 and count * _RUN <= _MOST_RESCORED * self.size:
            return self._search_in_two_passes(self._dense, queries, count, keep_zeros)
        if not self.size:
            return Neighbours.empty(queries.shape[0], count)
        return _nearest_in_blocks(self._blocks(queries, self.size), count, keep_zeros)

    def _search_in_two_passes(self, dense: Tensor, queries: Vectors, count: int, keep_zeros: bool) -> Neighbours:
        """Keep only each run's best score, then score the best runs again. That is faster than ranking every block."""
        units, step = torch.from_numpy(unit_rows(queries)).to(dense.device), _BLOCK_CELLS // QUERY_BATCH // 2
        buffer, maxima = units.new_empty(step, len(units)), units.new_empty(self.size // _RUN, len(units))
        for start in range(0, self.size, step):  # reusing one buffer takes a third less time than `_blocks` would
            block, scale = dense[start : start + step], self._scale[start : start + step, None]
            scores = self._to_cosines(torch.mm(block, units.T, out=buffer[: len(block)]), scale)
            maxima[start // _RUN : (start + step) // _RUN] = _run_maxima(scores, _RUN, keep_zeros)
        rows = _rows_of_best_runs(maxima, _RUN, self.size, count).T.contiguous()  # (queries, candidates)
        dots = [
            dense.index_select(0, some_rows.flatten()).view(*some_rows.shape, -1) @ some_units[:, :, None]
            for some_rows, some_units in zip(rows.split(32), units.split(32), strict=True)
        ]
        scores = self._to_cosines(torch.cat(dots)[:, :, 0], self._scale[rows])
        return _as_neighbours(*_rank(rows.T, scores.T, count, keep_zeros), count)

    def _blocks(self, queries: Vectors, stop: int) -> Iterator[tuple[int, Tensor]]:
        """Yield the cosines with the rows before `stop`, as a first row's number and a (some rows, queries) block."""
        units = unit_rows(queries)
        columns = torch.from_numpy(units).to(self._scale.device).T if isinstance(units, np.ndarray) else units.T.tocsr()
        step = _BLOCK_CELLS // queries.shape[0] // _RUN * _RUN
        for start in range(0, stop, step):
            part = slice(start, min(start + step, stop))
            if self._dense is None:
                dots = torch.from_numpy(sparse.csr_matrix(self.vectors[part] @ columns).toarray())
            elif queries.shape[0] == 1:
                dots = _times_one_column(self._dense[part], columns)
            else:
                dots = self._dense[part] @ columns
            yield start, self._to_cosines(dots, self._scale[part, None])

    def _to_cosines(self, dots: Tensor, inverse_lengths: Tensor) -> Tensor:
        """Turn some rows' dot products with unit vectors into cosines, in place. A zero vector gets −inf."""
        dots *= inverse_lengths
        if self._has_zero_vector and not inverse_lengths.all():
            dots.masked_fill_(inverse_lengths == 0, -torch.inf)
        return dots


# From here on, scores are laid out as (rows, queries), because the maximum of a run is then fastest to take.


def _rank(rows: Tensor, scores: Tensor, count: int, keep_zeros: bool) -> tuple[Tensor, Tensor]:
    """Apply the rule to some candidates: return the rows and the scores of the best `count`, in order."""
    if not keep_zeros:
        scores = scores.masked_fill(scores == 0, -torch.inf)
    keys = rounded(scores) * 2**32 - rows  # the row number only decides between tied scores
    best = keys.topk(min(count, len(keys)), 0).indices
    return rows.gather(0, best), scores.gather(0, best)


def _top(scores: Tensor, count: int, keep_zeros: bool) -> tuple[Tensor, Tensor]:
    """Do as `_rank` does for all the rows, but pass over the runs that cannot hold one of the best."""
    run = isqrt(len(scores) // count)  # this length leaves as many runs to rank as rows in the best runs
    if run < 6 or scores.numel() <= _FEW_CELLS:
        rows = torch.arange(len(scores), device=scores.device)[:, None].expand_as(scores)
        return _rank(rows, scores, count, keep_zeros)
    rows = _rows_of_best_runs(_run_maxima(scores, run, keep_zeros), run, len(scores), count)
    return _rank(rows, scores.gather(0, rows), count, keep_zeros)


def _run_maxima(scores: Tensor, run: int, keep_zeros: bool) -> Tensor:
    """Return the best score of each complete run of `run` consecutive rows."""
    runs = scores[: len(scores) // run * run].unflatten(0, (len(scores) // run, run))
    maxima = runs.amax(1)
    if keep_zeros or maxima.count_nonzero() == maxima.numel():
        return maxima
    if runs.amin() < 0:  # a zero may hide a negative score, which does make a neighbour
        return runs.masked_fill(runs == 0, -torch.inf).amax(1)
    return maxima.masked_fill_(maxima == 0, -torch.inf)


def _rows_of_best_runs(maxima: Tensor, run: int, size: int, count: int) -> Tensor:
    """Return the rows of the best `count` runs and of the incomplete last run. The best `count` rows are among them."""
    best_runs, _ = _top(maxima, count, keep_zeros=True)
    members = run * best_runs[:, None] + torch.arange(run, device=maxima.device)[:, None]
    rest = torch.arange(len(maxima) * run, size, device=maxima.device)[:, None].expand(-1, maxima.shape[1])
    return torch.cat([members.flatten(0, 1), rest])


def _nearest_in_blocks(
    blocks: Iterable[tuple[int, Tensor]], count: int, keep_zeros: bool, are_cosines: bool = True
) -> Neighbours:
    tops = [(first, *_top(block, count, keep_zeros)) for first, block in blocks]
    rows = torch.cat([first + rows for first, rows, _ in tops])
    scores = torch.cat([scores for _, _, scores in tops])
    return _as_neighbours(*_rank(rows, scores, count, keep_zeros), count, are_cosines)


def _as_neighbours(rows: Tensor, scores: Tensor, count: int, are_cosines: bool = True) -> Neighbours:
    found, is_missing = Neighbours.empty(scores.shape[1], count), scores.isinf()
    scores = scores.clamp(-1, 1) if are_cosines else scores
    found.rows[:, : len(rows)] = rows.masked_fill(is_missing, NOBODY).T.cpu().numpy()
    found.scores[:, : len(rows)] = to_numpy(scores.masked_fill(is_missing, -torch.inf).T)
    return found


def _batches(rows: RowNumbers) -> Iterator[RowNumbers]:
    return (rows[start : start + QUERY_BATCH] for start in range(0, len(rows), QUERY_BATCH))


def _times_one_column(rows: Tensor, column: Tensor, parts: int = 16) -> Tensor:
    """Multiply as a batch of `parts` matrices, because torch gives a matrix times a vector only one thread.

    `column` must be a transposed row. With the strides of `vector[:, None]`, the product takes four times as long.
    """
    whole = len(rows) // parts * parts
    batch = rows[:whole].reshape(parts, whole // parts, len(column))
    return torch.cat([torch.bmm(batch, column.expand(parts, -1, 1)).flatten(0, 1), rows[whole:] @ column])


def _inverse_lengths(vectors: Vectors) -> Tensor:
    found = lengths(vectors, CPU)
    return torch.where(found > 0, 1 / found, 0.0)
