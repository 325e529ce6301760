"""The steps that build the word tables, on made-up data."""

import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.decomposition import PCA

from sentemb_core.layers.sources.word_table import WordTable, quantise
from sentemb_core.paths import ASSETS
from sentemb_core.training.assets import build_assets
from sentemb_core.training.assets.distil import SentenceRows, Tuning, principal_components, tune
from sentemb_core.training.data import corpora
from tests.support.common import SENTENCES, assert_close

FORMS = list("abcdefghijkl")
VECTORS = torch.randn(len(FORMS), 6, generator=torch.Generator().manual_seed(0))


def test_principal_components_are_those_of_scikit_learn():
    assert_close(principal_components(VECTORS, 3), PCA(3).fit_transform(VECTORS.numpy()))


def test_quantising_loses_under_a_hundredth_of_a_rows_range():
    vectors = VECTORS * torch.logspace(-2, 2, len(FORMS))[:, None]
    stored = quantise(vectors)
    error = (stored["vectors"] * stored["scales"].float()[:, None] - vectors).abs()
    assert (error.amax(1) < vectors.abs().amax(1) / 100).all()


def test_tuning_learns_and_is_seeded():
    random, probability = np.random.default_rng(0), torch.full((len(FORMS),), 0.01)
    chosen = random.integers(len(FORMS), size=(200, 3))
    # The teacher's sentences follow other word vectors than its single words do.
    targets = torch.tensor(random.normal(size=VECTORS.shape)[chosen].mean(1)).float()
    table = WordTable(FORMS, VECTORS, probability, torch.ones(len(FORMS)), digest="")
    sentences, losses = SentenceRows(table, [" ".join(FORMS[index] for index in row) for row in chosen]), []
    assert_close(sentences.means(VECTORS, [0, 1]), VECTORS[chosen[:2]].mean(1))

    def run(seed):
        settings = Tuning(batch_size=20, learning_rate=0.03)
        return tune(
            VECTORS, probability, sentences, targets, 4, settings, seed, lambda _, loss, __: losses.append(loss)
        )

    first = run(0)
    assert losses[-1] < losses[0] / 3
    assert torch.equal(run(0), first)
    assert not torch.equal(run(1), first)


def test_no_benchmark_sentence_is_trained_on(tmp_path):
    def write(name, split, **columns):
        (tmp_path / name).mkdir(exist_ok=True)
        pd.DataFrame(columns).to_csv(tmp_path / name / f"{split}.tsv.gz", sep="\t", index=False)

    for split, english, chinese in [("dev", "A red fox.", "熊猫睡觉。"), ("test", "A red hen.", "我喝茶。")]:
        write("stsb_en", split, sentence1=[english], sentence2=["Snow fell."])
        write("stsb_zh", split, sentence1=["下雪了。"], sentence2=[chinese])
    write("mixed", "train", text=["a RED fox !", "A red hen.", "熊貓睡覺", "我喝茶", "Kept.", "Kept."])
    listed = [corpora.Corpus("mixed", ("train",), ("text",), "en", 10)]
    assert corpora.training_sentences(tmp_path, 0, listed) == {"en": ["Kept."], "zh": []}


def test_only_the_named_methods_are_refitted(tmp_path, monkeypatch, capsys):
    def refit(name):
        monkeypatch.setattr(sys, "argv", ["build", "--data", "unused", "--out", str(tmp_path), "--only-fitted", name])
        build_assets.main()

    (tmp_path / "words").symlink_to(ASSETS / "words")
    monkeypatch.setattr(build_assets, "training_sentences", lambda *_: {"en": SENTENCES})
    refit("sif")
    assert [folder.name for folder in (tmp_path / "fitted").iterdir()] == ["sif"]
    assert "Fitting sif" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        refit("mean")
    assert "usif" in capsys.readouterr().err
