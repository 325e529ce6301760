"""Divides a sample into the groups that colour its maps: by label, or into clusters named by their key words."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentemb_core.analysis.maps.projection import SEED
from sentemb_core.corpus.sample import SampleVectors
from sentemb_core.layers.neighbours import RowNumbers
from sentemb_core.layers.sources.word_table import bundled_table
from sentemb_core.runtime.devices import CPU
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.tokeniser import words

NO_GROUP = -1
_MOST_LABELS = 200  # rarer labels are left uncoloured, as when a column of ids was mistaken for labels
_KEY_WORDS = 3
_K_MEANS_RUNS = 3
_FEWEST_AROUND, _MOST_AROUND = 4, 25  # the points among which a group's share is counted, around one of its own
_MOST_LOOKED_AT = 20_000  # a map with more points is thinned out evenly to find where its groups gather
_COMMON_FREQUENCY = 3e-4  # a word that is this frequent in the language gets half the weight, as in SIF


@dataclass(frozen=True, eq=False)
class Groups:
    """A division of a sample's sentences into named groups."""

    names: list[str]  # the largest group comes first
    group_of: RowNumbers  # for each sentence of the sample, its group's position in `names`, or `NO_GROUP`


def by_label(labels: Sequence[str]) -> Groups:
    """Group the sentences by their labels. An empty label makes no group."""
    commonest = Counter(filter(None, labels)).most_common(_MOST_LABELS)
    numbers = {name: number for number, (name, _) in enumerate(commonest)}
    return Groups(list(numbers), np.array([numbers.get(label, NO_GROUP) for label in labels]))


def by_clusters(vectors: SampleVectors, sentences: Sequence[str], count: int, progress: Progress) -> Groups:
    """Cluster the unit vectors by k-means. Too few different vectors give fewer than `count` clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    group_of = np.full(len(sentences), NO_GROUP)
    if vectors.index.size:
        fits, count = [], min(count, vectors.index.size)
        for run in range(_K_MEANS_RUNS):
            progress.report(run, _K_MEANS_RUNS)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                fits.append(KMeans(count, n_init=1, random_state=SEED + run).fit(vectors.index.vectors))
        clusters = min(fits, key=lambda fit: fit.inertia_).labels_
        rank_by_size = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))
        group_of[vectors.places] = rank_by_size[clusters]
    return Groups([" · ".join(found) for found in _key_words(sentences, group_of)], group_of)


def gathering_places(
    positions: NDArray[np.floating], groups: Groups, most: int
) -> tuple[dict[int, NDArray[np.floating]], float]:
    """Find where each of the `most` largest groups gathers on a map. A row of NaN is a sentence that is not on it.

    A group's mean may lie in a gap between two of its parts, so its place is among the points that have most of the
    group around them. A group that is scattered among the others has no place. The second result is the share of the
    points whose nearest point is in their own group.
    """
    from scipy.spatial import KDTree

    drawn = np.flatnonzero(~np.isnan(positions[:, 0]))
    drawn = drawn[:: 1 + len(drawn) // _MOST_LOOKED_AT]
    positions, group_of = positions[drawn], groups.group_of[drawn]
    if len(positions) < 2:
        return {}, 0.0
    _, around = KDTree(positions).query(positions, min(_MOST_AROUND, len(positions)))
    is_own, places = group_of[around] == group_of[:, None], {}
    for group in range(min(most, len(groups.names))):
        members = np.flatnonzero(group_of == group)
        shares = is_own[members, : max(_FEWEST_AROUND, len(members))].mean(1)
        by_chance = len(members) / len(positions)
        if len(members) > 1 and shares.max() >= (1 + by_chance) / 2:
            densest = positions[members[shares >= 0.9 * shares.max()]]
            places[group] = densest[np.linalg.norm(densest - np.median(densest, 0), axis=1).argmin()]
    nearest = np.where(around[:, 0] == np.arange(len(around)), around[:, 1], around[:, 0])  # points may coincide
    return places, float(np.mean(group_of[nearest] == group_of))


def _key_words(sentences: Sequence[str], group_of: RowNumbers) -> list[list[str]]:
    """Return each group's words with the highest p ln(p / q), with less weight for words that are common everywhere.

    p is the share of the group's sentences that contain the word, and q is the share of all the sentences.
    """
    counts: list[Counter[str]] = [Counter() for _ in range(group_of.max(initial=NO_GROUP) + 1)]
    for sentence, group in zip(sentences, group_of.tolist(), strict=True):
        if group != NO_GROUP:
            counts[group].update(dict.fromkeys(words(sentence), 1))
    overall, sizes = sum(counts, Counter[str]()), np.bincount(group_of[group_of != NO_GROUP])
    table, found = bundled_table("plain", CPU), []
    for in_group, size in zip(counts, sizes, strict=True):
        forms = list(in_group)
        p = np.array([in_group[form] for form in forms]) / size
        q = np.array([overall[form] for form in forms]) / (sizes.sum() + 1)  # the 1 keeps p above q for a single group
        weights = _COMMON_FREQUENCY / (_COMMON_FREQUENCY + table.statistics(forms)[0].numpy()) if forms else 1
        found.append([forms[best] for best in np.argsort(-p * np.log(p / q) * weights, kind="stable")[:_KEY_WORDS]])
    return found
