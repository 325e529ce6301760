"""The similarity matrices of some chosen sentences, in one order for every method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from sentemb_core.corpus.groups import Groups
from sentemb_core.corpus.index import Rows
from sentemb_core.devices import CPU
from sentemb_core.layers.similarity import Floats, Vectors, cosines, to_numpy

MOST_IN_MATRIX = 100


@dataclass(frozen=True, eq=False)
class Ordered:
    rows: Rows  # of the collection
    breaks: list[int]  # the places in `rows` where a new cluster starts


def order_by_cluster(places: Sequence[int], sample_rows: Rows, clusters: Groups, vectors: Vectors) -> Ordered:
    """Cluster by cluster, with like beside like within each. Too many are thinned out evenly over the clusters."""
    by_cluster = np.array(sorted(places, key=lambda place: clusters.of[place]), dtype=np.int64)
    kept = by_cluster[np.linspace(0, len(places) - 1, min(len(places), MOST_IN_MATRIX)).round().astype(int)]
    breaks = np.flatnonzero(np.diff(clusters.of[kept])) + 1
    parts = [_like_beside_like(sample_rows[part], vectors) for part in np.split(kept, breaks)]
    return Ordered(np.concatenate(parts), breaks.tolist())


def matrix_of(vectors: Vectors, rows: Rows) -> Floats:
    return to_numpy(cosines(vectors[rows], vectors[rows], CPU))


def _like_beside_like(rows: Rows, vectors: Vectors) -> Rows:
    if len(rows) < 3:
        return rows
    distances = 1 - matrix_of(vectors, rows)[np.triu_indices(len(rows), 1)]
    return np.asarray(rows[leaves_list(linkage(distances, "average", optimal_ordering=True))])
