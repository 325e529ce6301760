"""What a corpus of a million rows needs, tried on a few thousand: FAISS, placing by neighbours, and vectors on disk."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.corpus import approximate, placing
from sentemb_core.corpus.groups import NO_GROUP, Groups
from sentemb_core.corpus.masks import from_bits, to_bits
from sentemb_core.corpus.sample import draw_sample, sample_vectors_of
from sentemb_core.layers.neighbours import NOBODY, Index
from sentemb_core.runtime import scratch
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.runtime.jobs import Cancelled, Progress
from tests.support.common import assert_close


@pytest.fixture(scope="module")
def index():
    """An odd width, a zero vector, and one vector forty times."""
    chance = np.random.default_rng(0)
    vectors = (chance.normal(size=(50, 25))[chance.integers(50, size=6000)] + chance.normal(size=(6000, 25))).astype(
        "f"
    )
    vectors[7], vectors[100:4100:100] = 0, vectors[3]
    return Index(vectors)


def share_found(found, exact):
    is_there = exact.rows != NOBODY
    return ((found.scores >= exact.scores[:, -1:] - 1e-5) & is_there).sum() / is_there.sum()


def check(index, found, exact):
    rows, scores = found.neighbours
    assert share_found(found.neighbours, exact) >= 0.95
    assert found.recall == pytest.approx(share_found(found.neighbours, exact), abs=0.02)
    assert (rows[7] == NOBODY).all()
    assert 7 not in rows
    assert_close(scores[-50:], np.take_along_axis(index.cosines(index.vectors[-50:]), rows[-50:], 1))


def test_nearly_all_neighbours_are_found_and_the_stated_recall_is_true(index):
    found = approximate.nearest_to_each(index, 10, Progress())
    check(index, found, index.nearest_to_each(10, Progress()))
    assert (found.neighbours.rows != np.arange(index.size)[:, None]).all()


def test_a_near_duplicate_is_always_an_earlier_row(index, monkeypatch):
    monkeypatch.setattr(approximate, "_BATCH", 500)
    found = approximate.nearest_earlier(index, Progress())
    check(index, found, index.nearest_earlier(np.arange(index.size)))
    assert (found.neighbours.rows[:, 0] < np.arange(index.size)).all()


def test_a_poor_search_states_its_poor_recall(index, monkeypatch):
    monkeypatch.setattr(approximate, "_FIRST_PROBES", 1)
    monkeypatch.setattr(approximate, "_WANTED_RECALL", 0)
    found = approximate.nearest_to_each(index, 10, Progress())
    assert found.recall == pytest.approx(share_found(found.neighbours, index.nearest_to_each(10, Progress())), abs=0.03)
    assert found.recall < 0.9


def test_only_many_dense_vectors_are_searched_approximately(index, monkeypatch):
    assert [approximate.is_approximate(index, asked) for asked in (None, True)] == [False, True]
    monkeypatch.setattr(approximate, "EXACT_UP_TO", 5999)
    assert [approximate.is_approximate(index, asked) for asked in (None, False)] == [True, False]
    for other in (sparse.csr_matrix(index.vectors), index.vectors[:100]):
        assert not approximate.is_approximate(Index(other), True)


def test_a_search_can_be_cancelled(index):
    (progress := Progress()).cancelled.set()
    with pytest.raises(Cancelled):
        approximate.nearest_to_each(index, 10, progress)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_each_sentence_is_placed_in_its_own_group_and_never_between_two(form):
    chance, truth = np.random.default_rng(0), np.arange(1000) % 2
    vectors = (np.eye(8)[truth] + 0.15 * chance.normal(size=(1000, 8))).astype("f")
    sample = draw_sample([*map(str, range(999)), "5"], 100)
    empty, between = np.setdiff1d(np.arange(999), sample.rows)[:2]
    vectors[empty], vectors[between] = 0, vectors[sample.rows[truth[sample.rows].argsort()[[0, -1]]]].sum(0)
    coordinates = (10 * truth[sample.rows, None] + chance.random((100, 2))).astype("f")
    sampled = sample_vectors_of(form(vectors), sample, Progress())
    nearest = placing.neighbours_in_sample(form(vectors), sample, sampled, Progress())
    placed = placing.place_all(coordinates, nearest, sample)
    group_of = placing.group_all(Groups(["a", "b"], truth[sample.rows]), nearest, sample).group_of
    assert np.array_equal(placed[sample.rows], coordinates)
    assert (np.isnan(placed[:, 0]).nonzero()[0].tolist(), group_of[empty]) == ([empty], NO_GROUP)
    others = np.delete(np.arange(999), empty)
    assert np.array_equal(placed[others, 0] // 1, 10 * group_of[others])
    assert (group_of[others] == truth[others]).mean() > 0.99
    assert 0.7 < placing.trustworthiness_of_all(form(vectors), placed, sample) < 1


def test_a_selection_survives_as_bits_and_a_damaged_one_selects_nothing():
    for is_compressed in (False, True):
        assert from_bits(to_bits([0, 9, 20], 21, is_compressed), 20, is_compressed).tolist() == [0, 9]
    assert [from_bits(text, 20, True).tolist() for text in ("", "AAAA", "我", "A")] == [[]] * 4


def test_many_vectors_lie_in_a_file_that_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "LARGEST_IN_MEMORY", 100)
    texts, method, disk = ["red fox", "tea", "red fox"], se.load("sif", "cpu"), DiskCache(tmp_path, 0).of("")
    vectors = encode_all(method, texts, Progress(), disk).vectors
    assert (isinstance(vectors.base, np.memmap), list(tmp_path.iterdir())) == (True, [])
    assert_close(vectors, method.encode(texts))
    monkeypatch.setattr(scratch.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(se.SentembError, match="too little room"):
        encode_all(method, texts, Progress(), disk)
