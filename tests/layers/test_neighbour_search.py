"""The one neighbour search: it is exact, and every way into it follows the same rule."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from sentemb_core.analysis.rankings import rank
from sentemb_core.corpus.duplicates import nearest_earlier
from sentemb_core.layers import neighbours
from sentemb_core.layers.neighbours import NOBODY, Index, merge, nearest_in_matrix
from sentemb_core.runtime.jobs import Progress
from tests.support.common import assert_close

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu("cuda"))]
either_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])


def points(count, width=12, seed=0):
    return np.random.default_rng(seed).normal(size=(count, width)).astype(np.float32)


def awkward(size):
    """Vectors whose cosines are full of ties and exact zeros, and their exact matrix.

    Row 1 is a zero vector. Row 2 has only zero cosines, but for a negative one with the last row.
    """
    random = np.random.default_rng(0)
    vectors = np.zeros((size, 18), np.float32)
    for row in vectors:
        row[random.choice(16, 4, replace=False)] = random.choice([-1, 1], 4)
    vectors[[1, 2, -1]] = 0
    vectors[2, 17], vectors[-1, 17] = 2, -2
    return vectors, vectors @ vectors.T / 4


def by_the_rule(scores, count, allowed, keep_zeros=False):
    """The rule, written plainly."""
    lists = []
    for row, is_allowed in zip(scores, allowed, strict=True):
        candidates = np.flatnonzero(is_allowed & ((row != 0) | keep_zeros))
        found = candidates[np.argsort(-row[candidates].round(5), kind="stable")][:count].tolist()
        lists.append(found + [NOBODY] * (count - len(found)))
    return lists


@either_form
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("size", "cells"), [(7, 1 << 21), (3001, 1 << 21), (3001, 1 << 15), (9003, 1 << 21)])
def test_neighbours_are_exact(monkeypatch, form, device, size, cells):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", cells)
    vectors, queries = points(size), points(257, seed=1)  # the last query is searched for alone
    queries[0] = vectors[-1]
    found = Index(form(vectors), torch.device(device)).nearest(form(queries), 5)
    whole = cosine_similarity(queries, vectors)
    assert_close(found.scores, -np.sort(-whole)[:, :5])
    assert_close(np.take_along_axis(whole, found.rows, 1), found.scores)


@either_form
def test_a_zero_vector_has_no_neighbours_and_is_nobodys(form):
    found = Index(form(np.float32([[1, 0], [0, 0], [-1, 0], [2, 0]]))).nearest_to_each(3, Progress())
    assert found.rows.tolist() == [[3, 2, NOBODY], [NOBODY] * 3, [0, 3, NOBODY], [0, 2, NOBODY]]


@either_form
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("size", "count"), [(6, 8), (700, 5), (2501, 2)], ids=["few", "blocks", "two passes"])
def test_every_search_of_vectors_follows_the_rule(monkeypatch, form, device, size, count):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 1 << 16)
    vectors, scores = awkward(size)
    index, others = Index(form(vectors), torch.device(device)), ~np.eye(size, dtype=bool)
    expected = by_the_rule(scores, count, others)
    assert expected[1:3] == [[NOBODY] * count, [size - 1] + [NOBODY] * (count - 1)]
    assert index.nearest_to_each(count, Progress()).rows.tolist() == expected
    with_itself = by_the_rule(scores, count, np.ones_like(others))
    assert index.nearest(form(vectors), count).rows.tolist() == with_itself
    assert [index.nearest(form(vectors[[row]]), count).rows[0].tolist() for row in range(6)] == with_itself[:6]
    earlier = by_the_rule(scores, 1, np.tri(size, k=-1, dtype=bool))
    assert nearest_earlier(index, Progress()).earlier[:, None].tolist() == earlier
    graph, readable = index.nearest_to_each(count, Progress(), keep_zeros=True), vectors.any(1)
    assert graph.rows.tolist() == by_the_rule(scores, count, others & readable & readable[:, None], keep_zeros=True)
    assert index.without_zeros(graph).rows.tolist() == expected


@pytest.mark.parametrize(("size", "count"), [(6, 8), (700, 5)])
def test_every_search_of_a_matrix_follows_the_rule(size, count):
    _, exact = awkward(size)
    scores = exact * (1 + 1e-6 * points(size, size) / 5)  # the noise stays within a tie
    before, others = scores.copy(), ~np.eye(size, dtype=bool)
    expected = by_the_rule(exact, count, others)
    assert nearest_in_matrix(scores, count, others).rows.tolist() == expected
    assert nearest_in_matrix(scores, count, others, True).rows.tolist() == by_the_rule(exact, count, others, True)
    assert nearest_in_matrix(scores, count).rows.tolist() == by_the_rule(exact, count, np.ones_like(others))
    halves = [slice(size // 2, size), slice(0, size // 2)]
    parts = [nearest_in_matrix(scores[:, half], count, others[:, half], first_row=half.start) for half in halves]
    assert merge(parts, count).rows.tolist() == expected
    for row in range(6):
        order = rank(torch.from_numpy(scores[row]), torch.from_numpy(others[row])).order
        assert order[:count] == [other for other in expected[row] if other != NOBODY]
    assert np.array_equal(scores, before)


@pytest.mark.parametrize(("queries", "count"), [(1, 5), (9, 5), (9, 2)], ids=["one query", "blocks", "two passes"])
def test_a_search_makes_every_tensor_on_the_device_of_its_vectors(queries, count):
    vectors, _ = awkward(4500 if queries == 1 else 2501)
    index = Index(vectors)

    def search():
        found = index.nearest(vectors[:queries], count), index.nearest_earlier(np.arange(2000, 2009))
        return [each.rows.tolist() for each in found]

    expected = search()
    with torch.device("meta"):  # a tensor that names no device now lands on another one, as it would beside a GPU
        assert search() == expected


def test_scores_that_differ_in_the_fifth_decimal_are_not_tied():
    assert nearest_in_matrix(np.float32([[0.5, 0.500004, 0.50001]]), 3).rows.tolist() == [[2, 0, 1]]


@either_form
def test_an_empty_index_finds_nobody(form):
    assert Index(form(points(0))).nearest(form(points(1)), 2).rows.tolist() == [[NOBODY, NOBODY]]
