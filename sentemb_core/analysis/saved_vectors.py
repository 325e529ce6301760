"""What encoding keeps in the disk cache: each sentence's vector under a method, and the topics that LSA has fitted."""

import copy
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sentemb_core.layers.similarity import Floats
from sentemb_core.models.counts import Counts
from sentemb_core.models.identity import identity_of
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.storage import method_files, pack, read_archive
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache

_STORED = np.dtype("<f4")


@dataclass(frozen=True)
class SavedVectors:
    """One method's vectors on disk, by the text of the sentence. The sentences of one call must be distinct."""

    disk: OwnerCache
    identity: str

    def read(self, sentences: Sequence[str]) -> Iterator[tuple[int, Floats]]:
        """Yield the position and the vector of each sentence that has one on disk."""
        return ((row, np.frombuffer(value, _STORED)) for row, value in self.disk.read(self.identity, sentences))

    def missing(self, sentences: Sequence[str]) -> list[str]:
        present = self.disk.present(self.identity, sentences)
        return [sentence for row, sentence in enumerate(sentences) if row not in present]

    def write(self, sentences: Sequence[str], vectors: Floats) -> None:
        rows = (vector.tobytes() for vector in np.asarray(vectors, _STORED))
        self.disk.write(self.identity, dict(zip(sentences, rows, strict=True)))


def saved_vectors(method: Method, disk: OwnerCache | None) -> SavedVectors | None:
    """The method's vectors on disk, or None if they are not kept there.

    Count methods and plain weighted sums are left out: they encode a sentence about as fast as the disk reads it.
    So are the methods whose vectors are made elsewhere, of which a served model keeps its own on the disk.
    """
    is_quick = isinstance(method, Pipeline) and method.is_plain_sum
    if disk is None or is_quick or not method.runs_here or any(recipe.counts_words for recipe in method.recipe.each):
        return None
    identity = identity_of(method)
    return SavedVectors(disk, identity) if identity else None


def has_saved_fit(method: Method, sentences: Sequence[str], disk: OwnerCache | None) -> bool:
    """Whether `fit_once` will find the fit on disk."""
    return bool(disk and _is_slow_to_fit(method) and disk.present(_fits_of(method), [digest(sentences)]))


def fit_once(method: Method, sentences: Sequence[str], disk: OwnerCache | None, fit: Callable[[], Method]) -> Method:
    """The result of `fit`. LSA's is kept on disk, by the whole collection. Merely counting words is quick."""
    if disk is None or not _is_slow_to_fit(method):
        return fit()
    group, name = _fits_of(method), digest(sentences)
    if (content := disk.get(group, name)) is None:
        fitted = fit()
        disk.write(group, {name: pack(method_files(fitted.to_saved()))})
        return fitted
    saved, fitted = read_archive(io.BytesIO(content), disk.cache.path), copy.copy(method)
    fitted.restore(saved.state)
    fitted.notes = list(saved.notes)
    return fitted


def _is_slow_to_fit(method: Method) -> bool:
    return isinstance(method, Counts) and method.needs_fit and bool(method.recipe.adjustments)


def _fits_of(method: Method) -> str:
    return f"fit {identity_of(method)}"
