"""`build`, `concatenate`, and the choices that the Build page offers."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer

import sentemb_core as se
from sentemb_core.catalogue.design import Design, design_of, offered_settings, with_defaults
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.python_code import python_for
from sentemb_core.layers import registry
from sentemb_core.messages import catalogue
from sentemb_core.models.recipe import Step
from sentemb_core.paths import APP_FOLDER
from sentemb_core.text.reference import fitting_sentences, reference_sentences
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.snapshots.formats import read_file
from sentemb_core.workspace.snapshots.opening import as_workspace
from sentemb_core.workspace.snapshots.waiting import held_back
from sentemb_core.workspace.user_methods import from_design
from tests.support.common import SENTENCES, assert_close, ready, uploaded, write_vectors

pytestmark = pytest.mark.usefixtures("module_hub")
BERT = "hf:google-bert/bert-base-uncased"


def scores_of(method):
    return (method.fit(SENTENCES) if method.needs_fit else method).similarity(SENTENCES)


def run_python(design, own_file=None, beside=(), needs_fit=False):
    names = {"sentences": SENTENCES}
    exec(python_for(design, 'it\'s "mine"\n', own_file, beside, needs_fit), names)
    assert names["method"].id == 'it\'s "mine"\n'
    return names["scores"]


@pytest.mark.parametrize("entry", se.methods(), ids=lambda entry: entry.id)
def test_every_catalogue_method_is_a_starting_point_and_its_python_makes_it(entry):
    design = design_of(entry)
    assert design.changed() == design
    assert_close(run_python(design, needs_fit=entry.needs_fit), ready(entry.id).similarity(SENTENCES))


def test_the_python_of_an_elaborate_design_makes_the_same_method(tmp_path):
    path = str(write_vectors(tmp_path / "it's.vec"))
    tokens = se.part("words", stop_words=["the", "');x=('"], dictionary=["red fox"])
    steps = (with_defaults("remove-components"),)
    design = Design(tokens, se.part("file"), None, with_defaults("sif"), steps, fits_typed=True, beside=("tfidf",))
    method = from_design(design, "mine", se.read_vectors(path, 25), SENTENCES, [se.load("tfidf")])
    assert_close(run_python(design, (path, 25), design.beside, needs_fit=True), scores_of(method))


STARTS = [design_of(BY_ID[name]) for name in ("mean", "tfidf", "bert-mean", "infersent-bigru", "use-dan", "cmow")]


@pytest.mark.parametrize("start", STARTS, ids=lambda design: design.encoder or design.vectors.name)
def test_every_pooling_on_offer_works(start):
    for name in start.poolings():
        method = se.build(**start.changed(pooling=with_defaults(name)).arguments())
        assert np.diag(scores_of(method)) == pytest.approx(1, abs=1e-4), name
        assert name in BY_ID or f"part.{name}" in catalogue("en")


@pytest.mark.parametrize("name", [name for name in registry.descriptions() if offered_settings(name)])
def test_every_setting_on_offer_changes_the_scores(name):
    def scores(key, value):
        part = Step(name, with_defaults(name).settings | {key: value})
        design = Design().changed(vectors=se.part("one-hot" if name in ("counts", "bm25", "lsa") else "plain"))
        design = design.changed(**{"adjustments": (part,)} if name in design.adjustment_names() else {"pooling": part})
        if name == "remove-components":
            design = replace(design, adjustments=(Step(name, part.settings | {"count": 3} | {key: value}),))
        method = se.build(**design.arguments())
        method = method.fit(SENTENCES) if method.needs_fit else method
        return str(method.encode(SENTENCES)[3:4].sum().round(4)), method.similarity(SENTENCES).round(4).tobytes()

    for key, setting in offered_settings(name).items():
        ends = [[value] if setting.is_list else value for value in (setting.offered[0], setting.offered[-1])]
        assert scores(key, ends[0]) != scores(key, ends[1])
        assert f"setting.{key}" in catalogue("en")


def test_a_change_puts_the_later_steps_right():
    design = design_of(BY_ID["infersent-attention"]).changed(adjustments=(with_defaults("whiten"),))
    assert design.changed(vectors=se.part("tuned")).encoder is None
    assert design.changed(encoder=None).pooling.name == "mean"
    counts = design.changed(vectors=se.part("one-hot"))
    assert (counts.pooling.name, counts.adjustments) == ("counts", ())
    assert "ngrams" not in design_of(BY_ID["tfidf-ngram"]).changed(vectors=se.part("plain")).tokens.settings


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"vectors": "tuned", "encoder": "elmo"}, "trained on the word vectors “plain”"),
        ({"vectors": BERT, "pooling": "attention-pool"}, "trained on the word vectors “plain”"),
        ({"encoder": "recurrent"}, "not a trained encoder"),
        ({"pooling": "attention"}, "never trained"),
        ({"encoder": "elmo", "pooling": "attention-pool"}, "encoder=None"),
        ({"pooling": "infersent-attention"}, "encoder='infersent-attention'"),
        ({"adjustments": ["whiten"], "corpus": SENTENCES}, "at least 130 different sentences"),
        ({"vectors": "one-hot"}, "only be used together"),
        ({"adjustments": ["lsa"]}, "only be used together"),
        ({"vectors": BERT, "pooling": "sif"}, "frequencies are not known"),
        ({"vectors": BERT, "tokens": "characters"}, "its own way"),
        ({"vectors": se.part(BERT, layer=99)}, "has no layer 99"),
        ({"tokens": se.part("words", ngrams=(1, 2))}, "have no word vectors"),
        ({"tokens": se.part("words", stop_words="the")}, "list of strings"),
        ({"pooling": se.part("sif", a=0)}, "a is out of range"),
        ({"pooling": se.part("sif", b=1)}, "'b'"),
        ({"pooling": "maxsim", "adjustments": ["z-score"]}, "no other step"),
        ({"pooling": "average"}, "Choose from: mean"),
        ({"adjustments": ["pca"]}, "whiten"),
        ({"vectors": se.part(BERT, layer=0), "pooling": "first"}, "the same vector"),
        ({"vectors": 3}, "but got int"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(arguments, reason):
    with pytest.raises(se.SentembError, match=reason):
        se.build(**arguments)


def test_doubtful_combinations_are_flagged():
    few = se.build(adjustments=[se.part("whiten", size=64)], corpus=reference_sentences("en")[:100])
    assert "only 100 different sentences" in str(few.notes[0])
    assert "reference corpus" in str(se.build(adjustments=["z-score"]).notes[0])
    assert "another pooling" in str(se.build(encoder="infersent-bilstm-max", pooling="mean").notes[0])


def test_flags_outlast_saving_and_refitting(tmp_path):
    se.build(encoder="use-dan", adjustments=["z-score"], corpus=SENTENCES).save(tmp_path)
    loaded = se.load(tmp_path)
    assert [note.key for note in loaded.notes] == ["note.small_fit", "note.trained_otherwise"]
    assert [note.key for note in loaded.fit(fitting_sentences("en")).notes] == ["note.trained_otherwise"]


@pytest.mark.parametrize("encoder", ["paragram-avg", "fastsent"])
def test_encoders_of_the_same_shape_are_each_fitted_on_their_own_vectors(encoder):
    corpus = fitting_sentences("en") + fitting_sentences("zh")
    vectors = se.build(encoder=encoder, pooling="mean", adjustments=["z-score"]).encode(corpus)
    assert np.abs(vectors.mean(0)).max() < 1e-4


def test_settings_may_be_sets_and_numpy_values(tmp_path):
    tokens, count = se.part("words", stop_words=frozenset(["the"])), np.int64(2)
    method = se.build(tokens=tokens, adjustments=se.part("remove-components", count=count))
    method.save(tmp_path)
    assert se.load(tmp_path).recipe == method.recipe


def test_whitening_agrees_with_scikit_learn():
    corpus, mean = reference_sentences("en"), se.load("mean")
    theirs = PCA(20, whiten=True, svd_solver="full").fit(mean.encode(corpus)).transform(mean.encode(SENTENCES))
    ours = se.build(adjustments=[se.part("whiten", size=20)], corpus=corpus)
    assert_close(np.abs(ours.encode(SENTENCES)), np.abs(theirs), 1e-3)
    assert abs(ours.explain_pair(*SENTENCES[:2]).remainder) > 1e-3


def test_a_gru_offers_its_last_mean_and_decayed_states():
    def vectors(pooling):
        return se.build(encoder="gru-decay", pooling=pooling).encode(SENTENCES)

    assert_close(vectors(se.part("decay", decay=0)), vectors("last-state"))
    assert_close(vectors(se.part("decay", decay=1)), vectors("mean"))
    assert_close(vectors(se.part("decay", decay=0.9)), se.load("gru-decay").encode(SENTENCES))


@pytest.mark.parametrize(("layer", "averaged"), [(0, [0]), (1, [1]), ("first-last", [1, -1])])
def test_a_models_layers_agree_with_transformers(tiny, layer, averaged):
    inputs = AutoTokenizer.from_pretrained(tiny["plain"])(SENTENCES[0], return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(tiny["plain"])(**inputs, output_hidden_states=True).hidden_states
    method = se.build(vectors=se.part(f"hf:{tiny['plain']}", layer=layer))
    assert_close(method.encode(SENTENCES[:1])[0], torch.stack([states[index][0] for index in averaged]).mean((0, 1)))
    assert ("layer 2" in method.explain(SENTENCES[0]).views) == (layer == "first-last")


@pytest.mark.parametrize(
    ("tokens", "sentence", "expected"),
    [
        (se.part("characters"), "我爱 Ab", ["我", "爱", "A", "b"]),
        (se.part("segmented"), "我爱 猫咪， New_York e-mail. ?!", ["我爱", "猫咪", "New_York", "e-mail"]),
        (
            se.part("words", dictionary=["爱猫", "new york", "at"]),
            "我愛貓 New York cat",
            ["我", "愛貓", "New York", "cat"],
        ),
        (se.part("words", stop_words=["THE", "的"]), "The dog 我的猫", ["dog", "我", "猫"]),
    ],
)
def test_tokens(tokens, sentence, expected, tmp_path):
    se.build(tokens=tokens).save(tmp_path)
    assert [token.text for token in se.load(tmp_path).explain(sentence).tokens] == expected
    assert all(not token.unread for token in se.load(tmp_path).explain(sentence).tokens)


def test_a_concatenation_scores_the_mean_of_its_members():
    members = [ready(name) for name in ("tfidf", "sif", "minilm")]
    assert_close(se.concatenate(members).similarity(SENTENCES), np.mean([m.similarity(SENTENCES) for m in members], 0))
    for wrong, reason in (([members[0]], "2 to 6"), ([members[0], se.load("maxsim")], "no sentence vector")):
        with pytest.raises(se.SentembError, match=reason):
            se.concatenate(wrong)


def zipped(method, tmp_path, edit=lambda manifest: None):
    method.save(tmp_path / "method")
    manifest = json.loads((tmp_path / "method/method.json").read_bytes())
    edit(manifest)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/method.json", json.dumps(manifest))
        archive.write(tmp_path / "method" / manifest["weights"], f"folder/{manifest['weights']}")
    return content


def test_a_folder_zipped_by_hand_opens_and_any_cut_of_it_is_refused(tmp_path):
    content = zipped(se.load("sif"), tmp_path)
    assert_close(scores_of(uploaded(content)), scores_of(se.load("sif")))
    for size in range(0, len(content.getvalue()), 97):
        with pytest.raises(se.SentembError, match=r"damaged|nor a saved method"):
            uploaded(io.BytesIO(content.getvalue()[:size]))


def test_an_upload_never_starts_a_download(tmp_path, module_hub):
    content = zipped(
        se.load("minilm"), tmp_path, lambda m: m["recipe"]["vectors"]["settings"].update(model="some/other")
    )
    asked = len(module_hub.requests)
    workspace = as_workspace(read_file(content.getvalue(), "m.zip"), ResultCache())
    assert workspace.own_methods == {}
    assert [model.name for held in held_back(workspace) for model in held.models] == ["some/other"]
    assert len(module_hub.requests) == asked


def test_a_small_file_cannot_claim_a_huge_network(tmp_path):
    huge = {"name": "recurrent", "settings": {"cell": "lstm", "size": 2048, "directions": ["forward", "backward"]}}
    content = zipped(se.load("mean"), tmp_path, lambda manifest: manifest["recipe"].update(encoders=[huge] * 8))
    with pytest.raises(se.SentembError, match="number of weights"):
        uploaded(content)


def test_a_small_file_cannot_claim_huge_vectors(tmp_path):
    (tmp_path / "wide.txt").write_text("".join(f"{word}{' 1' * 4096}\n" for word in "ab"))
    method, powers = se.build(vectors=se.read_vectors(tmp_path / "wide.txt")), list(range(1, 17))
    pooling = {"name": "power-means", "settings": {"powers": powers}}
    with pytest.raises(se.SentembError, match="number of dimensions"):
        uploaded(zipped(method, tmp_path, lambda manifest: manifest["recipe"].update(pooling=pooling)))


def test_the_version_1_zip_still_opens():
    """Own vectors with stop words, beside borrowed attention weights that are whitened."""
    method = se.load(APP_FOLDER / "tests/samples/built-format-1.zip")
    assert method.similarity(["the red fox"], ["red hen", "I enjoy tea."])[0] == pytest.approx(
        [0.959, 0.2712], abs=1e-3
    )
