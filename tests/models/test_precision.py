"""Fast precision keeps the vectors, and never reaches an explanation. A CPU emulates the number types that it lacks."""

import copy
import pickle

import numpy as np
import pytest
import torch
import transformers

import sentemb_core as se
from sentemb_core.layers.sources import fast_networks
from sentemb_core.models import pipeline
from sentemb_core.models.identity import identity_of
from tests.support.common import LONG, SENTENCES, assert_close
from tests.support.model_layouts import LAYOUTS
from tests.support.tiny_models import add_settings, write_bert, write_roberta

TEXTS = [*SENTENCES, "", LONG * 3]
DEVICES = ["cpu", pytest.param("auto", marks=pytest.mark.gpu)]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return f"hf:{add_settings(write_bert(tmp_path_factory.mktemp('bert'), initializer_range=0.1))}"


@pytest.fixture
def bfloat16(monkeypatch):
    monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.bfloat16)


def least_cosine(found, expected):
    found, expected = found[expected.any(1)], expected[expected.any(1)]
    return ((found * expected).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)).min()


@pytest.mark.parametrize("has_onednn", [True, False])
def test_the_fused_layers_do_the_arithmetic_of_bert(tmp_path, monkeypatch, has_onednn):
    monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.float32)
    if not has_onednn:
        monkeypatch.setattr(fast_networks, "_onednn_has", lambda _: False)
    exact = se.load(f"hf:{write_bert(tmp_path)}", "cpu")
    fast = exact.with_precision("fast")
    assert isinstance(fast.model.in_fast_precision(fast.source.fast_dtype), fast_networks.FusedBert)
    assert_close(fast.encode(TEXTS), exact.encode(TEXTS))
    assert identity_of(fast) == identity_of(exact)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_sixteen_bits_change_the_vectors_only_slightly(bert, monkeypatch, dtype):
    monkeypatch.setattr(pipeline, "fast_float", lambda _: getattr(torch, dtype))
    fast, exact = se.load(bert, "cpu", precision="fast"), se.load(bert, "cpu")
    found, expected = fast.encode(TEXTS), exact.encode(TEXTS)
    assert (fast.precision, fast.number_type, exact.precision, exact.number_type) == ("fast", dtype, "exact", "float32")
    assert found.dtype == np.float32
    assert least_cosine(found, expected) >= 0.999
    assert np.abs(found - expected).max() > 1e-5
    assert not found[TEXTS.index("")].any()
    assert identity_of(fast) != identity_of(exact)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("layout", ["dense", "t5 encoder", "chat template", "static", "router"])
def test_other_layouts_keep_their_vectors(tmp_path, monkeypatch, layout, device):
    if device == "cpu":
        monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.bfloat16)
    name = f"hf:{LAYOUTS[layout](tmp_path / 'model')}"
    found = se.load(name, device, precision="fast").encode_query(TEXTS)
    assert least_cosine(found, se.load(name, "cpu").encode_query(TEXTS)) >= 0.999


@pytest.mark.gpu
def test_a_gpu_computes_in_float16(bert):
    fast = se.load(bert, precision="fast")
    assert fast.number_type == "float16"
    assert least_cosine(fast.encode(TEXTS), se.load(bert, "cpu").encode(TEXTS)) >= 0.999
    assert fast._on_cpu().number_type == "float32"


@pytest.mark.usefixtures("bfloat16")
def test_explanations_are_exact(bert):
    exact = se.load(bert, "cpu", query_prompt="query: ")
    for method in (exact, se.concatenate([exact, se.load("sif", "cpu")])):
        fast = method.with_precision("fast")
        assert fast.number_type == "bfloat16"
        assert np.array_equal(fast.explain(TEXTS[0]).weights, method.explain(TEXTS[0]).weights)
        assert fast.explain_pair(*TEXTS[:2]).score == method.explain_pair(*TEXTS[:2]).score
        assert fast.explain_search(*TEXTS[:2]).score == method.explain_search(*TEXTS[:2]).score
        assert fast.for_queries().number_type == "bfloat16"


def test_a_model_that_overflows_stays_in_float32(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.float16)
    model = transformers.AutoModel.from_pretrained(write_roberta(tmp_path))
    model.encoder.layer[0].output.dense.bias.data[0] = 1e6
    model.save_pretrained(tmp_path)
    exact = se.load(f"hf:{tmp_path}", "cpu")
    assert_close(exact.with_precision("fast").encode(TEXTS), exact.encode(TEXTS))


@pytest.mark.usefixtures("bfloat16")
def test_a_model_that_magnifies_the_rounding_stays_in_float32(tmp_path):
    fast = se.load(f"hf:{write_bert(tmp_path, initializer_range=3.0)}", "cpu", precision="fast")
    assert (fast.precision, fast.number_type) == ("fast", "float32")


@pytest.mark.usefixtures("bfloat16")
def test_a_copy_stays_fast_and_a_saved_method_does_not(bert, tmp_path):
    fast = se.load(bert, "cpu", precision="fast")
    for other in (pickle.loads(pickle.dumps(fast)), copy.deepcopy(fast)):
        assert np.array_equal(other.encode(TEXTS), fast.encode(TEXTS))
    fast.save(tmp_path)
    assert se.load(tmp_path, "cpu").precision == "exact"
    assert se.load(tmp_path, "cpu", precision="fast").number_type == "bfloat16"


def test_a_method_without_a_model_has_one_precision():
    assert se.load("sif", precision="fast").precision == "exact"
    with pytest.raises(se.SentembError, match="exact or fast"):
        se.load("sif", precision="half")
