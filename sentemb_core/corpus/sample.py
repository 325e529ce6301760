"""The sample of a collection that is mapped, and each method's vectors and neighbours within it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from sentemb_core.analysis.encoding import first_rows
from sentemb_core.analysis.maps.projection import SEED
from sentemb_core.analysis.maps.umap_requests import neighbour_count
from sentemb_core.layers.neighbours import Index, Neighbours, RowNumbers, unit_rows
from sentemb_core.layers.similarity import Vectors
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import CPU
from sentemb_core.runtime.jobs import Progress


@dataclass(frozen=True, eq=False)
class Sample:
    """Some distinct sentences of a collection. A sentence has a row in the collection, and a place in the sample."""

    rows: RowNumbers  # for each place, the first row that holds its sentence; ascending
    first_of: RowNumbers  # for each row of the collection, the first row with the same text

    @cached_property
    def whole(self) -> "Sample":
        """All the distinct sentences of the collection."""
        return Sample(np.flatnonzero(self.first_of == np.arange(len(self.first_of))), self.first_of)

    @property
    def distinct(self) -> int:
        """How many different sentences the whole collection has."""
        return len(self.whole.rows)

    @cached_property
    def place_of_row(self) -> RowNumbers:
        """For each row of the collection, the place of its sentence, or −1 if that is not in the sample."""
        places = np.full(len(self.first_of), -1)
        places[self.rows] = np.arange(len(self.rows))
        return places[self.first_of]

    def with_repeats(self, rows: ArrayLike) -> RowNumbers:
        """Return those of these rows that are in the sample, and every row that repeats one of them, in order."""
        return np.flatnonzero(
            np.isin(self.first_of, np.asarray(rows, np.intp), kind="table") & (self.place_of_row >= 0)
        )


def draw_sample(sentences: Sequence[str], size: int) -> Sample:
    """Draw up to `size` distinct sentences at random. The seed is fixed, so a larger sample contains a smaller one."""
    first_of = first_rows(sentences)
    return Sample(np.sort(np.random.default_rng(SEED).permutation(np.unique(first_of))[:size]), first_of)


@dataclass(frozen=True, eq=False)
class SampleVectors:
    """One method's unit vectors of a sample. Only the sentences that have a vector are points on its map."""

    has_vector: NDArray[np.bool_]  # one for each place in the sample
    index: Index  # one row for each point
    graph: Neighbours  # each point's nearest points, zero cosines included, as UMAP needs them

    @cached_property
    def places(self) -> RowNumbers:
        """Each point's place in the sample."""
        return np.flatnonzero(self.has_vector)


def sample_vectors_of(
    vectors: Vectors, sample: Sample, progress: Progress, device: torch.device = CPU
) -> SampleVectors:
    """Take the sample's rows out of the whole collection's vectors, and find their neighbours."""
    sampled = vectors[sample.rows]
    if not isinstance(sampled, np.ndarray) and sampled.nnz:
        sampled = sampled[:, np.unique(sampled.indices)]  # a sample uses little of a large corpus's vocabulary
    has_vector = Index(sampled).has_vector
    index = Index(unit_rows(sampled[has_vector]), device)
    progress.report(0, index.size, Message("corpus_map.neighbours"))
    graph = index.nearest_to_each(neighbour_count(index.size), progress, keep_zeros=True)
    return SampleVectors(has_vector, index, graph)
