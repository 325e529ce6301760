"""The count methods, against scikit-learn, against bm25s and against values worked by hand."""

from dataclasses import replace

import bm25s
import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import sentemb_core as se
from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.models import lsa
from sentemb_core.models.recipe import step
from sentemb_core.text.fast import spacing
from sentemb_core.text.reference import reference_sentences
from sentemb_core.text.tokeniser import words
from tests.support.common import SENTENCES, assert_close, ready
from tests.support.steps import steps_of

CORPUS = ["the dog saw the dog", "the cat saw birds", "birds sing", "dog bites man", "man bites dog and cat", "we sing"]
QUERIES = [*CORPUS, "the unseen dog saw"]


def varied(name, **changes):
    return assemble(name, replace(BY_ID[name].recipe, **changes), torch.device("cpu"))


def lsa_of(dimensions, corpus):
    return varied("lsa", adjustments=(step("lsa", dimensions=dimensions),)).fit(corpus)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("one-hot", CountVectorizer(binary=True)),
        ("tf", CountVectorizer()),
        ("idf", TfidfVectorizer(binary=True, norm=None)),
        ("tfidf", TfidfVectorizer()),
        ("tfidf-ngram", TfidfVectorizer(ngram_range=(1, 2))),
    ],
)
def test_counts_are_those_of_scikit_learn(name, reference):
    assert_close(ready(name, [*CORPUS, "", "?!"]).encode(QUERIES), reference.fit(CORPUS).transform(QUERIES))


def test_idf_by_hand():
    assert_close(ready("idf", ["a b", "a c", "a"]).encode(["a a b"]), [[1, 1 + np.log(2), 0]])


def test_character_ngrams():
    corpus = [*CORPUS, "我喜欢喝茶", "我喜欢咖啡"]
    method = varied("tfidf", tokens=step("characters", ngrams=[1, 3])).fit(corpus)
    reference = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), preprocessor=lambda text: text.replace(" ", ""))
    assert_close(method.encode(corpus), reference.fit_transform(corpus))
    pair = method.explain_pair(*corpus[-2:])
    assert pair.matrix.sum() == pytest.approx(pair.score, abs=1e-5)


def test_an_ngram_is_shared_equally_among_its_words():
    # Both sentences are (a, b, "a b") / √3, and each word holds itself and half of the pair.
    assert_close(ready("tfidf-ngram", ["a b"]).explain_pair("a b", "a b").matrix * 12, [[5, 1], [1, 5]])


def test_words_outside_the_corpus_are_marked():
    assert [token.known for token in ready("tf", CORPUS).explain("the unseen dog").tokens] == [True, False, True]


def test_a_corpus_without_words_is_refused():
    with pytest.raises(se.SentembError, match="contain no words"):
        se.load("tfidf").fit(["", "?!"])


@pytest.mark.parametrize("corpus", [CORPUS, [*CORPUS, *CORPUS[:3] * 4]], ids=["wide", "tall"])
@pytest.mark.parametrize("exact_up_to", [1500, 0], ids=["exact", "randomised"])
def test_lsa_projects_on_the_top_singular_vectors(corpus, exact_up_to, monkeypatch):
    monkeypatch.setattr(lsa, "_EXACT_UP_TO", exact_up_to)
    tfidf = TfidfVectorizer().fit(corpus)
    expected = tfidf.transform(QUERIES) @ np.linalg.svd(tfidf.transform(corpus).toarray())[2][:3].T
    found = lsa_of(3, corpus).encode(QUERIES)
    assert_close(found * np.sign((found * expected).sum(0)), expected)  # the sign of a topic is arbitrary


def test_lsa_cuts_only_at_a_gap():
    corpus = ["red fox", "red hen", "tea", "train", "snow"]  # the last three are equally strong topics
    method = lsa_of(2, corpus)
    assert "keeps 1 topic instead of 2" in str(method.notes[0])
    assert method.encode(corpus).any(1).tolist() == [True, True, False, False, False]


@pytest.fixture(scope="module")
def documents():
    """Enough text for the array path, with empty and repeated documents, and words too long for its keys."""
    long_words = "internationalisation internationalisations fifteen15fifteen 中华人民共和国 internationalisation"
    return ["", *reference_sentences("en")[:200], "?!", *reference_sentences("zh")[:200], *SENTENCES * 2, long_words]


ASKED = ["the dog saw the dog", "The THE the", "zzzunseen", "", "我喜欢喝茶", "internationalisation of a man", "tea"]


@pytest.mark.parametrize("settings", [{}, {"k1": 0.9, "b": 0.4}, {"k1": 3, "b": 1}], ids=str)
def test_bm25_scores_are_those_of_bm25s(settings, documents, tmp_path):
    reference = bm25s.BM25(**settings)
    reference.index(list(map(words, documents)), show_progress=False)
    expected = np.stack([reference.get_scores(words(query) or ["zzzunseen"]) for query in ASKED])
    method = se.build(vectors="one-hot", pooling=se.part("bm25", **settings)) if settings else se.load("bm25")
    assert expected.max() > 3
    assert_close(method.index_documents(documents)(ASKED), expected, 1e-6)
    method.fit(documents).save(tmp_path)
    for query, scores in zip(ASKED[:2], expected, strict=False):  # a single query takes a path of its own
        assert_close(se.load(tmp_path).index_documents(documents)([query])[0], scores, 1e-6)
    found = method.search(ASKED, documents, k=3)
    assert_close(found.scores[0], np.sort(expected[0])[:-4:-1], 1e-6)
    assert found.rows[0, 0] < found.rows[0, 1]  # the same text twice
    assert (found.rows[2:4] == -1).all()


def test_bm25_by_hand_counts_unknown_words_in_the_length():
    method = ready("bm25", ["a b", "a", ""])  # the mean length is 1
    weight = np.log(1 + 2.5 / 1.5) * 2 / (2 + 1.5 * (0.25 + 0.75 * 3))
    for encode in (method.encode, method.encode_query, method.encode_document):
        assert_close(encode(["b unseen b"]), [[0, weight]])
    shown = steps_of(method, "b unseen b", "en").data
    (scene,) = (scene for scene in shown["scenes"] if "reads" in scene)
    _, *factors, product = (column["values"][0] for column in scene["columns"])
    assert (factors[0], factors[1] * factors[2], product) == pytest.approx((2, weight, weight), abs=1e-5)
    assert any("a length of 3, and the average is 1.0" in each["text"] for each in shown["steps"])


@pytest.mark.parametrize(
    "arguments", [{"pooling": se.part("bm25", b=2)}, {"pooling": se.part("bm25", k1="x")}, {"adjustments": ["lsa"]}]
)
def test_bm25_refuses_wrong_settings(arguments):
    with pytest.raises(se.SentembError):
        se.build(**{"vectors": "one-hot", "pooling": "bm25"} | arguments)


@pytest.mark.parametrize("name", ["one-hot", "tfidf", "tfidf-ngram", "bm25", "lsa"])
def test_one_pass_over_large_batches_gives_the_vectors_of_single_sentences(name, documents, monkeypatch):
    monkeypatch.setattr(spacing, "_BATCH_CHARACTERS", 6000)
    fitted, vectors = se.load(name).fit_and_encode(documents)
    assert_close(se.load(name).fit(documents).encode(documents), vectors)
    assert {word for document in documents for word in words(document)} <= {*fitted.state()["vocabulary"]}
    for row in (0, 1, 250, len(documents) - 1):
        assert_close(fitted.encode([documents[row]]), vectors[row : row + 1])
    if name != "bm25":
        scores = fitted.document_scorer(documents, vectors)(ASKED)
        assert_close(np.nan_to_num(scores, neginf=0), fitted.similarity(ASKED, documents))
