"""A method that is scored on rows that it was trained on."""

import json
from dataclasses import replace

import numpy as np
import pytest

import sentemb_core as se
from sentemb_core.cli.main import main
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.trained_rows import find_trained_rows, trained_warnings
from sentemb_core.files.tables.samples import sample
from sentemb_core.messages import LANGUAGES
from sentemb_core.models.trained_texts import TrainedTexts
from sentemb_core.paths import ASSETS
from tests.support.made_up_tasks import labelled, pairs, searched, with_cosines

RATINGS, NOISE = np.random.default_rng(3).normal(size=(2, 200))
RATED = pairs(RATINGS)


def entrant(name, cosines, trained_rows=(), speed=None, task=RATED):
    return Entrant(name, name, with_cosines(task, cosines / 10), speed, trained_rows=frozenset(trained_rows))


def trained(name, texts):
    method = se.load(name)
    method.trained_on = TrainedTexts.of(texts)
    return method


def test_a_text_a_whole_pair_or_a_query_counts():
    seen = TrainedTexts.of(["TEXT  1", "text 3", "left 0", "left 1", "right 1", "right 2", "query 1", "document 0"])
    assert find_trained_rows(labelled(["a", "", "a", "b", "b"]), seen) == {2}  # the row without a label is not scored
    assert find_trained_rows(RATED, seen) == {1}
    assert find_trained_rows(searched([{0: 1}, {1: 1}], 2), seen) == {1}
    assert find_trained_rows(RATED, TrainedTexts()) == set()


def test_a_winner_that_saw_the_rows_is_not_recommended():
    board = Leaderboard(RATED, "pearson", [entrant("mine", RATINGS, range(3)), entrant("other", RATINGS + NOISE)])
    assert (board.choice, board.method_to_use) == (None, None)
    assert "mine has the highest Pearson correlation, 100.0, but was trained on 3 of the 200" in str(
        board.recommendation()
    )
    assert all(message.render(language) for message in trained_warnings(board) for language in LANGUAGES)


def test_a_few_trained_rows_are_excused_only_if_it_wins_without_them():
    other = entrant("other", RATINGS + NOISE)
    board = Leaderboard(RATED, "pearson", [entrant("mine", RATINGS, range(2)), other])
    assert (board.choice.id, len(trained_warnings(board))) == ("mine", 1)
    rows = np.argsort(-abs(NOISE))[:2]
    learnt = RATINGS + 1.01 * NOISE
    learnt[rows] = RATINGS[rows]
    board = Leaderboard(RATED, "pearson", [entrant("mine", learnt, rows.tolist()), other])
    assert (board.ranked[0].id, board.choice) == ("mine", None)


def test_it_is_not_chosen_for_its_speed_and_does_not_hold_back_a_better_method():
    best, close = entrant("best", RATINGS + NOISE, speed=1), entrant("mine", RATINGS + NOISE, speed=100)
    assert Leaderboard(RATED, "pearson", [best, close]).choice is close
    assert Leaderboard(RATED, "pearson", [best, replace(close, trained_rows=frozenset(range(50)))]).choice is best


def test_its_threshold_is_not_given():
    task = pairs(RATINGS > 0)
    unseen = entrant("mine", RATINGS, task=task)
    assert Leaderboard(task, "f1", [unseen]).gives_threshold
    assert not Leaderboard(task, "f1", [replace(unseen, trained_rows=frozenset(range(50)))]).gives_threshold


def test_python_warns_also_of_a_hybrids_members():
    queries = sample("faq-en").search.queries
    hybrid = se.hybrid(trained("bm25", queries[:30]), trained("static-distilled", queries[20:50]))
    with pytest.warns(se.SentembWarning) as caught:
        scores = se.evaluate(ASSETS / "samples/faq-en.tsv", [hybrid, "tf"], task="retrieval")
    assert "bm25: It was trained on 30 of the 103 scored queries" in " ".join(str(each.message) for each in caught)
    assert (scores["trained_rows"].tolist(), scores["recommended"].any()) == ([50, 0], False)
    assert "trained on 50 of the 103 scored queries" in scores["advice"][0]


def test_the_command_says_so_of_a_saved_concatenation(tmp_path, capsys):
    path = str(tmp_path / "mine.zip")
    se.concatenate([se.load("tfidf"), trained("static-distilled", sample("topics-en").texts[:90])]).save(path)
    command, warning = (
        ["evaluate", str(ASSETS / "samples/topics-en.tsv"), "--method", path],
        "90 of the 180 scored rows",
    )
    main(command)
    out, err = capsys.readouterr()
    assert all(f"{path}: It was trained on {warning}" in text for text in (out, err))
    assert "se.load" not in out
    main([*command, "--json"])
    (record,) = json.loads(capsys.readouterr().out)
    assert (record["trained_rows"], record["recommended"], warning in record["warnings"][0]) == (90, False, True)
