"""What every method promises. The catalogue supplies the methods, and an entry's flags say which promises apply."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import BuiltEntry
from sentemb_core.catalogue.formulas import stacked, step_formula
from sentemb_core.messages import LANGUAGES, catalogue
from sentemb_core.text.reference import reference_sentences
from tests.support.common import BLANK, LONG, SENTENCES, TEXT, assert_close, dense, ready, seeded, write_vectors
from tests.support.steps import steps_of

pytestmark = pytest.mark.usefixtures("module_hub")

OTHER_CORPUS = [
    "Tea is hot.",
    "The cat sat by the dog.",
    "Trains run late.",
    "我们去看电影。",
    "A red hen.",
    "Hi, you.",
]


BUILT = {
    "whitened": lambda _: se.build(adjustments=["z-score", se.part("whiten", size=4), "unit-length"]),
    "gru-last-state": lambda _: se.build(encoder="gru-decay", pooling="last-state", adjustments=["remove-components"]),
    "model-layer": lambda _: se.build(vectors=se.part("hf:google-bert/bert-base-uncased", layer="first-last")),
    "own-vectors": lambda folder: se.build(vectors=se.read_vectors(write_vectors(folder / "own.vec")), pooling="sif"),
    "sparse-concatenation": lambda _: se.concatenate([se.load("tfidf"), se.load("vib")]),
    "piece-concatenation": lambda _: se.concatenate([se.load("sif"), se.load("minilm")]),
    "inexact-concatenation": lambda _: se.concatenate([se.load("max"), se.load("phash")]),
}

# These methods' vectors are not a sum of one term for each token, so they explain a pair by leaving words out.
NOT_EXACT = {
    *("log-sum-exp", "power-mean", "ahash", "dhash", "phash", "whash", "skip-thought", "quick-thought", "cmow"),
    *("paragram-dan", "paragram-rnn", "paragram-irnn", "paragram-lstm", "use-dan", "conversation", "gensen"),
    *("infersent-lstm", "infersent-gru", "infersent-bigru", "bert-cls", "bert-zh-cls"),
    *("gru-last-state", "inexact-concatenation"),
}


@pytest.fixture(scope="module", params=[*BY_ID, *BUILT])
def entry(request, module_hub, tmp_path_factory):
    """A built method is known by the file that it was saved to."""
    if request.param in BY_ID:
        return BY_ID[request.param]
    folder = tmp_path_factory.mktemp("built")
    method = BUILT[request.param](folder)
    method.save(folder / "method.zip")
    return BuiltEntry(str(folder / "method.zip"), "built", method.recipe, name=request.param)


@pytest.fixture(scope="module")
def method(entry, module_hub):
    return ready(entry.id)


def rows(entry, method, sentences):
    """One row for each sentence: its vector or, where there is none, its similarities to fixed sentences."""
    return dense(method.encode(sentences)) if entry.has_vector else method.similarity(sentences, SENTENCES)


def check_explanation(method, sentence):
    found = method.explain(sentence)
    assert found.kind in {"weights", "attention", "selection", "leave-one-out"}
    assert found.weights.shape == (len(found.tokens),)
    assert np.isfinite(found.weights).all()
    for token in found.tokens:
        assert 0 <= token.start <= token.end <= len(sentence)
        assert token.start == token.end if token.special else token.text == sentence[token.start : token.end] != ""
    starts = [token.start for token in found.tokens if not token.special]
    assert starts == sorted(starts)
    for view in found.views.values():
        assert np.asarray(view).shape == (len(view.rows), len(view.columns))
        assert np.isfinite(view.values).all()
    return found


def check_pair(method, a, b):
    pair = method.explain_pair(a, b)
    assert pair.score == pytest.approx(method.similarity([a], [b])[0, 0], abs=1e-5)
    assert (pair.weights_a.shape, pair.weights_b.shape) == ((len(pair.tokens_a),), (len(pair.tokens_b),))
    assert np.isfinite([*pair.weights_a, *pair.weights_b]).all()
    if pair.exact:
        assert pair.matrix.shape == (len(pair.tokens_a), len(pair.tokens_b))
        assert pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-4)
    else:
        assert pair.matrix is None
    return pair


def test_vectors_have_the_promised_type(entry, method):
    if not entry.has_vector:
        with pytest.raises(se.SentembError):
            method.encode(SENTENCES)
        return
    vectors, none = method.encode(SENTENCES), method.encode([])
    for found in (vectors, none):
        assert isinstance(found, sparse.csr_matrix if entry.sparse else np.ndarray)
        assert found.dtype == np.float32
    assert (vectors.shape[0], none.shape) == (len(SENTENCES), (0, vectors.shape[1]))
    assert np.isfinite(dense(vectors)).all()
    assert len(np.unique(dense(vectors), axis=0)) > len(SENTENCES) / 2


def test_a_sentence_is_the_same_alone_and_in_any_batch(entry, method):
    alone = np.concatenate([rows(entry, method, [sentence]) for sentence in SENTENCES])
    assert_close(rows(entry, method, SENTENCES), alone)
    assert_close(rows(entry, method, ["", *SENTENCES[::-1], LONG * 3])[1:-1], alone[::-1])


def test_sentences_without_words_are_zeros(entry, method):
    found = rows(entry, method, [*BLANK, SENTENCES[0]])
    assert not found[:-1].any()
    assert found[-1].any()
    assert not method.similarity(BLANK, [*BLANK, *SENTENCES]).any()
    assert check_explanation(method, " ").tokens == []
    assert check_pair(method, "?!", SENTENCES[0]).score == 0


def test_similarity(entry, method):
    scores = method.similarity(SENTENCES)
    assert scores.dtype == np.float32
    assert_close(scores.diagonal(), np.ones(len(SENTENCES)))
    assert_close(method.similarity(SENTENCES[:2], SENTENCES), scores[:2])
    assert method.similarity([], SENTENCES).shape == (0, len(SENTENCES))
    assert method.similarity(SENTENCES, []).shape == (len(SENTENCES), 0)
    if entry.has_vector:
        vectors = dense(method.encode(SENTENCES)).astype(float)
        units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        assert_close(scores, units @ units.T)


def test_fitting_is_needed_only_where_the_entry_says(entry, method):
    fresh = se.load(entry.id, "cpu")
    if entry.needs_fit:
        for use in (lambda: fresh.encode(["a"]), lambda: fresh.explain("a"), lambda: fresh.explain_pair("a", "b")):
            with pytest.raises(se.SentembError, match="must be fitted first"):
                use()
    else:
        assert_close(rows(entry, fresh, SENTENCES), rows(entry, method, SENTENCES))


def test_fit_returns_a_copy_and_repeats(entry, method):
    before = rows(entry, method, SENTENCES)
    fitted = method.fit(OTHER_CORPUS)
    assert fitted is not method
    assert_close(rows(entry, method, SENTENCES), before)
    assert_close(rows(entry, method.fit(iter(OTHER_CORPUS)), SENTENCES), rows(entry, fitted, SENTENCES))


@pytest.mark.parametrize("refit", [False, True], ids=["as-loaded", "refitted"])
def test_saving_keeps_the_answers(entry, method, refit, tmp_path):
    original = method.fit(OTHER_CORPUS) if refit else method
    original.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert_close(rows(entry, se.load(tmp_path, "cpu"), SENTENCES), rows(entry, original, SENTENCES))


def test_explanations(method):
    for sentence in SENTENCES[1:3] + SENTENCES[5:]:
        assert check_explanation(method, sentence).weights.any()
    repeated = method.explain("the dog saw the dog")
    assert [token.text for token in repeated.tokens if not token.special] == ["the", "dog", "saw", "the", "dog"]
    assert repeated.meaning.render("en") != repeated.meaning.render("zh")


def test_pair_explanations(method):
    for a, b in [(0, 5), (2, 6), (7, 7)]:
        pair = check_pair(method, SENTENCES[a], SENTENCES[b])
        assert pair.tokens_a == method.explain(SENTENCES[a]).tokens
    assert pair.score == pytest.approx(1, abs=1e-5)


def test_the_same_methods_explain_a_pair_exactly(entry, method):
    name = entry.id if entry.id in BY_ID else entry.name
    assert method.explain_pair(SENTENCES[0], SENTENCES[5]).exact == (name not in NOT_EXACT)


def test_exact_pairs_add_up_over_random_english_and_chinese_sentences(method):
    draw = random.Random(4)
    for languages in 3 * [("en", "en"), ("zh", "zh"), ("en", "zh")]:
        a, b = (draw.choice(reference_sentences(language)) for language in languages)
        if not check_pair(method.fit([a, b, *SENTENCES]) if method.recipe.counts_words else method, a, b).exact:
            break


def test_a_search_is_explained_by_the_score_that_it_ranked_by(entry, method):
    query, scores = SENTENCES[5], method.index_documents(SENTENCES)([SENTENCES[5]])[0]
    pair = method.explain_search(query, SENTENCES[0])
    assert pair.score == pytest.approx(scores[0], abs=1e-5)
    assert not pair.exact or pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-4)
    is_similarity = pair.score == pytest.approx(method.similarity([query], SENTENCES[:1])[0, 0], abs=1e-5)
    assert is_similarity == (entry.id not in ("bm25", "e5-small"))


def test_the_traced_steps_end_in_the_vector(entry, method):
    reading = method.read(SENTENCES[0])
    trace = method.trace(SENTENCES[0])
    assert all(len(stage.view.rows) == len(stage.view.values) == len(reading.tokens) for stage in trace.matrices)
    assert bool(trace.vectors) == entry.has_vector
    if entry.has_vector:
        vector = method.encode(SENTENCES[:1])
        assert_close(trace.vectors[-1].view.values[0], vector.data if entry.sparse else vector[0])
    for stage in (*trace.matrices, *trace.vectors):
        assert step_formula(stage.step) != stacked()
        assert f"part.{stage.step.name}" in catalogue("en")
    for language in LANGUAGES:
        shown = steps_of(method, SENTENCES[0], language).data
        if entry.has_vector:
            (drawn,) = shown["tables"][shown["scenes"][-1]["output"]["table"]]["values"]
            assert_close(drawn, vector.sorted_indices().data if entry.sparse else vector[0])


def test_pairs_that_are_not_exact_leave_one_word_out(method):
    words, other = ["the", "dog", "saw", "the", "red", "fox"], SENTENCES[0]
    pair = method.explain_pair(" ".join(words), other)
    if pair.exact:
        assert_close(pair.weights_a, pair.matrix.sum(1))
        return
    shortened = [" ".join(words[:index] + words[index + 1 :]) for index in range(len(words))]
    falls = pair.weights_a[[not token.special for token in pair.tokens_a]]
    assert_close(falls, pair.score - method.similarity(shortened, [other])[:, 0])


@seeded(12)
@given(sentences=st.lists(TEXT, min_size=2, max_size=3))
def test_any_unicode_text(entry, method, sentences):
    together = rows(entry, method, sentences)
    assert np.isfinite(together).all()
    assert_close(rows(entry, method, sentences[:1]), together[:1])
    check_explanation(method, sentences[0])
    assert abs(check_pair(method, *sentences[:2]).score) <= 1


def test_wrong_types_are_refused(entry, method):
    takes_lists = [method.fit, method.similarity, lambda given: method.similarity(["a"], given)]
    for call in takes_lists + [method.encode] * entry.has_vector:
        for wrong in ("a sentence", b"bytes", 3, {"text": "a"}, pd.DataFrame({"text": ["a"]})):
            with pytest.raises(se.SentembError, match="Expected a list of sentences"):
                call(wrong)
        with pytest.raises(se.SentembError, match="index 1 is float"):
            call(["a", float("nan")])
    for call in (method.explain, lambda given: method.explain_pair("a", given), method.save):
        with pytest.raises(se.SentembError, match="but got list"):
            call(["a"])


def test_any_sequence_of_strings_is_taken(entry, method):
    expected = rows(entry, method, SENTENCES[:2])
    for container in (tuple, iter, np.array, pd.Series):
        assert_close(rows(entry, method, container(SENTENCES[:2])), expected)


@pytest.mark.gpu
def test_a_gpu_agrees_with_the_cpu(entry, method, tmp_path):
    on_gpu, sentences = ready(entry.id, device="auto"), [*SENTENCES, ""]
    assert on_gpu.device.type != "cpu"
    assert_close(rows(entry, on_gpu, sentences), rows(entry, method, sentences), 1e-4)  # TF32 would miss this
    assert_close(on_gpu.similarity(sentences), method.similarity(sentences), 1e-3)
    assert_close(on_gpu.explain(SENTENCES[0]).weights, method.explain(SENTENCES[0]).weights, 1e-3)
    check_pair(on_gpu, SENTENCES[0], SENTENCES[5])
    refitted = on_gpu.fit(OTHER_CORPUS)
    refitted.save(tmp_path)
    assert_close(se.load(tmp_path, "cpu").similarity(sentences), refitted.similarity(sentences), 1e-3)
