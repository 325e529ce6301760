"""Methods, their explanations and their errors survive pickling and copying."""

import copy
import io
import pickle
import subprocess
import sys

import joblib
import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.entries import CATALOGUE
from sentemb_core.layers.sources.word_table import bundled_table
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import CPU
from tests.support.common import SENTENCES, assert_close, ready, write_vectors

TEXTS = [*SENTENCES, "New York is by the sea."]
BUILT = {
    "dictionary": lambda _: se.build(tokens=se.part("words", dictionary=["new york"], stop_words=["the"])),
    "whitened": lambda _: se.build(adjustments=["z-score", se.part("whiten", size=4)], corpus=TEXTS),
    "refitted": lambda _: se.load("idf-mean").fit(TEXTS),
    "own-vectors": lambda folder: se.build(vectors=se.read_vectors(write_vectors(folder / "own.vec")), pooling="sif"),
    "concatenation": lambda _: se.concatenate([se.load("tfidf"), se.load("vib")]).fit(TEXTS),
}


def through_pickle(thing):
    return pickle.loads(pickle.dumps(thing))


def through_joblib(thing):
    joblib.dump(thing, file := io.BytesIO())
    return joblib.load(io.BytesIO(file.getvalue()))


COPIERS = [through_pickle, through_joblib, copy.copy, copy.deepcopy]


def answers(method):
    """Many sentences take the array path, which fills other caches than a few do."""
    return method.encode(TEXTS * 8) if method.has_vector else method.similarity(TEXTS)


@pytest.fixture(scope="module")
def methods(tmp_path_factory):
    bundled = {entry.id: ready(entry.id) for entry in CATALOGUE if not entry.needs_download}
    return bundled | {name: make(tmp_path_factory.mktemp("built")) for name, make in BUILT.items()}


@pytest.mark.parametrize("name", [*(entry.id for entry in CATALOGUE if not entry.needs_download), *BUILT])
def test_a_copy_gives_the_same_answers_whether_it_is_made_before_or_after_use(methods, name):
    method = methods[name]
    unused = through_pickle(method)
    expected, explanation = answers(method), method.explain(TEXTS[-1])
    for copied in (unused, *(copier(method) for copier in COPIERS)):
        assert (copied.id, copied.recipe) == (method.id, method.recipe)
        assert_close(answers(copied), expected)
    assert_close(unused.explain(TEXTS[-1]).weights, explanation.weights)
    assert_close(through_pickle(explanation).weights, explanation.weights)


def test_a_pretrained_model_is_copied_inside_a_concatenation(bert):
    method = se.concatenate([se.load("sif"), se.load(f"hf:{bert}", query_prompt="red: ")])
    expected = method.encode_query(TEXTS)
    for copier in COPIERS:
        assert_close(copier(method).encode_query(TEXTS), expected)


def test_another_process_gives_the_same_answers(methods, tmp_path):
    joblib.dump((methods, TEXTS), tmp_path / "methods")
    script = (
        "import joblib; methods, texts = joblib.load('methods', mmap_mode='r');"
        "joblib.dump({name: method.similarity(texts) for name, method in methods.items()}, 'scores')"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], cwd=tmp_path, check=True)
    for name, scores in joblib.load(tmp_path / "scores").items():
        assert_close(scores, methods[name].similarity(TEXTS))


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_of_an_unfitted_method_or_a_hybrid_still_works(copier):
    assert_close(copier(se.load("lsa")).fit(TEXTS).encode(TEXTS), se.load("lsa").fit(TEXTS).encode(TEXTS))
    hybrid = se.hybrid("bm25", "sif")
    assert_close(copier(hybrid).search(["the dog"], TEXTS, 3).scores, hybrid.search(["the dog"], TEXTS, 3).scores)


def test_a_bundled_table_is_pickled_by_its_name_and_shared():
    method = se.load("sif", "cpu")
    assert len(pickle.dumps(method)) < 20_000
    assert all(copier(method).source.vectors is method.source.vectors for copier in COPIERS)


def test_a_pickle_of_another_word_table_is_refused():
    pickled = pickle.dumps(se.load("mean", "cpu")).replace(bundled_table("plain", CPU).digest.encode(), b"0" * 64)
    with pytest.raises(se.SentembError, match="another word table"):
        pickle.loads(pickled)


def test_a_shallow_copy_shares_the_weights_and_a_deep_one_does_not():
    method = se.load("gru-decay")
    assert copy.copy(method).network is method.network
    expected = method.encode(TEXTS)
    for weights in copy.deepcopy(method).network.parameters():
        torch.nn.init.zeros_(weights)
    assert_close(method.encode(TEXTS), expected)


def test_a_copys_note_about_memory_is_not_saved():
    method = se.load("mean")
    method.notes = [Message("note.moved_to_cpu")]
    assert through_pickle(method).to_saved().notes == []


@pytest.mark.parametrize("copier", COPIERS)
def test_errors_warnings_and_pair_explanations_keep_their_content(copier):
    message = Message("evaluate.about_method", method="a", note=se.SentembError(Message("error.no_words_to_fit")))
    for original in (se.SentembError(message), se.SentembWarning(message), se.SentembError("plain {text}")):
        copied = copier(original)
        assert (type(copied), str(copied), copied.render("zh")) == (
            type(original),
            str(original),
            original.render("zh"),
        )
    pair = se.load("sif").explain_pair(*TEXTS[:2])
    assert copier(pair).tokens_a == pair.tokens_a
    assert_close(copier(pair).matrix, pair.matrix)
