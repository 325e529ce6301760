"""Fine-tuning tiny models."""

import numpy as np
import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.tuned_models import with_tuned_weights
from sentemb_core.layers.neighbours import unit_rows
from sentemb_core.models.cards import Gain
from sentemb_core.runtime.jobs import Progress
from sentemb_core.training.tuning import trainable
from sentemb_core.training.tuning.plan import TuningPlan
from sentemb_core.training.tuning.results import tuned_method
from sentemb_core.training.tuning.splits import split
from sentemb_core.training.tuning.trainable import trainable_model
from sentemb_core.training.tuning.tuner import Tuner
from tests.support.model_layouts import LAYOUTS
from tests.support.tuning_data import collection

TEXTS = ["the dog saw the red fox " * 20, "hi", "a cat", "the hen chased tea"]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    return lambda layout: se.load(f"hf:{LAYOUTS[layout](tmp_path_factory.mktemp('layout') / 'model')}", "cpu")


@pytest.fixture(scope="module")
def static(load):
    return load("static")


def trained(method, kind="labels", should_stop=lambda: False, rows=200, **plan):
    tuner = Tuner(method, split(collection(kind, rows)), TuningPlan(**plan))
    return tuner, tuner.train(Progress(), should_stop, lambda: None)


@pytest.mark.filterwarnings("ignore::sentemb_core.SentembWarning")
@pytest.mark.parametrize(
    "layout",
    ["dense", "static", "t5 encoder", "last token", "truncated", "default prompt alone", "chat template", "router"],
)
def test_training_sees_the_vectors_of_the_method_that_it_gives(load, layout):
    method = load(layout)
    before = method.encode(TEXTS)
    tuner = Tuner(method, split(collection("triplets", 80)), TuningPlan())
    tuner._update(tuner._optimiser(), list(range(8)), rate=0.05)
    tuned = with_tuned_weights(method, tuner.model.changed_weights(), "tuned")
    for role, encode in ((None, tuned.encode), ("query", tuned.encode_query), ("document", tuned.encode_document)):
        assert tuner.model.embed(TEXTS, role).detach().numpy() == pytest.approx(unit_rows(encode(TEXTS)), abs=0.01)
    assert abs(unit_rows(tuned.encode(TEXTS)) - unit_rows(before)).max() > 0.01
    assert np.array_equal(method.encode(TEXTS), before)


@pytest.mark.parametrize("kind", ["labels", "rated", "yes-no", "labelled-pairs", "pairs", "triplets"])
def test_each_kind_of_data_gives_a_clear_gain_on_held_out_rows(static, kind):
    tuner, ending = trained(static, kind, rows=600, steps=100, learning_rate=0.1)
    tuned = tuned_method(tuner, ending, "tuned", "tiny", Progress())
    assert (ending, tuned.card.steps, tuned.card.fine_tuning.gains[0].verdict) == ("finished", 100, "better")
    assert tuned.trained_on.holds(tuner.splits.train.texts).all()
    assert not tuned.trained_on.holds(tuner.splits.test.collection.sentences).any()


def test_only_changed_weights_are_kept_and_word_embeddings_are_frozen(load):
    tuner, _ = trained(load("dense"), steps=1)
    assert {weights.dtype for weights in tuner.best.values()} == {torch.float16}
    assert [name for name in tuner.best if "word_embeddings" in name or "pooler" in name] == []
    assert "2.linear.weight" in tuner.best


def test_a_long_batch_gets_the_same_gradients_in_less_memory(load, monkeypatch):
    method, gradients = load("dense"), []
    for most in (10**6, 0):
        monkeypatch.setattr(trainable, "_MOST_TOKENS_KEPT", most)
        model = trainable_model(method)
        model.embed(TEXTS, "query")[:, 0].sum().backward()
        gradients.append(torch.cat([each.grad.flatten() for each in model.weights.values() if each.grad is not None]))
    assert gradients[0].any()
    assert torch.allclose(*gradients, atol=1e-6)


def test_timing_changes_no_weight_and_minutes_end_a_run(static):
    tuner = Tuner(static, split(collection("rated")), TuningPlan(minutes=0.002))
    assert tuner.measure_pace().step_seconds > 0
    assert tuner.model.changed_weights() == {}
    assert tuner.train(Progress(), lambda: False, lambda: None) == "finished"
    assert tuner.history.seconds >= 0.12
    assert tuner.history.step > 0


def test_a_stop_keeps_trained_weights_and_a_gain_within_the_noise_is_noted(static):
    tuner, ending = trained(static, "rated", lambda: True, learning_rate=1e-3)
    tuned = tuned_method(tuner, ending, "tuned", "tiny", Progress())
    assert (ending, tuned.card.kept_step) == ("stopped", 1)
    assert [note.key for note in tuned.notes] == ["note.tuning.specialised", "note.tuning.unclear"]
    assert Gain("spearman", 50, 40, -15, -5).verdict == "worse"


def test_weights_that_overflow_are_never_kept(static):
    tuner, ending = trained(static, "rated", learning_rate=1e9)
    assert (ending, tuner.best) == ("not-finite", {})
