"""Search, near-duplicates, maps, clusters and agreement, against scikit-learn and against the whole matrix."""

import csv
import io
import os
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import manifold
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from torch.overrides import TorchFunctionMode

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all, estimate
from sentemb_core.analysis.maps import pipeline
from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.corpus import groups, maps, tables
from sentemb_core.corpus.agreement import agreement
from sentemb_core.corpus.duplicates import find_duplicates, nearest_earlier
from sentemb_core.corpus.sample import Sample, draw_sample, sample_vectors_of
from sentemb_core.corpus.search import search
from sentemb_core.corpus.selection import MOST_IN_MATRIX, order_by_cluster
from sentemb_core.errors import SentembError
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import sample
from sentemb_core.layers import neighbours
from sentemb_core.layers.neighbours import NOBODY, Index
from sentemb_core.runtime.jobs import Cancelled, Progress
from tests.support.common import assert_close, dense, ready

either_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])


def points(count, width=12, seed=0):
    return np.random.default_rng(seed).normal(size=(count, width)).astype(np.float32)


def blobs(count=90):
    truth = np.arange(count) % 3
    return points(count) * 0.15 + np.eye(12, dtype=np.float32)[truth], truth


def sampled(vectors):
    return sample_vectors_of(vectors, Sample(np.arange(vectors.shape[0]), np.arange(vectors.shape[0])), Progress())


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("name", ["sif", "tfidf", "maxsim"])
def test_search_agrees_with_the_methods_own_similarity(name):
    sentences, query = sample("tickets-zh").sentences, "退款还没有到账"
    hits = search(encode_all(se.load(name), sentences, Progress()), query, 8, None, Progress())
    scores = ready(name, sentences).similarity([query], sentences)[0]
    assert_close([hit.score for hit in hits], np.sort(scores)[::-1][:8])
    assert_close([hit.score for hit in hits], scores[[hit.row for hit in hits]])


def test_sharing_no_word_is_not_being_near():
    encoded = encode_all(se.load("tfidf"), ["red fox", "red hen", "blue sky", "?!"], Progress())
    assert [hit.row for hit in search(encoded, "red fox", 10, 0, Progress())] == [1]
    assert search(encoded, "zebra", 10, None, Progress()) == []


@either_form
def test_each_sentence_finds_its_nearest_earlier_one(monkeypatch, form):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 1 << 15)
    vectors = points(700)
    vectors[[300, 650]], vectors[5] = vectors[20] * 3, 0
    found = nearest_earlier(Index(form(vectors)), Progress())
    whole = np.where(np.tri(700, k=-1, dtype=bool) & vectors.any(1), cosine_similarity(vectors), -np.inf)
    real = np.setdiff1d(np.arange(700), [0, 5])
    assert_close(found.scores[real], whole.max(1)[real], 2e-5)
    assert_close(found.scores[real], whole[real, found.earlier[real]])
    assert found.earlier[[0, 5, 300, 650]].tolist() == [NOBODY, NOBODY, 20, 20]
    assert found.above(1.0).tolist() == [300, 650]


@either_form
@pytest.mark.parametrize("width", [2, 12])
def test_pca_and_trustworthiness_are_scikit_learns(form, width):
    vectors = points(300, width) * np.linspace(3, 1, width, dtype=np.float32)
    found, unit = maps.pca_map(sampled(form(vectors))), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert_close(pdist(found.coordinates), pdist(PCA(2).fit_transform(unit)), 1e-3)
    expected = manifold.trustworthiness(vectors, found.coordinates, n_neighbors=10, metric="cosine")
    assert found.trustworthiness == pytest.approx(expected, abs=1e-4)


@either_form
@pytest.mark.parametrize("vectors", [[[0, 0, 0, 0]], [[1, 0, 0, 0]], [[1, 0, 0, 0]] * 6, [[1], [-1]], np.eye(4)[:2]])
def test_degenerate_samples_are_mapped_and_clustered_without_nan(form, vectors):
    made = sampled(form(np.float32(vectors)))
    found = maps.pca_map(made)
    assert np.isfinite(found.coordinates).all()
    assert found.trustworthiness is None or 0 <= found.trustworthiness <= 1
    assert ((groups.by_clusters(made, ["a"] * len(vectors), 8, Progress()).group_of >= 0) == made.has_vector).all()


def test_tsne_parts_what_is_apart_and_can_be_cancelled():
    vectors, truth = blobs()
    made, progress = sampled(vectors), Progress()
    found = maps.tsne_map(made, start := maps.pca_map(made), progress)
    same = pdist(truth[:, None]) == 0
    assert pdist(found.coordinates)[same].max() < pdist(found.coordinates)[~same].min()
    assert found.trustworthiness > start.trustworthiness
    progress.cancelled.set()
    with pytest.raises(Cancelled):
        maps.tsne_map(made, start, progress)


def run_tsne_with(monkeypatch, tmp_path, main, progress):
    (tmp_path / "stand_in_tsne.py").write_text(f"import os, time\ndef main(server):\n    {main}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(pipeline, "_TSNE_WORKER", "stand_in_tsne")
    made = sampled(points(9))
    maps.tsne_map(made, maps.pca_map(made), progress)


def test_a_failed_tsne_says_why(monkeypatch, tmp_path):
    with pytest.raises(SentembError, match=r"t-SNE failed \(MemoryError: too large\)"):
        run_tsne_with(monkeypatch, tmp_path, "raise MemoryError('too large')", Progress())


def test_cancelling_a_running_tsne_ends_its_process(monkeypatch, tmp_path):
    pid_file = tmp_path / "pid"

    class CancelOnceStarted(Progress):
        def report(self, *arguments):
            if pid_file.exists() and pid_file.read_text():
                raise Cancelled

    main = f"print(os.getpid(), file=open({str(pid_file)!r}, 'w'), end='', flush=True); time.sleep(600)"
    with pytest.raises(Cancelled):
        run_tsne_with(monkeypatch, tmp_path, main, CancelOnceStarted())
    with pytest.raises(ProcessLookupError):
        os.getpgid(int(pid_file.read_text()))


def test_maps_are_turned_to_line_up_and_leave_zero_vectors_out():
    vectors = points(40)
    gapped = vectors * (np.arange(40) != 3)[:, None]
    flat = points(40, 2)
    points_left = [[row] for row in range(40) if row != 3]
    assert maps.pca_map(sampled(gapped)).points == points_left
    whole = MapLayout([[row] for row in range(40)], flat, "pca")
    mirrored = MapLayout(points_left, np.delete(flat, 3, 0) @ np.float32([[0, 1], [1, 0]]), "pca")
    first, second = maps.aligned_coordinates([whole, mirrored], Sample(np.arange(40), np.arange(40)))
    assert np.isnan(second).any(1).tolist() == [row == 3 for row in range(40)]
    assert np.nanmax(np.abs(first - second)) < 0.1


def test_clusters_are_named_by_what_sets_them_apart():
    vectors, truth = blobs()
    sentences = [["the parcel is late", "the password is wrong", "我的发票"][group] for group in truth]
    found = groups.by_clusters(sampled(vectors), sentences, 3, Progress())
    assert adjusted_rand_score(truth, found.group_of) == 1
    assert [found.names[found.group_of[row]].split(" · ")[0] for row in range(3)] == ["parcel", "password", "发票"]


def test_a_selection_is_ordered_by_cluster():
    vectors, truth = blobs(300)
    ordered = order_by_cluster(np.arange(300), truth, vectors)
    assert len(set(ordered.rows)) == MOST_IN_MATRIX
    assert [set(truth[part]) for part in np.split(ordered.rows, ordered.breaks)] == [{0}, {1}, {2}]


def test_a_sample_holds_each_sentence_once_and_lies_within_a_larger_one():
    sentences = [str(number % 50) for number in range(200)]
    small, large = draw_sample(sentences, 10), draw_sample(sentences, 1000)
    assert (large.rows.tolist(), large.distinct, len(small.rows)) == (list(range(50)), 50, 10)
    assert large.with_repeats([7, 2, 999]).tolist() == [2, 7, 52, 57, 102, 107, 152, 157]
    assert large.place_of_row.tolist() == [row % 50 for row in range(200)]
    assert set(small.rows) < set(large.rows)


def test_overlap_and_cka_follow_their_definitions():
    a = points(120)
    rotated, other = a @ np.linalg.qr(points(12, seed=2))[0], np.abs(a + points(120, seed=3))
    found = agreement([sampled(a), sampled(rotated), sampled(sparse.csr_matrix(other))], Progress())
    grams, centring = [cosine_similarity(v).astype(float) for v in (a, other)], np.eye(120) - 1 / 120
    k, m = (centring @ gram @ centring for gram in grams)
    tens = [np.argsort(-gram)[:, 1:11] for gram in grams]
    shares = np.array([len(set(x) & set(y)) / 10 for x, y in zip(*tens, strict=True)])
    assert_close(found.cka[0], [1, 1, (k * m).sum() / np.linalg.norm(k) / np.linalg.norm(m)])
    assert_close(found.overlap[0], [1, 1, shares.mean()])
    assert (np.diff(shares[found.most_changed]) >= 0).all()
    assert (found.nearest[2] == tens[1][:, 0]).all()
    assert agreement([sampled(a[:3]), sampled(other[:3])], Progress()) is None


def test_no_step_holds_an_array_of_every_pair(monkeypatch):
    monkeypatch.setattr(maps, "_TRUST_POINTS", 300)
    size, largest = 6000, [0]

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            result = function(*arguments, **keywords or {})
            largest[0] = max(largest[0], result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    tracemalloc.start()
    try:
        with Watch():
            methods = [sampled(points(size, 4, seed)) for seed in range(2)]
            maps.pca_map(methods[0])
            agreement(methods, Progress())
            nearest_earlier(methods[0].index, Progress())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size < largest[0] < size**2 / 10
    assert peak < size**2  # bytes, so not even one of booleans


@pytest.mark.parametrize("name", ["sif", "tfidf", "lsa"])
def test_a_collection_is_encoded_in_steps_as_it_would_be_at_once(name):
    sentences, progress = (*sample("tickets-en").sentences, "?!", sample("tickets-en").sentences[0]), Progress()
    encoded = encode_all(se.load(name), sentences, progress)
    assert_close(encoded.vectors, ready(name, sentences).encode(sentences))
    total = len(sentences) - (name != "tfidf")  # TF-IDF encodes while it fits, so it reads the repeated one too
    assert (progress.done, progress.total, progress.seconds_left) == (total, total, 0)
    assert dense(encoded.vectors).dtype == np.float32


def test_the_cost_is_scaled_up_from_a_trial(monkeypatch):
    method, clock = se.load("mean"), [0.0]
    encode = method.encode

    def slowly(sentences):
        clock[0] += 0.01 * len(sentences)
        return encode(sentences)

    monkeypatch.setattr(method, "encode", slowly)
    clocks = SimpleNamespace(thread_time=lambda: clock[0], perf_counter=lambda: 40 * clock[0])  # a busy server
    monkeypatch.setattr("sentemb_core.analysis.encoding.time", clocks)
    cost = estimate(method, [f"sentence {number:06}" for number in range(50_000)])
    assert (cost.seconds, cost.nbytes) == (pytest.approx(500), 50_000 * 128 * 4)
    assert clock[0] < 1


def test_unreadable_text_is_warned_of():
    encoded = encode_all(se.load("sif"), [f"Привет мир ещё раз {'я' * n}" for n in range(400)], Progress())
    unknown, zeros = map(str, encoded.warnings)
    assert unknown.startswith("A sample of 300 sentences was checked. 100% of the tokens")
    assert zeros.startswith("The vector of 400 sentences (1, 2, 3, 4, 5, 6, …) is all zeros")


def test_a_pair_that_the_method_cannot_tell_apart_gets_a_remark():
    texts = ["Dog bites man.", "dog bites man!", "Man bites dog.", "I like C++", "I like C#", "I like C#"]
    texts += ["We flew to Москва last May", "We flew to Киев last May", "я люблю tea", "мир и tea"]
    found = find_duplicates(encode_all(se.load("sif"), texts, Progress()), 0.9, Progress())
    remarks = {row: found.remark(row) for row in found.above(0.9).tolist()}
    assert remarks == {1: "", 2: "words", 4: "signs", 5: "", 7: "words", 9: "unknown"}
    assert found.earlier[5] == 4  # its own repeat, although row 3 has the same vector and comes first
    assert [message.values["count"] for message in found.summary(0.9)] == [1, 1, 2]


def test_tables_number_from_one_and_keep_text_as_text():
    texts = ("=red fox", "red hen", "?!", "=red fox")
    collection = Collection("f", texts, (2, 3, 5, 6), labels=("甲", "", "乙", "甲"))
    made = encode_all(se.load("tfidf"), texts, Progress()).index
    first, _, empty, _ = read_csv(tables.neighbours_csv(texts, tables.neighbours_to_write(made, Progress()).neighbours))
    assert (first["text"], first["neighbour_1"], first["cosine_1"], first["neighbour_3"]) == (
        "'=red fox",
        "4",
        "1.0",
        "",
    )
    assert empty["neighbour_1"] == ""
    (twin,) = read_csv(tables.duplicates_csv(texts, nearest_earlier(made, Progress()), 0.9))
    assert (twin["sentence"], twin["earlier_sentence"]) == ("4", "1")
    placed = {"m": np.float32([[0.5, -1], [np.nan, np.nan]])}
    rows = read_csv(tables.coordinates_csv(collection, Sample(np.array([0, 2]), np.array([0, 1, 2, 0])), placed, None))
    assert [list(row.values()) for row in rows] == [
        ["1", "'=red fox", "甲", "2", "0.5", "-1.0"],
        ["3", "?!", "乙", "5", "", ""],
        ["4", "'=red fox", "甲", "6", "0.5", "-1.0"],
    ]
