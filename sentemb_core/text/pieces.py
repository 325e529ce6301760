"""Spelling an unknown word with known ones."""

import math
from collections.abc import Callable

_SEPARATORS = dict.fromkeys(map(ord, "., -"))
_LONGEST_PIECE = 20
_LONGEST_WORD = 60  # anything longer is a code or an address, and its pieces mean nothing


def split_into_pieces(word: str, rarity: Callable[[str], float | None]) -> tuple[str, ...]:
    """The fewest known pieces that spell `word`, and of those the most common; empty if it cannot be spelt.

    `rarity` gives −ln p for a known piece and None for any other. What parts "3.14" or "new york" is passed over.
    """
    word = word.translate(_SEPARATORS)
    if len(word) > _LONGEST_WORD:
        return ()
    best: list[tuple[float, float, tuple[str, ...]]] = [(0, 0, ())]  # for each prefix: count, rarity, pieces
    for end in range(1, len(word) + 1):
        options: list[tuple[float, float, tuple[str, ...]]] = [(math.inf, 0, ())]
        for start in range(max(0, end - _LONGEST_PIECE), end):
            count, total, pieces = best[start]
            if count < math.inf and (cost := rarity(word[start:end])) is not None:
                options.append((count + 1, total + cost, (*pieces, word[start:end])))
        best.append(min(options))
    return best[-1][2]
