"""Every layout of model gives the vectors of sentence-transformers, and is explained, saved and copied."""

import copy
import json
import pickle

import numpy as np
import pytest
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer

import sentemb_core as se
from sentemb_core.catalogue.tuned_models import export_model, library_model_of, with_tuned_weights
from sentemb_core.figures.steps.method_steps import method_steps
from sentemb_core.models.trained_texts import TrainedTexts
from tests.support.common import LONG, SENTENCES, assert_close
from tests.support.model_layouts import LAYOUTS, RUN_WHOLE
from tests.support.tiny_models import write_bert

TEXTS = [*SENTENCES, LONG * 3, "  The Red fox.  "]
PAIR = "The dog chased the cat.", "A red fox saw the hen."
EXACT = {"linear", "static", "t5 encoder", "whole t5", "truncated", "processing settings", "chat template"}
NOT_EXACT = {"dense", "mean, then dense", "layer norm", *RUN_WHOLE}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    folders = {}

    def find(layout):
        return folders.get(layout) or folders.setdefault(
            layout, LAYOUTS[layout](tmp_path_factory.mktemp("m") / "model")
        )

    return find


def load(folder):
    return se.load(f"hf:{folder}", "cpu")


def assert_same_as_library(method, folder):
    library = SentenceTransformer(str(folder), device="cpu")
    for call in ("encode", "encode_query", "encode_document"):
        np.testing.assert_allclose(getattr(method, call)(TEXTS), getattr(library, call)(TEXTS), atol=1e-4, err_msg=call)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_vectors_are_those_of_the_library(folder_of, layout):
    assert_same_as_library(load(folder_of(layout)), folder_of(layout))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sentence_and_a_pair_are_explained(folder_of, layout):
    method = load(folder_of(layout))
    found, pair = method.explain(PAIR[0]), method.explain_pair(*PAIR)
    expected = (
        "leave-one-out" if layout in RUN_WHOLE else "weights" if layout in ("static", "model2vec") else "attention"
    )
    assert found.kind == expected
    assert [token.text for token in found.tokens if not token.special][:3] == ["The", "dog", "chased"]
    assert pair.score == pytest.approx(method.similarity(PAIR)[0, 1], abs=1e-5)
    if layout in EXACT | NOT_EXACT:
        assert pair.exact == (layout in EXACT)
    if pair.exact:
        assert pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-4)
    else:
        assert pair.weights_a.any()
    trace = method.trace(PAIR[0])
    assert_close(trace.vectors[-1].view.values, method.encode(PAIR[:1]))
    assert method_steps(PAIR[0], method, found, trace, "Tiny", "zh").data


@pytest.mark.parametrize(
    "layout", ["dense", "processing settings", "chat template", "weighted mean", "shorter queries"]
)
def test_a_cut_is_reported_where_the_model_stops_reading(folder_of, layout):
    method, text = load(folder_of(layout)).for_queries(), "the dog saw the red fox " * 20
    assert method.cut_rows(["hi", text]) == [1]
    cut_at = method.read(text).cut_at
    assert_close(method.encode([text[:cut_at]]), method.encode([text]))
    assert not np.allclose(method.encode([text[:cut_at].rpartition(" ")[0]]), method.encode([text]), atol=1e-5)


@pytest.mark.parametrize("layout", ["dense", "static", "chat template", "router"])
def test_a_model_is_saved_pickled_and_copied(folder_of, layout, tmp_path):
    method = load(folder_of(layout))
    method.explain(PAIR[0])
    method.save(tmp_path / "saved")
    for other in (se.load(tmp_path / "saved", "cpu"), pickle.loads(pickle.dumps(method)), copy.deepcopy(method)):
        assert_close(other.encode_query(TEXTS), method.encode_query(TEXTS))
        assert_close(other.explain(PAIR[1]).weights, method.explain(PAIR[1]).weights)
        assert other.notes == []


def test_a_model_that_takes_pictures_reads_a_pictures_path_as_text(folder_of, tmp_path):
    Image.new("RGB", (32, 32)).save(path := tmp_path / "picture.png")
    method = load(folder_of("clip"))
    while_it_exists = method.encode([str(path)])
    path.unlink()
    assert_close(method.encode([str(path)]), while_it_exists)


def test_a_token_beyond_the_table_is_unknown(folder_of):
    tokens = load(folder_of("one token more than the table")).explain("the <image_soft_token> fox").tokens
    assert [token.text for token in tokens if not token.known] == ["<image_soft_token>"]


def test_adjustments_follow_the_models_own_steps(folder_of):
    method = se.build(vectors=f"hf:{folder_of('truncated')}", pooling="model", adjustments=["z-score"], device="cpu")
    assert method.encode(PAIR).shape == (2, 6)
    with pytest.raises(se.SentembError, match="only sentence-transformers can run"):
        se.build(vectors=f"hf:{folder_of('router')}", pooling="max")


@pytest.mark.parametrize("layout", ["truncated", "causal without a list of steps", "processing settings"])
def test_a_method_saved_in_format_1_keeps_its_vectors(folder_of, layout, tmp_path):
    """That format took the mean of the plain text's states, whatever these models asked for."""
    folder = folder_of(layout)
    load(folder).save(tmp_path)
    manifest = json.loads((tmp_path / "method.json").read_bytes())
    (tmp_path / "method.json").write_text(json.dumps(manifest | {"format_version": 1, "depends_on": {}}))
    first = SentenceTransformer(str(folder), device="cpu")[0]
    with torch.no_grad():
        mean = first.auto_model(**first.tokenizer(PAIR[0], return_tensors="pt")).last_hidden_state.mean(1)
    for _ in range(2):
        method = se.load(tmp_path, "cpu")
        assert_close(method.encode(PAIR[:1]), mean / mean.norm() if layout == "truncated" else mean)
        assert [note.key for note in method.notes] == ["note.older_reading"]
        method.save(tmp_path)


def test_a_saved_method_says_when_its_folder_has_changed(bert, tmp_path):
    load(bert).save(tmp_path / "saved")
    write_bert(bert, initializer_range=0.2)
    assert [note.key for note in se.load(tmp_path / "saved").notes] == ["note.other_revision"]


@pytest.mark.parametrize("layout", ["dense", "static", "t5 encoder", "router", "default prompt alone"])
def test_tuned_weights_are_kept_and_exported(folder_of, layout, tmp_path):
    original = load(folder_of(layout))
    before = original.encode(TEXTS)
    weights = {name: (1.1 * values + 0.01).half() for name, values in library_model_of(original).named_parameters()}
    tuned = with_tuned_weights(original, weights, "tuned")
    tuned.trained_on = TrainedTexts.of(PAIR[:1])
    assert not np.allclose(tuned.encode(TEXTS), before, atol=1e-3)
    assert_close(original.encode(TEXTS), before)
    tuned.save(tmp_path / "saved.zip")
    export_model(tuned, tmp_path / "exported")
    assert_same_as_library(tuned, tmp_path / "exported")
    for other in (se.load(tmp_path / "saved.zip", "cpu"), se.load(tmp_path / "exported", "cpu")):
        assert_close(other.encode(TEXTS), tuned.encode(TEXTS))
        assert list(other.trained_on.holds(PAIR)) == [True, False]
        assert other.notes == []


def test_a_damaged_training_record_does_not_keep_a_model_from_loading(bert):
    (bert / "sentemb-training").mkdir()
    assert [note.key for note in load(bert).notes] == ["note.no_training_record"]


def test_a_catalogue_pooling_is_exported_with_the_model(hub, tmp_path):
    export_model(method := se.load("bert-cls", "cpu"), tmp_path / "exported")
    assert_same_as_library(method, tmp_path / "exported")
