"""Which tokens are left out together when a method is explained by leaving words out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sentemb_core.text.tokens import Token

MOST_PASSES = 128  # each group costs a forward pass over the whole sentence


class Groups(NamedTuple):
    groups: list[range]
    in_runs: bool  # the sentence was so long that each group is a run of words


def groups_to_leave_out(tokens: Sequence[Token]) -> Groups:
    """A word's pieces go together, and markers such as [CLS] stay."""
    spans: list[range] = []
    for index, token in enumerate(tokens):
        if token.continues and spans and spans[-1].stop == index:
            spans[-1] = range(spans[-1].start, index + 1)
        elif not token.special:
            spans.append(range(index, index + 1))
    size = max(1, math.ceil(len(spans) / MOST_PASSES))
    runs = [spans[start : start + size] for start in range(0, len(spans), size)]
    return Groups([range(run[0].start, run[-1].stop) for run in runs], size > 1)
