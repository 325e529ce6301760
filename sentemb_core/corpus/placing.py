"""Puts every sentence of a collection on a map that was made from a sample, near its neighbours in that sample."""

import numpy as np

from sentemb_core.analysis.maps.projection import SEED
from sentemb_core.corpus.groups import NO_GROUP, Groups
from sentemb_core.corpus.maps import trustworthiness
from sentemb_core.corpus.sample import Sample, SampleVectors
from sentemb_core.layers.neighbours import NOBODY, Index, Neighbours, unit_rows
from sentemb_core.layers.similarity import Floats, Vectors
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress

_NEIGHBOURS = 6
_BATCH = 8192
_REACH = 0.06  # of the map's width; a neighbour that lies much further from the nearest one does not count


def neighbours_in_sample(vectors: Vectors, sample: Sample, sampled: SampleVectors, progress: Progress) -> Neighbours:
    """For each distinct sentence, find its nearest sentences in the sample, as places in it."""
    rows, index = sample.whole.rows, Index(vectors[sample.rows], sampled.index.device)
    found = Neighbours.empty(len(rows), _NEIGHBOURS)
    for start in range(0, len(rows), _BATCH):
        progress.report(start, len(rows), None if start else Message("corpus_map.placing_all"))
        part = slice(start, start + _BATCH)
        found.rows[part], found.scores[part] = index.nearest(vectors[rows[part]], _NEIGHBOURS)
    return found


def place_all(coordinates: Floats, nearest: Neighbours, sample: Sample) -> Floats:
    """Extend the sample's coordinates to every distinct sentence. One without a neighbour in the sample gets NaN.

    A sentence lies at the weighted mean of its neighbours. A plain mean would put it in the gap between two groups.
    """
    placed = np.full((len(nearest.rows), 2), np.nan, np.float32)
    drawn = coordinates[~np.isnan(coordinates[:, 0])]
    reach = _REACH * (np.ptp(drawn, axis=0).max() if len(drawn) else 0) or 1
    for start in range(0, len(placed), _BATCH):
        points = start + np.flatnonzero(nearest.rows[start : start + _BATCH, 0] != NOBODY)
        rows, scores = nearest.rows[points], nearest.scores[points]
        places = coordinates[np.where(rows == NOBODY, rows[:, :1], rows)]  # (points, neighbours, 2)
        weights = np.exp(-np.square((places - places[:, :1]) / reach).sum(2)) / np.square(1.0001 - scores)
        placed[points] = (places * weights[..., None]).sum(1) / weights.sum(1, keepdims=True)
    placed[sample.whole.place_of_row[sample.rows]] = coordinates
    return placed


def group_all(groups: Groups, nearest: Neighbours, sample: Sample) -> Groups:
    """Put every distinct sentence into the group of its nearest sentence in the sample."""
    group_of = np.where(nearest.rows[:, 0] == NOBODY, NO_GROUP, groups.group_of[nearest.rows[:, 0]])
    group_of[sample.whole.place_of_row[sample.rows]] = groups.group_of
    return Groups(groups.names, group_of)


def trustworthiness_of_all(vectors: Vectors, placed: Floats, sample: Sample) -> float | None:
    """Measure it on as many random points as the sample has, so that it can be compared with the sample's own."""
    drawn = np.flatnonzero(~np.isnan(placed[:, 0]))
    points = np.sort(np.random.default_rng(SEED + 1).permutation(drawn)[: len(sample.rows)])
    return trustworthiness(Index(unit_rows(vectors[sample.whole.rows[points]])), placed[points])
