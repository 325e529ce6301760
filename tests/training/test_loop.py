"""The loop: seeded, resumable, and safe when a run goes wrong."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import sentemb_core as se
from sentemb_core.runtime.devices import choose_device
from sentemb_core.training.objectives.labels import Classification
from sentemb_core.training.run import train
from tests.support import toy_data
from tests.support.common import SENTENCES, assert_close
from tests.support.toy_runs import BIGRU, CPU, QUICK, TASKS, WORDS, check_gain, run_of

RECIPE = replace(BIGRU, encoders=WORDS.encoders + BIGRU.encoders)
RUN = run_of(
    RECIPE, "classification", toy_data.labelled, replace(QUICK, steps=24, checks=4, dropout=0.2, learning_rate=2e-3)
)


class Killed(Exception):
    pass


def kill_at(last):
    def report(step, _):
        if step == last:
            raise Killed

    return report


def with_schedule(**changes):
    return replace(RUN, schedule=replace(RUN.schedule, **changes))


@pytest.fixture(scope="module")
def whole():
    return train(RUN, CPU)


@pytest.fixture
def checkpoint(tmp_path):
    with pytest.raises(Killed):
        train(RUN, CPU, tmp_path / "checkpoint", kill_at(15))
    return tmp_path / "checkpoint"


def test_the_seed_decides_the_weights_and_leaves_the_callers_generator_alone(whole):
    state = torch.get_rng_state()
    assert np.array_equal(train(RUN, CPU).encode(SENTENCES), whole.encode(SENTENCES))
    assert not np.allclose(train(with_schedule(seed=1), CPU).encode(SENTENCES), whole.encode(SENTENCES), atol=0.01)
    assert torch.equal(torch.get_rng_state(), state)


def test_a_killed_run_resumes_to_the_very_same_weights(whole, checkpoint):
    steps = []
    resumed = train(RUN, CPU, checkpoint, lambda step, _: steps.append(step))
    assert steps == list(range(13, 25))
    assert resumed.card.curve == whole.card.curve
    assert resumed.card.kept_step > 12
    assert np.array_equal(resumed.encode(SENTENCES), whole.encode(SENTENCES))


def test_another_runs_checkpoint_is_refused_and_kept(checkpoint):
    content = checkpoint.read_bytes()
    for run in (with_schedule(seed=1), replace(RUN, tasks=run_of(RECIPE, "nli", toy_data.inference).tasks)):
        with pytest.raises(se.SentembError, match="other data or settings"):
            train(run, CPU, checkpoint)
    assert checkpoint.read_bytes() == content


def test_a_damaged_or_newer_checkpoint_is_refused(checkpoint):
    content = checkpoint.read_bytes()
    for changed, message in (
        (content[:-9], "damaged"),
        (content.replace(b'"step\\": 12', b'"step\\": []'), "damaged"),
        (content.replace(b'version\\": 1', b'version\\": 2'), "Upgrade"),
    ):
        checkpoint.write_bytes(changed)
        with pytest.raises(se.SentembError, match=message):
            train(RUN, CPU, checkpoint)


def test_a_run_stops_early_and_keeps_its_best_step():
    card = train(with_schedule(steps=1000, checks=100, patience=2, learning_rate=1e-2), CPU).card
    assert card.ending == "no-gain"
    assert card.steps == card.kept_step + 20 < 1000
    assert next(check for check in card.curve if check.step == card.kept_step).dev == max(c.dev for c in card.curve)


def test_a_loss_that_stops_being_finite_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    def spoil(step, _):
        if step == 15:
            monkeypatch.setattr(
                Classification, "features", lambda self, vectors: vectors * (np.nan if self.training else 1)
            )

    method = train(RUN, CPU, tmp_path / "checkpoint", spoil)
    assert (method.card.ending, method.card.steps) == ("not-finite", 12)
    assert np.isfinite(method.encode(SENTENCES)).all()
    assert all(tensor.isfinite().all() for tensor in load_file(tmp_path / "checkpoint").values())


def test_what_was_scored_is_what_is_saved_in_half_the_room(whole, tmp_path):
    whole.save(tmp_path)
    loaded = se.load(tmp_path, "cpu")
    assert np.array_equal(loaded.encode(SENTENCES), whole.encode(SENTENCES))
    assert loaded.card == whole.card
    tensors = load_file(next(tmp_path.glob("*.safetensors")))
    assert {tensor.dtype for tensor in tensors.values()} == {torch.float16, torch.int8, torch.uint8}
    assert len(tensors["encoder0.vectors"]) == len(toy_data.ANIMALS + toy_data.FILLERS)
    assert not any("head" in name for name in tensors)


@pytest.mark.gpu
@pytest.mark.parametrize("objective", TASKS)
def test_each_objective_learns_on_a_gpu(objective, tmp_path):
    recipe, make, bound = TASKS[objective]
    method = train(run_of(recipe, objective, make), choose_device("auto"), tmp_path / "checkpoint")
    check_gain(method.card.tasks[0], bound)
    method.save(tmp_path)
    assert_close(se.load(tmp_path, "cpu").encode(SENTENCES), method.encode(SENTENCES), 1e-2)
