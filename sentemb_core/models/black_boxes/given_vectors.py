"""A method that looks each text up among vectors that were computed elsewhere."""

from collections.abc import Sequence
from typing import NoReturn, Self

import numpy as np
import torch
from numpy.typing import NDArray

from sentemb_core.errors import user_error
from sentemb_core.layers.part import State, require, state_digest
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.recipe import black_box
from sentemb_core.runtime.devices import CPU, Footprint
from sentemb_core.runtime.digest import short_hashes

_EXAMPLE_CHARACTERS = 60
_SAME_DIRECTION = 0.999  # two runs of one model differ by less


class GivenVectors(BlackBox):
    """It keeps a hash of each text, and not the text. Spacing is ignored, because the readers of tables tidy it."""

    runs_here = False

    def __init__(self, name: str) -> None:
        super().__init__(name, black_box("vectors"), CPU)
        self._hashes: NDArray[np.int64] = np.zeros(0, np.int64)  # sorted
        self._table: Floats = np.zeros((0, 0), np.float32)

    @classmethod
    def of(cls, name: str, texts: Sequence[str], vectors: Floats) -> Self:
        """A text that occurs again keeps its first vector. A note says so if the later one differs."""
        method = cls(name)
        method._hashes, firsts, places = np.unique(_hashes(texts), return_index=True, return_inverse=True)
        method._table = vectors[firsts]
        repeats = np.flatnonzero(firsts[places] != np.arange(len(texts)))
        later, first = vectors[repeats].astype(float), method._table[places[repeats]].astype(float)
        lengths = np.linalg.norm(later, axis=1) * np.linalg.norm(first, axis=1)
        if len(differing := repeats[(later * first).sum(1) < _SAME_DIRECTION * lengths]):
            example = texts[differing[0]][:_EXAMPLE_CHARACTERS]
            method.notes = [Message("note.repeats_differ", count=len(differing), example=example)]
        return method

    @property
    def width(self) -> int:
        return self._table.shape[1]

    def content_digest(self) -> str:
        return state_digest(self.state())

    def before_encoding(self, sentences: Sequence[str], queries: Sequence[str] = (), is_data_set: bool = False) -> None:
        self._rows([text for text in dict.fromkeys([*sentences, *queries]) if not self._is_empty(text)])

    def state(self) -> State:
        return {"hashes": torch.from_numpy(self._hashes), "vectors": torch.from_numpy(self._table)}

    def restore(self, state: State) -> None:
        hashes, vectors = torch.as_tensor(state["hashes"]), torch.as_tensor(state["vectors"])
        require(vectors.ndim == 2 and vectors.numel() > 0 and hashes.shape == vectors.shape[:1], "the vectors' shape")
        require(hashes.dtype == torch.int64 and bool((hashes[:-1] < hashes[1:]).all()), "a hash")
        self._hashes, self._table = hashes.numpy(), vectors.float().numpy()

    def footprint(self) -> Footprint:
        return {id(array): array.nbytes for array in (self._hashes, self._table)}

    def _vectors(self, texts: list[str]) -> Floats:
        return self._table[self._rows(texts)]

    def _rows(self, texts: list[str]) -> NDArray[np.intp]:
        hashes = _hashes(texts)
        rows = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        if len(missing := np.flatnonzero(self._hashes[rows] != hashes)):
            sizes, example = {"held": len(self._hashes), "count": len(missing)}, texts[missing[0]][:_EXAMPLE_CHARACTERS]
            raise user_error("given.missing", method=self.id, example=example, **sizes)
        return rows

    def _leave_one_out_changes(self, *_: object) -> NoReturn:
        raise user_error("given.not_explained", method=self.id)


def _hashes(texts: Sequence[str]) -> NDArray[np.int64]:
    return short_hashes(" ".join(text.split()) for text in texts)
