"""`minilm` in fast precision, beside sentence-transformers. Each row also checks that the vectors are kept."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.stats import spearmanr

import sentemb_core as se
from benchmarks.speed.texts import sts_sentences
from benchmarks.speed.timing import Figure, alternate, seconds
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.files.data_folder import read_split
from sentemb_core.files.hub import hub_models

_LEAST_COSINE, _MOST_STS_CHANGE = 0.999, 0.1
_GPU_BATCH_SIZES = (64, 128, 256, 512, 1024, 2048, 4096)


class FastMinilm:
    """Times our side of each row, and measures how close any vectors are to those of exact precision."""

    def __init__(self, data: Path, device: str) -> None:
        self.folder = hub_models.fetch(str(BY_ID["minilm"].recipe.model))
        self.sentences, self.warm_up = sts_sentences(data)
        self.method = se.load("minilm", device, precision="fast")
        self.what = f"`minilm`, fast, on the {len(self.sentences):,} distinct STS-B test sentences"
        self._pairs, self._exact = read_split(data, "stsb_en", "test"), se.load("minilm", device).encode(self.sentences)

    def run(self, _: int) -> float:
        return seconds(lambda: self.method.encode(self.sentences))

    def accuracy(self, vectors: np.ndarray) -> tuple[float, float]:
        """Return the lowest cosine to an exact vector, and the STS-B score."""
        vectors = vectors.astype(np.float64) / np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
        rows = {sentence: row for row, sentence in enumerate(self.sentences)}
        left, right = (vectors[[rows[text] for text in self._pairs[side]]] for side in ("sentence1", "sentence2"))
        score = spearmanr((left * right).sum(1), np.array(self._pairs["score"], float)).statistic
        return float((vectors * self._exact).sum(1).min()), 100 * float(score)

    def check(self) -> str:
        """Raise if our own vectors have changed too much, and otherwise say how much they have."""
        (cosine, score), (_, exact) = self.accuracy(self.method.encode(self.sentences)), self.accuracy(self._exact)
        found = f"ours in {self.method.number_type}: lowest cosine {cosine:.5f}, STS-B {score:.2f} against {exact:.2f}"
        if not (cosine >= _LEAST_COSINE and abs(score - exact) <= _MOST_STS_CHANGE):
            raise AssertionError(found)
        return found


def measure(data: Path, device: str, runs: int) -> Iterator[Figure]:
    """Neither side keeps anything from one call to the next, so every run has the same sentences."""
    from sentence_transformers import SentenceTransformer

    ours = FastMinilm(data, device)
    accuracy, peer = ours.check(), SentenceTransformer(str(ours.folder), device=device)
    if device != "cpu":
        yield _on_gpu(ours, peer.half(), runs, accuracy)
        return
    times = alternate(ours.run, _warmed(partial(peer.encode, ours.sentences)), runs)
    yield Figure(ours.what, "sentence-transformers’ defaults", *times, 3.0, True, accuracy)
    if ours.method.number_type == "bfloat16":  # any other CPU only emulates it, which would flatter us
        times = alternate(ours.run, _warmed(partial(peer.to(torch.bfloat16).encode, ours.sentences)), runs)
        yield Figure("The same", "sentence-transformers in bfloat16", *times, 1.3, True)


def _on_gpu(ours: FastMinilm, peer: Any, runs: int, accuracy: str) -> Figure:
    """Both sides end with NumPy arrays, so neither time needs to wait for the GPU separately."""
    sides = {size: _warmed(partial(peer.encode, ours.sentences, batch_size=size)) for size in _GPU_BATCH_SIZES}
    best = min(sides, key=lambda size: min(sides[size](0), sides[size](1)))
    beside = f"sentence-transformers in float16, at its best batch size of {best:,}"
    return Figure(ours.what, beside, *alternate(ours.run, sides[best], runs), 1.2, True, accuracy)


def _warmed(encode: Callable[[], object]) -> Callable[[int], float]:
    encode()
    return lambda _: seconds(encode)
