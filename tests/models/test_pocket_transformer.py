"""The pocket transformer as it ships. Tests over the whole catalogue cover what it shares with other methods."""

from dataclasses import asdict

import numpy as np
import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.entries import POCKET
from sentemb_core.catalogue.tuned_models import with_tuned_weights
from sentemb_core.cli.main import main
from sentemb_core.evaluation.probes import Probe, run_probes
from sentemb_core.evaluation.sts import read_sts, spearman
from sentemb_core.layers.neighbours import unit_rows
from sentemb_core.messages import catalogue
from sentemb_core.paths import APP_FOLDER, ASSETS
from sentemb_core.runtime.jobs import Progress
from sentemb_core.training.pocket import plan
from sentemb_core.training.tuning.plan import TuningPlan
from sentemb_core.training.tuning.splits import split
from sentemb_core.training.tuning.trainable import trainable_model
from sentemb_core.training.tuning.tuner import Tuner
from tests.support.common import assert_close
from tests.support.tuning_data import collection

TEXTS = ["The bank raised its rates.", "我们明天从北京去上海。", "a hen " * 200]


@pytest.fixture(scope="module")
def pocket():
    return se.load(POCKET.id, "cpu")


def test_it_comes_from_todays_plan_and_takes_at_most_6_mb(pocket):
    card = pocket.card
    assert (pocket.recipe, card.schedule) == (POCKET.recipe, asdict(plan.SCHEDULE))
    assert (card.tasks[0].settings, card.departures) == (asdict(plan.LOSS), list(plan.DEPARTURES))
    assert {f"departure.{key}" for key in card.departures} <= catalogue("en").keys()
    assert sum(path.stat().st_size for path in POCKET.shipped_folder.iterdir()) < 5.95e6


def test_its_card_and_the_docs_have_its_real_scores(pocket, data):
    scores = {language: spearman(pocket, pairs) for language, pairs in read_sts(data, "test").items()}
    assert scores == pytest.approx(pocket.card.stsb_after, abs=0.02)
    row = " | ".join([f"`{POCKET.id}`", *(f"{score:.2f}" for score in pocket.card.stsb_after.values())])
    assert row in (APP_FOLDER / "docs/scores.md").read_text("utf-8")


def test_it_beats_the_static_table_on_word_order_and_negation(pocket):
    ours, static = (run_probes(method, Progress()) for method in (pocket, se.load("static-distilled")))
    for probe in (Probe(name, language) for name in ("order", "negation") for language in ("en", "zh")):
        assert ours[probe].score > static[probe].score, probe


def test_every_head_of_every_layer_has_attention_of_its_own(pocket):
    explanation = pocket.explain("The old dog chased a cat")
    heads = [np.asarray(view.values) for name, view in explanation.views.items() if "head" in name]
    assert (explanation.kind, len(heads), len({head.tobytes() for head in heads})) == ("attention", 24, 24)
    assert_close(np.sum(heads, axis=2), np.ones((24, 6)))


def test_it_reads_256_words_and_says_where_it_stops(pocket):
    start = "the dog saw a cat " * 51
    assert (pocket.explain(f"{start}river").cut_at, pocket.explain(f"{start}river bank").cut_at) == (
        None,
        len(start) + 5,
    )
    river, violin = pocket.encode([f"{start}river", f"{start}violin"])
    assert abs(river - violin).max() > 1e-4
    with pytest.warns(se.SentembWarning):
        assert_close(pocket.encode([f"{start}river bank"])[0], river)


@pytest.mark.filterwarnings("ignore::sentemb_core.SentembWarning")
def test_fine_tuning_sees_the_vectors_of_the_method_that_it_gives(pocket):
    before = pocket.encode(TEXTS)
    tuner = Tuner(pocket, split(collection("triplets", 80)), TuningPlan())
    tuner._update(tuner._optimiser(), list(range(8)), rate=0.01)
    after = with_tuned_weights(pocket, tuner.model.changed_weights(), "tuned").encode([*TEXTS, "?!"])
    assert_close(tuner.model.embed([*TEXTS, "?!"], None).detach().numpy(), unit_rows(after), 2e-3)
    assert abs(unit_rows(after[:3]) - unit_rows(before)).max() > 0.02
    assert (pocket.encode(TEXTS) == before).all()


def test_fine_tuning_on_long_texts_keeps_only_one_pass_in_memory(pocket):
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: kept.append(tensor.nbytes) or tensor, lambda t: t):
        trainable_model(pocket).embed(["the red hen " * 90] * 20, None)
    assert sum(kept) < 20e6  # each of these texts has 21 MB of activations


def test_the_command_fine_tunes_it_and_can_go_on_from_the_result(tmp_path, capsys):
    data, first = str(ASSETS / "samples" / "tickets-zh.tsv"), tmp_path / "first"
    assert not main(["train", data, "--method", POCKET.id, "--steps", "5", "--out", str(first)])
    assert "on the test set" in capsys.readouterr().out
    assert not main(["train", data, "--method", str(first), "--steps", "5", "--out", str(tmp_path / "second")])
    assert se.load(tmp_path / "second").card.fine_tuning.original == "first"
