"""A served model in Python: the right vectors or a clear error, and a key that goes nowhere else."""

import copy
import logging
import pickle
import traceback

import numpy as np
import pytest

import sentemb_core as se
from tests.support.common import assert_close
from tests.support.stand_in_endpoint import vectors_of

KEY = "sk-not-a-real-key"
TEXTS = ["red fox", "blue sky", "the red hen"]
MANY = [f"text number {number}" for number in range(100)]


def served(endpoint, **options):
    return se.from_endpoint(endpoint.url, "tiny", **options)


def test_each_distinct_text_is_sent_once_in_batches(endpoint):
    method = served(endpoint)
    assert method.encode([]).shape[0] == len(endpoint.batches) == 0
    found = method.encode([*MANY, " ", MANY[0]])
    assert_close(found[:100], vectors_of(MANY))
    assert not found[100].any()
    assert_close(found[101], found[0])
    method.similarity(MANY[:5], ["new"])
    assert list(map(len, endpoint.batches)) == [32, 32, 32, 4, 1]


def test_prompts_go_in_front_of_queries_and_documents(endpoint):
    found = served(endpoint, query_prompt="q: ", document_prompt="d: ").search(["red hen"], TEXTS, k=1)
    assert found.rows.tolist() == [[2]]
    assert endpoint.texts == [*(f"d: {text}" for text in TEXTS), "q: red hen"]


def test_it_is_explained_by_leaving_words_out(endpoint):
    pair = se.load(endpoint.id).explain_pair("the red hen", "red fox")
    assert not pair.exact
    assert pair.tokens_a[pair.weights_a.argmax()].text == "red"


@pytest.mark.parametrize("faults", [["unordered"], [429, 429, 429], [500, 503]], ids=str)
def test_a_passing_fault_gives_the_right_vectors(endpoint, faults):
    endpoint.faults = list(faults)
    assert_close(served(endpoint).encode(TEXTS), vectors_of(TEXTS))


LASTING = {
    401: "needs a key",
    404: "has no embeddings from “tiny”",
    400: r"refused the request \(error 400: Not now",
    429: "is limiting requests",
    500: "failed, also after several tries",
    307: "redirects to another address",
    "too few": r"31 vectors.*32 texts|32 texts.*31 vectors",
    "ragged": "/v1",
    "not finite": "finite",
    "nulls": "/v1",
    "one index twice": "numbered wrongly",
    "no vectors": "something other than embeddings",
}


@pytest.mark.parametrize("fault", LASTING)
def test_a_lasting_fault_is_named_and_earlier_answers_are_kept(endpoint, fault):
    method, endpoint.faults, endpoint.fault = served(endpoint), [None], fault
    with pytest.raises(se.SentembError, match=LASTING[fault]):
        method.encode(MANY)
    endpoint.fault, endpoint.batches = None, []
    assert_close(method.encode(MANY), vectors_of(MANY))
    assert endpoint.texts == MANY[32:]


def test_a_server_that_hangs_is_waited_for_once(endpoint, monkeypatch):
    monkeypatch.setenv("SENTEMB_API_TIMEOUT", "1")
    endpoint.fault = "hang"
    with pytest.raises(se.SentembError, match="did not answer in time"):
        served(endpoint).encode(TEXTS)
    assert len(endpoint.batches) == 1


def test_a_server_that_is_not_running_is_named(endpoint, monkeypatch):
    endpoint.stop()
    monkeypatch.setattr("sentemb_core.files.endpoint_client._RETRIES", 0)
    with pytest.raises(se.SentembError, match=f"Could not reach {endpoint.url}"):
        served(endpoint).encode(TEXTS)


def test_vectors_of_two_models_are_never_mixed(endpoint):
    method = served(endpoint)
    method.encode(TEXTS[:1])
    endpoint.width = 8
    with pytest.raises(se.SentembError, match="another model than before"):
        method.encode(TEXTS)
    assert_close(method.encode(TEXTS), vectors_of(TEXTS, 8))


def test_only_our_own_variable_gives_a_key(endpoint, monkeypatch):
    others = {"OPENAI_API_KEY": "other", "OPENAI_ORG_ID": "other", "OPENAI_CUSTOM_HEADERS": "X-Secret: other"}
    for name, value in others.items():
        monkeypatch.setenv(name, value)
    served(endpoint).encode(TEXTS)
    monkeypatch.setenv("SENTEMB_API_KEY", f"{KEY}\n")
    served(endpoint).encode(TEXTS)
    served(endpoint, api_key="").encode(TEXTS)
    assert [headers.get("authorization") for headers in endpoint.headers] == [None, f"Bearer {KEY}", None]
    assert "other" not in str(endpoint.headers)


def test_a_key_is_in_no_error_log_or_pickle(endpoint, caplog, monkeypatch):
    method, endpoint.key = served(endpoint, api_key=KEY), "another"
    with caplog.at_level(logging.DEBUG), pytest.raises(se.SentembError, match="did not accept the key") as refusal:
        method.encode(TEXTS)
    shown = "".join(traceback.format_exception(refusal.value)) + caplog.text + repr(method) + repr(method.recipe)
    assert KEY not in shown
    assert KEY.encode() not in pickle.dumps(method)
    endpoint.key = KEY
    assert_close(copy.deepcopy(method).encode(TEXTS), vectors_of(TEXTS))
    endpoint.key = None
    monkeypatch.setenv("SENTEMB_API_KEY", "meant for another server")
    assert_close(pickle.loads(pickle.dumps(method)).encode(TEXTS), vectors_of(TEXTS))
    assert "authorization" not in endpoint.headers[-1]


@pytest.mark.parametrize("url", [f"http://me:{KEY}@127.0.0.1/v1", f"http://127.0.0.1/v1?key={KEY}", KEY, "file:///v1"])
def test_an_address_that_may_hold_a_secret_is_refused_without_repeating_it(url):
    with pytest.raises(se.SentembError, match="address") as refusal:
        se.from_endpoint(url, "tiny")
    assert KEY not in str(refusal.value)


def test_a_pasted_address_and_a_name_with_an_at_sign_are_understood():
    assert se.load("api:@cf/bge@http://127.0.0.1:9/v1/embeddings/").id == "api:@cf/bge@http://127.0.0.1:9/v1"


def test_it_cannot_be_saved_alone_or_joined(endpoint, tmp_path):
    joined = se.concatenate([served(endpoint), se.load("sif")])
    assert np.linalg.norm(joined.encode(TEXTS), axis=1) == pytest.approx(2**0.5, abs=1e-4)
    for method in (served(endpoint), joined):
        with pytest.raises(se.SentembError, match="cannot be saved"):
            method.save(tmp_path / "saved")
