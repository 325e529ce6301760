"""Groups tokens into words, so that a leave-one-out explanation removes whole words and not pieces of them."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentemb_core.layers.similarity import Floats
from sentemb_core.text.tokens import Token

MAX_GROUPS = 128  # each group costs a forward pass over the whole sentence


class WordGroups(NamedTuple):
    """The ranges of token positions that are left out one at a time."""

    groups: list[range]
    in_runs: bool  # the sentence was so long that each group is a run of words

    def score_drops(self, scores: Floats, token_count: int) -> Floats:
        """Divide each group's drop among its tokens. `scores` has the full score, then that without each group."""
        drops = np.zeros(token_count, np.float32)
        for group, score in zip(self.groups, scores[1:], strict=True):
            drops[group.start : group.stop] = (scores[0] - score) / len(group)
        return drops


def word_runs(tokens: Sequence[Token]) -> list[range]:
    """Return the range of token positions of each word. A word that a model split into pieces has several."""
    starts = [index for index, token in enumerate(tokens) if index == 0 or not token.continues]
    return [range(start, stop) for start, stop in pairwise([*starts, len(tokens)])]


def groups_to_leave_out(tokens: Sequence[Token]) -> WordGroups:
    """Make a group of each word, or of several words in a long text. Markers such as [CLS] are in no group."""
    spans = [span for span in word_runs(tokens) if not tokens[span.start].special]
    size = max(1, math.ceil(len(spans) / MAX_GROUPS))
    runs = [spans[start : start + size] for start in range(0, len(spans), size)]
    return WordGroups([range(run[0].start, run[-1].stop) for run in runs], size > 1)


def token_owners(words: Sequence[Token], tokens: Sequence[Token]) -> list[int]:
    """Return the index of the word that each token begins in, or `len(words)` for a token outside every word."""
    starts = [word.start for word in words]
    places = [bisect_right(starts, token.start) - 1 for token in tokens]
    return [
        place if place >= 0 and not token.special and token.start < words[place].end else len(words)
        for place, token in zip(places, tokens, strict=True)
    ]
