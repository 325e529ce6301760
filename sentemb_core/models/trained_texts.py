"""Remembers which texts a method was trained on, so that Evaluate can warn when it is scored on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sentemb_core.runtime.digest import short_hashes


@dataclass(frozen=True, eq=False)
class TrainedTexts:
    """A set of texts, of which only 64-bit hashes are kept. Case and spacing are ignored."""

    hashes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        return cls(np.unique(_hashes(texts)))

    def __len__(self) -> int:
        return len(self.hashes)

    def __or__(self, other: Self) -> Self:
        return type(self)(np.union1d(self.hashes, other.hashes))

    def holds(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """For each text, whether it is in the set."""
        return np.isin(_hashes(texts), self.hashes) if len(self) else np.zeros(len(texts), bool)


def _hashes(texts: Iterable[str]) -> NDArray[np.int64]:
    return short_hashes(" ".join(text.casefold().split()) for text in texts)
