"""When a method or a threshold is recommended, what is said instead, and which methods are offered next."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.scoring import score
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.stronger import hybrid_order, search_preset, with_room_for
from sentemb_core.evaluation.tables import record
from sentemb_core.evaluation.task import prepare
from sentemb_core.files.hub import hub_models
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import sample
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.runtime.jobs import Progress
from tests.support.made_up_tasks import labelled, pairs, with_cosines

RATINGS, NOISE = np.random.default_rng(3).normal(size=(2, 100))


@pytest.fixture(scope="module")
def rated():
    """A task, and results on it that are nearly perfect, fair, poor, and no better than guessing."""
    task = pairs(RATINGS)
    signals = {"perfect": RATINGS + NOISE / 20, "fair": RATINGS + NOISE, "poor": RATINGS + 2 * NOISE, "none": NOISE}
    return task, {name: with_cosines(task, signal / 10) for name, signal in signals.items()}


def board_of(rated, qualities, unread=(), **changes):
    task, results = rated
    entrants = [Entrant(name, name, results[each], None, float(name in unread)) for name, each in qualities.items()]
    return Leaderboard(replace(task, collection=replace(task.collection, **changes)), "pearson", entrants)


def assert_withheld(board, key):
    assert (board.recommendation().key, board.choice) == (f"advice.{key}", None)
    assert not any(record(board, entrant)["recommended"] for entrant in board.entrants)
    assert all(board.recommendation().render(language) for language in LANGUAGES)


def test_no_method_is_recommended_when_many_rows_could_not_be_read(rated):
    def skipping(count):
        return board_of(rated, {"sif": "fair", "tf": "poor"}, notes=(Message("file.skipped", count=count, lines=""),))

    assert skipping(24).choice.id == "sif"
    assert_withheld(skipping(25), "left_out")
    assert "25 of the file’s 125 rows" in str(skipping(25).recommendation())
    assert skipping(25).suggestion() is None


def test_no_method_is_recommended_when_a_page_cut_many_texts(rated):
    def cutting(count):
        note = Message("file.cut_texts", count=count, lines="", limit=5000)
        return board_of(rated, {"sif": "fair", "tf": "poor"}, notes=(note,))

    assert cutting(19).choice.id == "sif"
    assert_withheld(cutting(20), "cut")
    assert cutting(20).suggestion() is None


@pytest.mark.parametrize(
    ("others", "options", "left_out"),
    [([""] * 40, {}, 40), (list(range(40)), {}, 40), (["a", "b"] * 500, {"sample": 100}, None), ([""] * 5, {}, None)],
    ids=["unlabelled", "rare classes", "sampled", "a few unlabelled"],
)
def test_unlabelled_rows_and_rare_classes_count_as_left_out_but_sampling_does_not(rated, others, options, left_out):
    notes_from = labelled(["a", "b"] * 30 + others, **options)
    board = board_of(rated, {"sif": "fair", "tf": "poor"})
    task = replace(board.task, notes=notes_from.notes)
    advice = Leaderboard(task, "pearson", board.entrants).recommendation()
    assert (advice.key, advice.values.get("count")) == ("advice.left_out" if left_out else "advice.clear", left_out)


def test_no_method_is_recommended_beside_one_that_cannot_read_the_file(rated):
    chinese = tuple(f"下雨 {row}" for row in range(100))
    board = board_of(rated, {"tfidf": "fair", "minilm": "poor"}, unread=["minilm"], texts=chinese)
    assert_withheld(board, "cannot_read")
    assert "because minilm cannot read" in str(board.recommendation())
    offered = [entry.id for entry in board.stronger_methods]
    assert with_room_for(offered, ["tfidf", "minilm"], board) == ["tfidf", "pocket-transformer", "multilingual-minilm"]


@pytest.mark.parametrize(
    ("qualities", "changes", "expected"),
    [
        ({"sif": "fair", "bert-cls": "poor"}, {}, ["pocket-transformer", "minilm"]),
        ({"sif": "fair", "pocket-transformer": "fair"}, {}, ["minilm"]),
        ({"tfidf": "fair"}, {"texts": tuple(f"дождь {row}" for row in range(100))}, ["multilingual-minilm"]),
        ({"sif": "fair", "tfidf": "fair"}, {"unread": ["sif"]}, ["multilingual-minilm"]),
        ({"sif": "perfect", "tf": "poor"}, {}, []),
        ({"sif": "fair", "mpnet": "poor"}, {}, []),
        ({"sif": "none", "minilm": "none"}, {}, ["pocket-transformer"]),
    ],
)
def test_stronger_methods_suit_the_language_and_are_offered_only_if_all_are_weak(rated, qualities, changes, expected):
    assert [entry.id for entry in board_of(rated, qualities, **changes).stronger_methods] == expected


def test_the_suggestion_says_what_needs_a_download(rated, monkeypatch):
    monkeypatch.setattr(hub_models, "local_folder", lambda *_: None)
    text = str(board_of(rated, {"sif": "fair"}).suggestion(by_id=True))
    assert text.endswith("worth trying: pocket-transformer and minilm. minilm needs a download of 92 MB.")


@pytest.mark.parametrize(("name", "model"), [("faq-en", "e5-small"), ("faq-zh", "multilingual-minilm")])
def test_the_search_preset_is_offered_with_a_model_that_reads_the_file(name, model):
    board = Leaderboard(prepare(sample(name), Progress()), "ndcg_at_10", [])
    assert search_preset(board) == ["tfidf", "bm25", "static-distilled", model]


@pytest.mark.parametrize(
    ("name", "model", "expected"), [("faq-en", "e5-small", []), ("faq-zh", "multilingual-minilm", ["bm25"])]
)
def test_bm25_is_still_offered_beside_a_model_that_was_not_trained_for_search(name, model, expected):
    task = prepare(sample(name), Progress())
    result = score(task, encode_all(se.load("sif"), task.sentences, Progress()), Progress())
    board = Leaderboard(task, "ndcg_at_10", [Entrant(model, model, result)])
    assert [entry.id for entry in board.stronger_methods] == expected


def test_the_worst_methods_make_room_for_the_stronger_ones(rated):
    chosen = {"tf": "none", "max": "poor"} | {f"hf:{place}": "fair" for place in range(MAX_METHODS - 2)}
    assert with_room_for(["minilm"], list(chosen), board_of(rated, chosen)) == [*list(chosen)[1:], "minilm"]


@pytest.mark.parametrize(
    ("share_of_yes", "signal", "key"), [(0.5, 2, "given"), (0.44, 0, "none"), (0.05, 1.5, "rare_matches")]
)
def test_a_threshold_is_given_only_if_it_beats_guessing(share_of_yes, signal, key):
    random = np.random.default_rng(0)
    truth = random.random(600) < share_of_yes
    task = pairs(truth)
    result = with_cosines(task, (signal * truth + random.normal(size=600)) / 10)
    rule = Leaderboard(task, "average_precision", [Entrant("a", "a", result)]).threshold_rule()
    assert (rule.key, "call a pair a match" in str(rule)) == (f"advice.rule.{key}", key != "none")
    assert rule.render("zh")


@pytest.mark.parametrize("name", ["tfidf", "sif"])
def test_pairs_that_differ_only_in_word_order_get_no_threshold(data, name):
    rows = pd.read_csv(data / "pawsx_zh" / "dev.tsv.gz", sep="\t", quoting=3, nrows=1000).dropna()
    lines, answers = tuple(range(len(rows))), tuple(map(float, rows.label))
    task = prepare(Collection("pawsx", tuple(rows.text1), lines, tuple(rows.text2), None, answers), Progress())
    result = score(task, encode_all(se.load(name), task.collection.sentences, Progress()), Progress())
    assert Leaderboard(task, "f1", [Entrant(name, name, result)]).threshold_rule().key == "advice.rule.none"


def test_the_proposed_hybrid_joins_the_best_count_method_and_the_best_other(rated):
    qualities = {"tfidf": "fair", "bm25": "perfect", "mean": "none", "sif": "poor"}
    chosen = {name: BY_ID[name] for name in [*qualities, "max"]}  # the last has no score yet
    assert hybrid_order(chosen, board_of(rated, qualities)) == ["bm25", "sif", "tfidf", "mean", "max"]
