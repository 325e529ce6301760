"""Whether a student's sentences hold a pair that meets an exercise's goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentemb_core.workspace.parts.classwork import Condition

_DECIMALS = 2  # scores are judged as the page shows them, so that 0.80 never counts as above 0.8


@dataclass(frozen=True)
class BestPair:
    """The pair that meets a goal by the widest margin, or else the one that comes nearest to it."""

    first: int
    second: int
    scores: tuple[float, ...]  # one for each condition
    met: tuple[bool, ...]

    @property
    def reaches_goal(self) -> bool:
        return all(self.met)


def best_pair(
    goal: Sequence[Condition], sentences: Sequence[str], similarities: Mapping[str, NDArray[np.float32]]
) -> BestPair | None:
    """`similarities` has the matrix of each of the goal's methods. Returns None if no pair counts.

    A sentence does not count with a repetition of itself, nor if a method cannot read it and so scores it 0 with all.
    """
    matrices = np.stack([similarities[condition.method] for condition in goal]).astype(np.float64)
    is_read = matrices.diagonal(axis1=1, axis2=2).min(0) > 0
    letters = ["".join(filter(str.isalnum, sentence.casefold())) for sentence in sentences]
    wording = np.array([letters.index(each) for each in letters])
    counts = np.triu(is_read & is_read[:, None] & (wording != wording[:, None]), 1)
    if not counts.any():
        return None
    scores = matrices.round(_DECIMALS)
    signs = np.array([1 if condition.relation == "above" else -1 for condition in goal])[:, None, None]
    margins = (signs * (scores - np.array([condition.threshold for condition in goal])[:, None, None])).round(6)
    first, second = np.unravel_index(np.where(counts, margins.min(0), -np.inf).argmax(), counts.shape)
    met = margins[:, first, second] > 0
    return BestPair(int(first), int(second), tuple(scores[:, first, second].tolist()), tuple(met.tolist()))
