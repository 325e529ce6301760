"""The shipped weights are what the plans make, and their cards tell the truth."""

from dataclasses import asdict

import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.presets import PRESETS
from sentemb_core.evaluation.sts import read_sts, spearman
from sentemb_core.messages import catalogue
from sentemb_core.models.storage import read_method
from sentemb_core.paths import APP_FOLDER, ASSETS
from sentemb_core.training.assets.plans import PLANS
from sentemb_core.training.data.corpora import evaluation_keys, words_key
from sentemb_core.training.data.examples import sentences_of
from sentemb_core.training.data.public_data import public_dataset
from sentemb_core.training.run import untrained

TRAINED = {entry.id: entry for entry in se.methods() if entry.trained and not entry.is_distilled}
DATA_SETS = sorted({name for plan in PLANS.values() for task in plan.tasks for name in task.data})


def card(name):
    return read_method(TRAINED[name].shipped_folder).card


def test_every_trained_id_has_a_plan_and_the_assets_fit_their_budget():
    assert PLANS.keys() == TRAINED.keys()
    assert {*TRAINED, "pocket-transformer"} == {folder.name for folder in (ASSETS / "trained").iterdir()}
    assert sum(path.stat().st_size for path in ASSETS.rglob("*") if path.is_file()) <= 60e6


@pytest.mark.parametrize("name", TRAINED)
def test_the_weights_come_from_todays_recipe_and_plan(name):
    saved, plan = read_method(TRAINED[name].shipped_folder), PLANS[name]
    assert (saved.id, saved.recipe, saved.card.schedule) == (name, TRAINED[name].recipe, asdict(plan.schedule))
    assert [(t.objective, t.settings, t.share, tuple(data.name for data in t.data)) for t in saved.card.tasks] == [
        (task.objective.name, task.objective.settings, task.share, task.data) for task in plan.tasks
    ]
    assert saved.card.departures == plan.departures.split()
    assert {f"departure.{key}" for key in saved.card.departures} <= catalogue("en").keys()


@pytest.mark.parametrize("name", TRAINED)
def test_every_card_shows_a_clear_gain_on_each_of_its_tasks(name):
    for task in card(name).tasks:
        assert task.after >= task.before + 3 if task.metric == "accuracy" else task.after <= 0.8 * task.before


@pytest.mark.parametrize("name", PRESETS["infersent"])
def test_snli_accuracy(name):
    (task,) = card(name).tasks
    assert task.data[0].test == 9824
    assert task.after >= (76 if name == "infersent-bilstm-max" else 70)


@pytest.mark.parametrize("name", TRAINED)
def test_the_docs_score_the_weights_that_ship(name):
    scores = card(name).stsb_after
    row = f"| `{name}` | {scores['en']:.2f} | {scores['zh']:.2f} | {scores['en-zh']:.2f} |"
    assert row in (APP_FOLDER / "docs/scores.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["infersent-bilstm-max", "attention-pool", "paragram-avg", "use-dan"])
def test_training_beats_the_mean_and_the_untrained_twin(name, data):
    english, recorded = read_sts(data, "test")["en"], card(name)
    twin = untrained(name, TRAINED[name].recipe, recorded.schedule["seed"], torch.device("cpu"))
    before, after = spearman(twin, english), spearman(se.load(name), english)
    assert (before, after) == pytest.approx((recorded.stsb_before["en"], recorded.stsb_after["en"]), abs=0.02)
    assert after > max(before, spearman(se.load("mean"), english) + 4)


def test_no_training_sentence_is_in_sts_b_or_held_out(data):
    barred = evaluation_keys(data)
    for name in DATA_SETS:
        dataset = public_dataset(data, name)
        assert barred.isdisjoint(map(words_key, sentences_of(dataset.train))), name
        assert set(dataset.train).isdisjoint([*dataset.dev, *dataset.test]), name
