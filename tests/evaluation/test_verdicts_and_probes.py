"""What the leaderboard concludes, how speed is measured, and what the probes show."""

import time
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import sentemb_core as se
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.probes import Probe, ProbeOutcome, probes, run_probes
from sentemb_core.evaluation.speed import SENTENCES, sentences_a_second
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.figures.evaluation.confusion import confusion_figure
from sentemb_core.figures.evaluation.leaderboard import leaderboard_figure, leaderboard_table, speed_figure
from sentemb_core.figures.evaluation.probes import probe_figure
from sentemb_core.figures.serialisation import figure_json
from sentemb_core.messages import LANGUAGES
from sentemb_core.runtime.jobs import Progress
from tests.support.made_up_tasks import pairs, with_cosines

MARKUP = "<b>z</b> $a$"


@pytest.fixture(scope="module")
def board():
    """Of the named methods at the given speeds. `worse` has the noise of `good`, and a little more."""
    random = np.random.default_rng(3)
    ratings, noise, other_noise = random.normal(size=(3, 100))
    task = pairs(ratings)
    signals = {"good": ratings + noise, "rival": ratings + 1.1 * other_noise, "worse": ratings + 1.3 * noise}
    signals["distant"] = ratings + 1.3 * other_noise
    results = {name: with_cosines(task, signal / 10) for name, signal in (signals | {"noise": other_noise}).items()}

    def make(named=str, **speeds):
        return Leaderboard(task, "pearson", [Entrant(n, named(n), results[n], speed) for n, speed in speeds.items()])

    return make


def test_pairing_tells_apart_methods_whose_intervals_overlap(board):
    found = board(worse=100, good=1)
    good, worse = found.ranked
    assert found.estimate(worse).interval[1] > found.estimate(good).value
    assert (found.verdict(worse), found.ties(good), found.choice) == ("behind", [], good)
    assert found.recommendation().key == "advice.clear"


def test_equal_scores_are_not_called_a_lead(board):
    found = board(good=1)
    twins = replace(found, entrants=[*found.entrants, replace(found.entrants[0], id="twin", name="twin")])
    assert "Use good, or twin. They share the highest" in str(twins.recommendation())


def test_a_wide_gap_is_not_given_up_for_speed_even_if_it_may_be_luck(board):
    first, second = (entrant.id for entrant in board(good=1, distant=1).ranked)
    found = board(**{first: 10, second: 1000})
    assert found.gap(found.ranked[1]).value < -2
    assert (found.verdict(found.ranked[1]), found.recommendation().key) == ("tied", "advice.tied")
    assert found.choice.id == first


@pytest.mark.parametrize(("speed", "advice"), [(12, "advice.tied"), (40, "advice.faster"), (None, "advice.tied")])
def test_speed_decides_only_between_methods_that_cannot_be_told_apart(board, speed, advice):
    first, second = (entrant.id for entrant in board(good=1, rival=1).ranked)
    found = board(**{first: 10, second: speed, "noise": 1000})
    assert [found.verdict(entrant) for entrant in found.ranked] == ["best", "tied", "behind"]
    assert (found.recommendation().key, found.choice.id) == (advice, second if speed == 40 else first)
    assert all(second in found.recommendation().render(language) for language in LANGUAGES)


def test_nothing_is_recommended_without_evidence(board):
    task = pairs(range(5))
    few = Leaderboard(task, "spearman", [Entrant("a", "a", with_cosines(task, np.arange(5) / 10))])
    for found, advice in ((board(noise=1), "chance"), (board(good=1), "alone"), (few, "too_few")):
        assert (found.recommendation().key, found.choice) == (f"advice.{advice}", None)
    assert few.estimate(few.ranked[0]).interval is None
    assert "nan" not in leaderboard_table(few, "en") + figure_json(leaderboard_figure(few, "en")).lower()


def test_names_stay_text_and_apart_in_the_figures(board):
    found = board(lambda name: MARKUP + name, good=5, rival=5, worse=5, noise=5)
    outcomes = dict.fromkeys(probes(), ProbeOutcome(np.ones(16), np.zeros(16)))
    figures = [
        leaderboard_figure(found, "zh"),
        speed_figure(found, "zh"),
        probe_figure([MARKUP], [outcomes], None, "zh"),
    ]
    figures.append(confusion_figure(np.ones((2, 2), int), [MARKUP, "b"], 16, None, 600, "en"))
    assert not any("<b>z" in str(figure) or "$a" in str(figure) for figure in figures)
    assert "<b>z" not in leaderboard_table(found, "en")
    low, high = figures[1]["layout"]["yaxis"]["range"]
    heights = [annotation["y"] for annotation in figures[1]["layout"]["annotations"]]
    assert min(-np.diff([high, *heights, low])[1:-1]) > (high - low) / 12


def test_a_timing_counts_neither_warming_up_nor_waiting():
    batches = []

    def encode(sentences):
        batches.append(sentences)
        until = time.thread_time() + (0.01 if len(batches) > 1 else 0.1)
        while time.thread_time() < until:
            pass
        time.sleep(0.01)  # as when another visitor has the processor
        return np.zeros((len(sentences), 1))

    method = SimpleNamespace(encode=encode, device=torch.device("cpu"))
    speed = sentences_a_second(method, [str(row) for row in range(1000)], Progress())
    assert speed == pytest.approx(SENTENCES / 0.01, rel=0.2)
    assert all(batch == [str(row) for row in range(0, 1000, 5)] for batch in batches)


def test_every_probe_has_enough_items_in_both_languages():
    names = ("order", "negation", "synonyms", "typos", "numbers", "translation")
    assert list(probes()) == [Probe(name, language) for name in names for language in LANGUAGES]
    for items in probes().values():
        assert len({item.sentence for item in items}) >= 16
        assert all(len(set(item)) == 3 for item in items)
    assert all(Counter(item.same) == Counter(item.different) for item in probes()["order", "zh"])


@pytest.mark.parametrize("name", ["tfidf", "sif", "max", "maxsim"])
def test_a_bag_of_words_ties_on_every_item_of_word_order(name):
    found = run_probes(se.load(name), Progress())
    for language in LANGUAGES:
        assert (found["order", language].counts["tied"], found["order", language].score) == (16, 50)
    assert (found["translation", "en"].score > 80) == (name != "tfidf")


def test_a_tie_counts_half_and_failures_are_listed_first():
    outcome = ProbeOutcome(np.array([0.9, 0.5, 0.2, 0.8]), np.array([0.1, 0.500001, 0.6, 0.7]))
    assert (outcome.score, outcome.counts) == (62.5, {"passed": 2, "tied": 1, "failed": 1})
    assert outcome.worst_first == [2, 1, 3, 0]
