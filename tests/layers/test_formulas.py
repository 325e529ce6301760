"""Each method over the bundled tables, against NumPy written out from its definition, or against ImageHash."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import imagehash
import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file
from scipy import special, stats
from sklearn.feature_extraction.text import TfidfVectorizer

import sentemb_core as se
from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.layers.poolings import basic, compositions, hashes
from sentemb_core.layers.sequence import TokenVectors
from sentemb_core.models.recipe import Recipe, step
from sentemb_core.paths import ASSETS
from sentemb_core.text.tokeniser import words
from tests.support.common import assert_close

CPU = torch.device("cpu")
SENTENCE = "the dog saw the other dog and the 熊猫"
CORPUS = [
    "the dog chased the cat",
    "a train left the station",
    "we drink tea in the morning",
    "prices rose again",
    "my sister plays the piano",
    "我 喜欢 咖啡",
    "snow fell on the hills",
    "the other team won",
    "dog food is dear",
]
VOCABULARY = load_file(ASSETS / "words/vocabulary.safetensors")
ROW = {word: row for row, word in enumerate(VOCABULARY["words"].tobytes().decode().split("\n"))}


@cache
def table(name):
    stored = load_file(ASSETS / f"words/{name}.safetensors")
    return stored["vectors"] * stored["scales"].astype(np.float32)[:, None]


def matrix(sentence, name="plain"):
    return table(name)[[ROW[word] for word in sentence.split()]].astype(float)


def probabilities(sentence):
    return VOCABULARY["probability"][[ROW[word] for word in sentence.split()]].astype(float)


def encode(name, sentence=SENTENCE):
    return se.load(name, "cpu").encode([sentence])[0]


def pool(pooling, rows):
    values = torch.tensor(rows, dtype=torch.float32)[None]
    return pooling(TokenVectors(values, torch.ones(values.shape[:2], dtype=torch.bool))).vector[0].numpy()


def disc(x):
    units = x / np.linalg.norm(x, axis=1, keepdims=True)
    return np.r_[units.sum(0), np.sqrt(x.shape[1]) / 2 * (units[:-1] * units[1:]).sum(0)]


def sif(sentence):
    return (1e-3 / (1e-3 + probabilities(sentence))) @ matrix(sentence) / len(sentence.split())


def usif(sentence):
    size, x = len(ROW), matrix(sentence)
    alpha = np.mean(VOCABULARY["probability"] > 1 - (1 - 1 / size) ** 11)
    a = (1 - alpha) / (alpha * size / 2)
    return (a / (a / 2 + probabilities(sentence))) @ (x / np.linalg.norm(x, axis=0)) / len(x)


POOLINGS = {
    "mean": lambda x: x.mean(0),
    "max": lambda x: x.max(0),
    "min": lambda x: x.min(0),
    "max-min": lambda x: np.r_[x.max(0), x.min(0)],
    "last": lambda x: x[-1],
    "min-variance": lambda x: np.average(x, 0, 1 / x.var(1, ddof=1)),
    "power-pool": lambda x: (x**3).sum(0) / (x**2).sum(0),
    "log-sum-exp": lambda x: special.logsumexp(4 * x, 0, b=1 / len(x)) / 4,
    "power-mean": lambda x: np.r_[x.mean(0), x.max(0), x.min(0), np.cbrt((x**3).mean(0))],
    "disc": disc,
}


@pytest.mark.parametrize("name", POOLINGS)
def test_poolings(name):
    assert_close(encode(name), POOLINGS[name](matrix(SENTENCE)))


def test_static_distilled_is_the_mean_of_the_tuned_table():
    assert_close(encode("static-distilled"), matrix(SENTENCE, "tuned").mean(0))


def test_values_worked_by_hand():
    assert_close(pool(compositions.PowerMeans(2, powers=[3]), [[-2, -2], [-2, 1]]), [-2, -1.51829])
    assert_close(pool(basic.PowerPool(2, power=1), [[-3, 1], [1, 1]]), [-2, 1])
    assert_close(pool(basic.LogSumExp(2, sharpness=1000), [[-5, 90], [-1, 80]]), [-1, 90], 1e-3)
    assert_close(pool(basic.MinVariance(2), [[2, 2], [0, 9]]), [2, 2])
    assert_close(pool(compositions.Disc(2, order=3), [[3, 4], [0, 2]]), [0.6, 1.8, 0, 0.4 * 2**0.5, 0, 0])


def test_a_word_without_a_vector_is_left_out_but_breaks_an_ngram():
    for name in ("mean", "max", "last", "sif"):
        assert_close(encode(name, "red мир fox мир"), encode(name, "red fox"))
    assert not encode("disc", "red мир fox")[matrix("red").size :].any()


def test_max_pooling_shows_its_winners():
    found, x = se.load("max", "cpu").explain(SENTENCE), matrix(SENTENCE)
    assert found.kind == "selection"
    assert_close(found.views["max"].values, x)
    assert (found.views["max"].marks == (np.arange(len(x))[:, None] == x.argmax(0))).all()
    assert_close(found.weights, np.bincount(x.argmax(0), minlength=len(x)) / x.shape[1])


@pytest.mark.parametrize("name", ["tf-mean", "idf-mean", "tfidf-mean"])
def test_weighted_means(name):
    counts = Counter(SENTENCE.split())
    tf = 1 + np.log(list(counts.values())) if name != "idf-mean" else 1
    idf = VOCABULARY["idf"][[ROW[word] for word in counts]] if name != "tf-mean" else 1
    assert_close(encode(name), np.average(matrix(" ".join(counts)), 0, tf * idf))


def test_no_two_weighted_means_coincide():
    for a, b in combinations(map(encode, ["mean", "tf-mean", "idf-mean", "tfidf-mean"]), 2):
        assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) < 0.999


def test_refitted_idf_is_that_of_scikit_learn():
    distinct = list(dict.fromkeys(SENTENCE.split()))
    idf = TfidfVectorizer(analyzer=words, vocabulary=distinct).fit(CORPUS).idf_
    found = se.load("idf-mean", "cpu").fit([*CORPUS, ""]).encode([SENTENCE])[0]
    assert_close(found, np.average(matrix(" ".join(distinct)), 0, idf))


@pytest.mark.parametrize(("name", "average", "count"), [("sif", sif, 1), ("usif", usif, 5)])
def test_sif_and_usif(name, average, count):
    _, values, directions = np.linalg.svd([average(sentence) for sentence in CORPUS])
    strengths, vector = values[:count] ** 2 / (values[:count] ** 2).sum(), average(SENTENCE)
    expected = vector - sum(strength * (vector @ c) * c for strength, c in zip(strengths, directions, strict=False))
    assert_close(se.load(name, "cpu").fit(CORPUS).encode([SENTENCE])[0], expected)


def test_sif_shows_its_weights():
    assert_close(se.load("sif", "cpu").explain(SENTENCE).weights, 1e-3 / (1e-3 + probabilities(SENTENCE)))


def test_sif_is_not_refitted_on_too_little():
    with pytest.raises(se.SentembError, match=r"at least 3 different sentences.*got 2"):
        se.load("sif").fit(["I enjoy tea.", "I enjoy coffee.", "I enjoy tea!"])
    assert "only 9 different sentences" in str(se.load("sif").fit(CORPUS).notes[0])


def test_z_scores():
    method = assemble("z", Recipe(pooling=step("mean"), adjustments=(step("z-score"),)), CPU).fit(CORPUS)
    expected = stats.zscore([matrix(sentence).mean(0) for sentence in CORPUS], ddof=1)
    assert_close(method.encode([*CORPUS, ""]), [*expected, 0 * expected[0]])
    pair = method.explain_pair(*CORPUS[:2])
    assert abs(pair.remainder) > 0.01  # the offset belongs to no token
    assert pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-5)


def test_unit_length():
    method = assemble("unit", replace(BY_ID["max"].recipe, adjustments=(step("unit-length"),)), CPU)
    assert_close(method.encode([SENTENCE])[0], encode("max") / np.linalg.norm(encode("max")))


@pytest.mark.parametrize("shape", [(3, 128), (8, 9), (50, 128)])
def test_resizing_is_that_of_pillow(shape):
    image = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    expected = Image.fromarray(image).resize((9, 8), Image.Resampling.LANCZOS)
    assert_close(hashes.resize(torch.from_numpy(image)[None], 8, 9)[0], expected)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("ahash", imagehash.average_hash),
        ("dhash", imagehash.dhash),
        ("phash", imagehash.phash),
        ("whash", imagehash.whash),
    ],
)
def test_hashes_agree_with_imagehash(name, reference):
    for sentence in [SENTENCE, *(" ".join(CORPUS[start : start + 4]) for start in range(6))]:
        image = Image.fromarray(matrix(sentence).astype(np.float32))
        image.convert = lambda _, image=image: image  # the library would round to 8-bit grey
        assert_close(encode(name, sentence), np.where(reference(image).hash.ravel(), 1, -1))


def test_rounding_noise_sets_no_hash_bits():
    assert (encode("phash", "dog").reshape(8, 8)[1:] == -1).all()  # one word's image does not vary downwards
    assert_close(encode("ahash", "dog dog dog"), encode("ahash", "dog"))
