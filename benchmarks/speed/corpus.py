"""Times the map against umap-learn, search against scikit-learn, and a large file against a small one."""

import csv
import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.neighbors import NearestNeighbors

import sentemb_core as se
from benchmarks.speed.timing import Figure, alternate, seconds
from sentemb_core.analysis.maps import umap_requests
from sentemb_core.analysis.maps.pipeline import await_umap
from sentemb_core.analysis.maps.projection import pca_of_vectors
from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.corpus import maps
from sentemb_core.corpus.sample import Sample, sample_vectors_of
from sentemb_core.files.data_folder import read_split
from sentemb_core.layers.neighbours import Index, unit_rows
from sentemb_core.layers.similarity import Floats
from sentemb_core.runtime.jobs import Progress

_MAPPED, _SEARCHED, _QUERIES, _TOP = 10_000, 100_000, 1000, 10
_TRUST_SLACK, _MOST_GB = 0.02, 2
_TEXTS = [
    ("books_en", "train", "sentence"),
    ("topical_chat", "test", "response"),
    ("clinc150", "train", "text"),
    ("banking77", "train", "text"),
    ("wikitext2", "test", "sentence"),
    ("squad_sentences", "test", "input"),
]


def measure(data: Path, device: str, runs: int) -> Iterator[Figure]:
    yield mapping(data, device, runs)
    yield from searching(data, device, runs)
    yield growth(data, device, runs)


def mapping(data: Path, device: str, runs: int) -> Figure:
    """Time the way from vectors to coordinates. Each run has its own sentences, and a first run warms up both sides."""
    from umap import UMAP

    method, found = se.load("sif", device), {}
    sets = [method.encode(_sentences(data)[run * _MAPPED : (run + 1) * _MAPPED]) for run in range(runs + 1)]
    sets = [vectors[vectors.any(1)] for vectors in sets]

    def ours(run: int) -> float:
        def draw() -> None:
            size = len(sets[run])
            sampled = sample_vectors_of(sets[run], Sample(np.arange(size), np.arange(size)), Progress(), method.device)
            pca = pca_of_vectors(sampled.index.vectors, range(size))
            request = umap_requests.from_neighbours(sampled.graph, pca)
            found["ours", run] = await_umap(pca, request, service, Progress()).coordinates

        return seconds(draw)

    def peer(run: int) -> float:
        unit = unit_rows(sets[run])  # its default distance then ranks as cosines do
        with warnings.catch_warnings(action="ignore"):
            return seconds(lambda: found.update({("peer", run): UMAP().fit_transform(unit)}))

    with closing(UmapService()) as service:
        ours(runs), peer(runs)
        times = alternate(ours, peer, runs)
    own, theirs = (
        median(maps.trustworthiness(Index(sets[run]), found[side, run]) or 0 for run in range(runs))
        for side in ("ours", "peer")
    )
    if own < theirs - _TRUST_SLACK:
        raise AssertionError(f"the map's trustworthiness is {own:.3f}, and the peer's {theirs:.3f}")
    detail = f"trustworthiness {own:.3f} against {theirs:.3f}"
    return Figure(f"UMAP of {_MAPPED:,} sentences", "umap-learn, warm", *times, 2.0, True, detail)


def searching(data: Path, device: str, runs: int) -> Iterator[Figure]:
    """Time exact search. scikit-learn has two ways to find cosine neighbours, and the faster one counts."""
    method = se.load("sif", device)
    vectors = method.encode(_sentences(data)[: _SEARCHED + (runs + 1) * (_QUERIES + 100) + 1000])
    vectors = vectors[vectors.any(1)]
    corpus, unseen = vectors[:_SEARCHED], vectors[_SEARCHED:]
    index = Index(corpus, method.device)
    peers = [NearestNeighbors(n_neighbors=_TOP, algorithm="brute", metric=name) for name in ("cosine", "euclidean")]
    cosine, euclidean = (peer.fit(unit_rows(corpus)) for peer in peers)
    expected = 1 - cosine.kneighbors(unseen[-100:])[0]
    np.testing.assert_allclose(index.nearest(unseen[-100:], _TOP).scores, expected, atol=1e-5)
    for size, calls, start in ((1, 50, 0), (_QUERIES, 1, 100 * (runs + 1))):

        def queries(run: int, size: int = size, calls: int = calls, start: int = start) -> list[Floats]:
            return np.split(unit_rows(unseen[start + run * size * calls :][: size * calls]), calls)

        def ours(run: int, calls: int = calls) -> float:
            batches = queries(run)
            return seconds(lambda: [index.nearest(batch, _TOP) for batch in batches]) / calls

        def peer(run: int, calls: int = calls) -> float:
            batches = queries(run)
            return min(seconds(lambda p=p: list(map(p.kneighbors, batches))) for p in (cosine, euclidean)) / calls  # type: ignore[misc]

        ours(runs), peer(runs)
        what = f"Exact top {_TOP} among {_SEARCHED:,}, " + ("one query" if size == 1 else f"{size:,} queries at once")
        yield Figure(what, "scikit-learn, brute force", *alternate(ours, peer, runs), 2.0, True)


def growth(data: Path, device: str, runs: int) -> Figure:
    """Time the way from a file to a first search, in a new process whose method is loaded, as on a running server."""
    peaks = []

    def run(count: int, number: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "corpus.csv"
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(
                    [("id", "text"), *enumerate(random.Random(number).sample(_sentences(data), count))]
                )
            command = [sys.executable, "-m", "benchmarks.speed.first_search", str(path), device]
            answer = json.loads(subprocess.check_output(command))
        assert answer["sentences"] == count
        peaks.append(answer["peak"])
        return float(answer["seconds"])

    times = alternate(lambda number: run(_SEARCHED, number), lambda number: run(_MAPPED, number), runs)
    if max(peaks) > _MOST_GB * 1e9:
        raise AssertionError(f"the process took {max(peaks) / 1e9:.2f} GB")
    what, detail = f"File → first search with `sif`, {_SEARCHED:,} sentences", f"peak {max(peaks) / 1e9:.2f} GB"
    return Figure(what, f"the same with {_MAPPED:,}", *times, 12.0, False, detail)


@cache
def _sentences(data: Path) -> list[str]:
    """Return shuffled sentences from novels, conversations, requests, articles and questions."""
    columns = (read_split(data, name, split)[column][:70_000] for name, split, column in _TEXTS)
    found = list(dict.fromkeys(text for column in columns for text in column if text.strip() and len(text) < 1000))
    random.Random(0).shuffle(found)
    return found
