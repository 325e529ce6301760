"""Encoding from raw text: `minilm`, `pocket-transformer` and `static-distilled`, each beside a peer."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from tokenizers import Tokenizer

import sentemb_core as se
from benchmarks.speed.texts import distinct_texts, sts_sentences
from benchmarks.speed.timing import Figure, alternate, seconds
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.files.hub import hub_models

_LEAST_COSINE = 0.9999
_SLICE = 10_000  # sentences a run
# Running text, talk and headlines, as (set, split, column).
_TEXTS = {
    "English": [
        ("stsb_en", "train", "sentence1"),
        ("stsb_en", "train", "sentence2"),
        ("wikitext2", "dev", "sentence"),
        ("wikitext2", "test", "sentence"),
        ("books_en", "test", "sentence"),
        ("topical_chat", "dev", "response"),
        ("topical_chat", "test", "response"),
    ],
    "Chinese": [
        ("stsb_zh", "train", "sentence1"),
        ("stsb_zh", "train", "sentence2"),
        ("cmrc2018_text", "dev", "sentence"),
        ("drcd_text", "dev", "sentence"),
        ("kdconv", "dev", "response"),
        ("kdconv", "test", "response"),
        ("thucnews_titles", "dev", "text"),
        ("thucnews_titles", "test", "text"),
    ],
}
_STATIC_TARGETS = {"English": 1.0, "Chinese": 0.5}
_PEER_TOKENISERS = {"English": BY_ID["minilm"].recipe.model, "Chinese": "google-bert/bert-base-multilingual-cased"}


def measure(data: Path, device: str, runs: int) -> Iterator[Figure]:
    yield minilm(data, device, runs)
    yield pocket(data, device, runs)
    for language in _TEXTS:
        yield static(language, data, device, runs)


def minilm(data: Path, device: str, runs: int) -> Figure:
    """The sentences are fixed, so each run loads both models afresh, and warms them on other sentences."""
    from sentence_transformers import SentenceTransformer

    sentences, warm_up = sts_sentences(data)
    folder, chosen = hub_models.fetch(str(BY_ID["minilm"].recipe.model)), str(se.load("mean", device).device)
    vectors = {}

    def run(side: str, model: Any) -> float:
        model.encode(warm_up)
        return seconds(lambda: vectors.update({side: model.encode(sentences)}))

    ours, peer = alternate(
        lambda _: run("ours", se.load("minilm", device)),
        lambda _: run("peer", SentenceTransformer(str(folder), device=chosen)),
        runs,
    )
    least = float((vectors["ours"] * vectors["peer"]).sum(1, dtype=np.float64).min())  # both have unit length
    if not least >= _LEAST_COSINE:
        raise AssertionError(f"a vector of minilm is at cosine {least:.6f} to the peer's")
    what = f"`minilm` on the {len(sentences):,} distinct STS-B test sentences"
    return Figure(what, "sentence-transformers", ours, peer, 1.4, True, f"lowest cosine to the peer {least:.6f}")


def pocket(data: Path, device: str, runs: int) -> Figure:
    """As for `minilm`, each run loads both methods afresh and warms them on other sentences."""
    sentences, warm_up = sts_sentences(data)

    def run(name: str) -> float:
        method = se.load(name, device)
        method.encode(warm_up)
        return seconds(lambda: method.encode(sentences))

    ours, peer = alternate(lambda _: run("pocket-transformer"), lambda _: run("minilm"), runs)
    what = f"`pocket-transformer` on the {len(sentences):,} distinct STS-B test sentences"
    return Figure(what, "our `minilm`", ours, peer, 5, True)


def static(language: str, data: Path, device: str, runs: int) -> Figure:
    """Each run has sentences of its own, after one slice that warms both sides."""
    sentences = distinct_texts(data, _TEXTS[language])
    random.Random(0).shuffle(sentences)
    size = min(_SLICE, len(sentences) // (runs + 1))
    method, tokeniser = se.load("static-distilled", device), str(_PEER_TOKENISERS[language])
    peer = _static_peer(tokeniser, method.encode([]).shape[1])

    def side(encode: Callable[[list[str]], object]) -> Callable[[int], float]:
        def run(number: int) -> float:
            # New strings, since a string keeps the UTF-8 form and the hash that the other side asked for.
            fresh = [sentence.encode().decode() for sentence in sentences[number * size : (number + 1) * size]]
            return seconds(lambda: encode(fresh))

        run(runs)
        return run

    times = alternate(side(method.encode), side(peer.encode), runs)
    detail = f"the peer has a random table and the tokenizer of {tokeniser.partition('/')[2]}, and runs on the CPU"
    return Figure(
        f"`static-distilled` on {size:,} {language} sentences",
        "model2vec",
        *times,
        _STATIC_TARGETS[language],
        True,
        detail,
    )


def _static_peer(model: str, width: int) -> StaticModel:
    """Its time does not depend on the table's values."""
    tokeniser = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokeniser.no_padding()
    tokeniser.no_truncation()
    table = np.random.default_rng(0).standard_normal((tokeniser.get_vocab_size(), width), np.float32)
    return StaticModel(table, tokeniser)
