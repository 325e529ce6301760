"""The similarity matrices of the sentences selected on a map. Every method's matrix uses the same order."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from sentemb_core.layers.neighbours import RowNumbers
from sentemb_core.layers.similarity import Floats, Vectors, cosines, to_numpy
from sentemb_core.runtime.devices import CPU

MOST_IN_MATRIX = 100


@dataclass(frozen=True, eq=False)
class MatrixOrder:
    """The sentences of a similarity matrix, in the order in which they are drawn."""

    rows: RowNumbers  # rows of the collection
    breaks: list[int]  # the positions in `rows` where a new cluster starts


def order_by_cluster(rows: RowNumbers, cluster_of: RowNumbers, vectors: Vectors) -> MatrixOrder:
    """Order the selected rows by their clusters, with similar sentences next to each other within each cluster.

    A large selection is thinned out evenly.
    """
    spread = np.linspace(0, len(rows) - 1, min(len(rows), MOST_IN_MATRIX)).round().astype(int)
    chosen = np.argsort(cluster_of, kind="stable")[spread]
    breaks = np.flatnonzero(np.diff(cluster_of[chosen])) + 1
    parts = [_order_by_similarity(part, vectors) for part in np.split(rows[chosen], breaks)]
    return MatrixOrder(np.concatenate(parts), breaks.tolist())


def matrix_of(vectors: Vectors, rows: RowNumbers) -> Floats:
    """Return the cosines between every two of these rows."""
    return to_numpy(cosines(vectors[rows], vectors[rows], CPU))


def _order_by_similarity(rows: RowNumbers, vectors: Vectors) -> RowNumbers:
    if len(rows) < 3:
        return rows
    distances = 1 - matrix_of(vectors, rows)[np.triu_indices(len(rows), 1)]
    return np.asarray(rows[leaves_list(linkage(distances, "average", optimal_ordering=True))])
