"""A user's function, and vectors that were computed elsewhere, beside the built-in methods."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch

import sentemb_core as se
from tests.support.common import assert_close
from tests.support.stand_in_endpoint import vectors_of

TEXTS = ["red fox", "blue sky", "the red hen"]


@pytest.mark.parametrize("convert", [np.float64, torch.tensor, np.ndarray.tolist])
def test_a_function_may_return_any_kind_of_array(convert):
    found = se.from_function(lambda texts: convert(vectors_of(texts)), "mine").encode(["", *TEXTS])
    assert found.dtype == np.float32
    assert_close(found, np.vstack([np.zeros(16), vectors_of(TEXTS)]))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda texts: 1 / 0, "raised ZeroDivisionError"),
        (lambda texts: np.ones((2, 4)), "2 vectors.*3 texts|3 texts.*2 vectors"),
        (lambda texts: np.full((3, 4), np.inf), "finite"),
        (lambda texts: None, "mine"),
    ],
)
def test_a_faulty_function_is_named(function, message):
    with pytest.raises(se.SentembError, match=message):
        se.from_function(function, "mine").encode(TEXTS)


def test_a_function_whose_width_changes_is_refused():
    method = se.from_function(lambda texts: np.eye(len(texts)), "fitted on each batch")
    with pytest.raises(se.SentembError, match="size 1, after earlier ones of size 3"):
        method.similarity(TEXTS, ["one more"])


def test_a_function_is_explained_and_pickled():
    method = pickle.loads(pickle.dumps(se.from_function(vectors_of, "mine")))
    pair = method.explain_pair("the red hen", "red fox")
    assert (method.explain("red fox").kind, pair.tokens_a[pair.weights_a.argmax()].text) == ("leave-one-out", "red")


def test_given_vectors_are_looked_up_saved_and_pickled(tmp_path):
    method = se.from_vectors(pd.Series(TEXTS), vectors_of(TEXTS), "mine")
    method.save(tmp_path / "mine.zip")
    for each in (method, se.load(tmp_path / "mine.zip"), pickle.loads(pickle.dumps(method))):
        assert_close(each.encode([" the  red hen", "red fox"]), vectors_of(TEXTS)[[2, 0]])
        with pytest.raises(se.SentembError, match=r"only for the 3 texts.*lacks 1 .*“Red fox”"):
            each.encode(["blue sky", "Red fox"])
        with pytest.raises(se.SentembError, match="only finished vectors"):
            each.explain("red fox")


def test_a_different_count_is_refused_with_both_numbers():
    with pytest.raises(se.SentembError, match=r"2 vectors.*3 texts|3 texts.*2 vectors"):
        se.from_vectors(TEXTS, vectors_of(TEXTS[:2]), "mine")


def test_a_repeated_text_with_another_vector_gets_a_warning():
    assert se.from_vectors(["a", "b", "a"], [[1, 0], [0, 1], [1, 1e-4]], "mine").notes == []
    with pytest.warns(se.SentembWarning, match="1 repeated text has another vector.*“a”"):
        method = se.from_vectors(["a", "b", "a"], [[1, 0], [0, 1], [0, 1]], "mine")
    assert method.encode(["a"]).tolist() == [[1, 0]]


def test_one_model_scores_alike_in_all_its_forms(endpoint):
    faq = pd.DataFrame(
        {"question": [f"where is {n} or {n + 1}" for n in range(40)], "answer": [f"{n} is here" for n in range(40)]}
    )
    texts = [*faq.question, *faq.answer]
    forms = [
        se.from_function(vectors_of, "function"),
        se.from_vectors(texts, vectors_of(texts), "vectors"),
        endpoint.id,
    ]
    scores = se.evaluate(faq, [*forms, "bm25"], task="retrieval")
    assert scores.ndcg_at_10[0] == scores.ndcg_at_10[1] == scores.ndcg_at_10[2] > 0
    assert sorted(endpoint.texts) == sorted(texts)
