"""Each smaller form scores as it does with sentence-transformers, SciPy and trec_eval, and the advice is honest."""

import csv
import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import pytrec_eval
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

import sentemb_core as se
from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.evaluation.bootstrap import Estimate
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.scoring import MethodScores, score
from sentemb_core.evaluation.shrinking.costs import ShrinkingCosts, shrinking_csv, why_not_shrunk
from sentemb_core.evaluation.shrinking.forms import Form, forms, score_forms, shrink
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.runtime.jobs import Cancelled, Progress
from sentemb_core.workspace.saved_results import read_result, save_result
from tests.support.made_up_tasks import labelled, pairs, searched


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("sentemb_core.evaluation.bootstrap.RESAMPLES", 40)


def encoded_as(task, vectors, queries=None):
    """`queries` has the vector of each of a search's queries. The method lists the texts that it is asked to encode."""
    method = SimpleNamespace(id="made", needs_fit=False, has_vector=True, cut_rows=lambda _: [], asked=[])
    method.before_encoding = lambda _: None

    def encode(texts):
        method.asked += texts
        return np.float32(queries)[[int(text.split()[1]) for text in texts]]

    method.encode, method.for_queries, method.input_lengths = encode, lambda: method, lambda _: []
    return EncodedSentences(method, task.sentences, np.float32(vectors), 0)


def stored_by_sentence_transformers(form, vectors, calibration):
    """Follow docs/shrinking.md. Bits come back as booleans, and int8 as the middles of its steps."""
    from sentence_transformers.util import quantize_embeddings, truncate_embeddings

    units, known = (
        normalize(truncate_embeddings(np.float32(each), form.dimensions)) for each in (vectors, calibration)
    )
    codes = quantize_embeddings(units, form.precision, calibration_embeddings=known)
    assert codes[0].nbytes == form.nbytes
    if form.precision == "binary":
        return np.unpackbits((codes.astype(int) + 128).astype(np.uint8), axis=1, count=form.dimensions).astype(bool)
    return known.min(0) + (codes + 128.5) * np.ptp(known, axis=0) / 255 if form.precision == "int8" else codes


def similarities(left, right):
    return 1 - cdist(left, right, "hamming" if left.dtype == bool else "cosine")


def test_the_forms_and_their_sizes():
    assert [form.nbytes for form in forms(384)] == [1536, 768, 384, 384, 192, 96, 48, 24, 12]
    assert forms(1) == [Form("float32", 1), Form("int8", 1), Form("binary", 1)]


def test_rated_pairs_score_as_with_sentence_transformers():
    random = np.random.default_rng(0)
    ratings, left = random.uniform(0, 5, 150), random.normal(0.3, 1, (150, 50)) * np.linspace(2, 0.2, 50)
    vectors = np.vstack([left, left + random.normal(size=left.shape) * (5.5 - ratings[:, None]) / 3])
    task = pairs(ratings)
    encoded = encoded_as(task, vectors)
    found = score_forms(task, encoded, Progress())
    assert list(found) == forms(50)[1:]
    for form, estimates in found.items():
        stored = stored_by_sentence_transformers(form, vectors, vectors)
        expected = stats.spearmanr(similarities(stored[:150], stored[150:]).diagonal(), ratings).statistic
        assert estimates["spearman"].value == pytest.approx(100 * expected, abs=0.002), form
    assert np.array_equal(encoded.vectors, np.float32(vectors))


def test_a_search_scores_as_with_sentence_transformers_and_every_tie_is_lost():
    random = np.random.default_rng(1)
    documents = random.normal(size=(60, 24))
    queries = documents[:40] + random.normal(size=(40, 24))  # some lie outside the documents' ranges
    task = searched([{row: 1} for row in range(40)], 60)
    encoded = encoded_as(task, documents, queries)
    found = score_forms(task, encoded, Progress())
    assert encoded.method.asked == list(task.search.queries)  # each query once, and no document
    judge = pytrec_eval.RelevanceEvaluator({str(row): {str(row): 1} for row in range(40)}, {"ndcg_cut_10"})

    def ndcg(scores):
        run = {
            str(query): dict(zip(map(str, range(60)), row.tolist(), strict=True)) for query, row in enumerate(scores)
        }
        return 100 * np.mean([values["ndcg_cut_10"] for values in judge.evaluate(run).values()])

    for form, estimates in found.items():
        scores = similarities(
            *(stored_by_sentence_transformers(form, each, documents) for each in (queries, documents))
        )
        nudge = 1e-5 * np.eye(40, 60)
        assert estimates["ndcg_at_10"].value == pytest.approx(ndcg(scores - nudge)), form
        assert form.precision != "binary" or ndcg(scores + nudge) > ndcg(scores - nudge) + 1


def test_a_document_with_half_its_bits_right_is_found_and_one_without_a_vector_is_not():
    task = searched([{0: 1}, {2: 1}, {0: 1}], 3)
    documents, queries = [[1, 1, -1, -1], [1, -1, -1, -1], [0, 0, 0, 0]], [[1, 1, 1, 1], [-1, -1, -1, -1], [0, 0, 0, 0]]
    estimates = score_forms(task, encoded_as(task, documents, queries), Progress())[Form("binary", 4)]
    assert estimates["recall_at_1"].value == estimates["recall_at_10"].value == pytest.approx(100 / 3)


def test_a_neighbour_with_half_its_bits_right_beats_one_with_fewer():
    """Within a class, half the bits agree. Between the classes, fewer do."""
    own = np.tile(np.array([[1, -1, -1], [-1, 1, -1], [-1, -1, 1]]), 4)  # two of these have a dot product of −4
    other = own * np.tile([1, 1, 1, -1, -1, -1], 2)  # the same among themselves, and 0 with each of `own`
    vectors = np.block([[np.ones((3, 4)), own], [-np.ones((3, 4)), other]])
    assert (vectors @ vectors.T)[0].tolist() == [16, 0, 0, -4, -4, -4]
    task = labelled("aaabbb")
    assert (
        score_forms(task, encoded_as(task, vectors), Progress())[Form("binary", 16)]["neighbour_accuracy"].value == 100
    )


def test_labelled_pairs_are_scored_when_more_sentences_were_encoded():
    random = np.random.default_rng(2)
    left, task = random.normal(size=(40, 8)), pairs(labels=("same", "opposite") * 20)
    vectors = np.vstack([left, left * np.tile([[1], [-1]], (20, 1))])
    encoded = encoded_as(task, vectors)
    extra = replace(encoded, sentences=("unscored", *task.sentences), vectors=np.float32([np.ones(8), *vectors]))
    found = score_forms(task, extra, Progress())
    assert [estimates["linear_accuracy"].value for estimates in found.values()] == [100] * 8


def test_a_zero_vector_stays_zero():
    vectors = np.float32([[0, 0, 0, 0], [0, 0, 1, 2], [1, -2, 3, 4], [-3, 1, 1, 1]])
    for form in forms(4):
        assert shrink(form, vectors)[0].any(1).tolist() == [False, form.dimensions == 4, True, True]


def test_a_form_that_makes_all_pairs_alike_has_no_score_and_the_result_can_be_saved(tmp_path):
    task = pairs([0, 1] * 15)
    encoded = encoded_as(task, np.random.default_rng(3).uniform(1, 2, (60, 8)))  # all above 0, as after max pooling
    disk = DiskCache(tmp_path, 10**8).of("owner")
    save_result(disk, "name", score_forms(task, encoded, Progress()))
    entrant = Entrant("=made", "Made", score(task, encoded, Progress()))
    costs = ShrinkingCosts(Leaderboard(task, "average_precision", [entrant]), entrant, read_result(disk, "name"))
    rows = list(csv.DictReader(io.StringIO(shrinking_csv([costs]).decode("utf-8-sig"))))
    assert [row["verdict"] == "unscored" and not row["score"] for row in rows] == [False] * 6 + [True] * 3
    assert (rows[0]["method"], rows[0]["bytes"], rows[0]["verdict"]) == ("'=made", "32", "full")
    assert float(rows[1]["loss"]) == pytest.approx(float(rows[0]["score"]) - float(rows[1]["score"]), abs=1e-3)


def test_cancelling_stops_the_job():
    task, progress = pairs(range(30)), Progress()
    progress.cancelled.set()
    with pytest.raises(Cancelled):
        score_forms(task, encoded_as(task, np.eye(60)), progress)


def costs_of(losses, rows=200, full=70, unread_share=0.0):
    """`losses` has the ends of the interval for some of the forms of 8 dimensions. The others lose 5 to 9 points."""
    draws = np.linspace(full - 10, full + 10, 201)  # far wider than any loss, so only a paired interval can tell
    entrant = Entrant("made", "Made", MethodScores({"spearman": Estimate(full, draws)}, {}), None, unread_share)
    ends = {form: losses.get(form, (5, 9)) for form in forms(8)[1:]}
    scores = {
        form: {"spearman": Estimate(full - np.mean(each), draws - np.repeat(each, [100, 101]))}
        for form, each in ends.items()
    }
    return ShrinkingCosts(Leaderboard(pairs(range(rows)), "spearman", [entrant]), entrant, scores)


def test_the_smallest_form_that_keeps_the_score_is_named():
    costs = costs_of({("int8", 8): (-2, -1), ("int8", 4): (-1, 1.23), ("int8", 2): (0.1, 0.2), ("binary", 8): (-1, 4)})
    assert [row.verdict for row in costs.rows[3:7]] == ["better", "kept", "worse", "unclear"]
    assert [record["bytes"] for record in costs.records() if record["recommended"]] == [4]
    assert str(costs.conclusion()).endswith("4 bytes instead of 32, and probably loses no more than 1.3 points.")


def test_a_form_that_changed_no_row_is_not_promised_to_lose_nothing():
    assert str(costs_of({("int8", 8): (0, 0)}).conclusion()).endswith("no more than 1.5 points.")


@pytest.mark.parametrize(
    ("interval", "options", "reason"),
    [
        ((-1, 1), {"rows": 99}, "too_few"),
        ((-1, 1), {"full": 8}, "chance"),
        ((-1, 1), {"unread_share": 0.5}, "cannot_read"),
        ((-1, 4), {}, "unclear"),
        ((1, 2), {}, "all_worse"),
    ],
)
def test_no_form_is_named_without_evidence(interval, options, reason):
    costs = costs_of({("int8", 8): interval}, **options)
    assert (costs.choice, costs.conclusion().key) == (None, f"shrinking.{reason}")


def test_methods_without_dense_vectors_say_why():
    method = se.load("mean")
    kinds = [EncodedSentences(method, ("a",), each, 0) for each in (sparse.csr_matrix((1, 2)), None, np.ones((1, 2)))]
    reasons = [why_not_shrunk(each) for each in (None, *kinds)]
    assert [each and each.key for each in reasons] == [
        "shrinking.hybrid",
        "shrinking.sparse",
        "shrinking.no_vector",
        None,
    ]
