"""Spelling an unknown word with known ones."""

from collections.abc import Callable

_SEPARATORS = dict.fromkeys(map(ord, "., -"))
_LONGEST_PIECE = 20
LONGEST_SPELT = 60  # anything longer is a code or an address, and its pieces mean nothing

_Spelling = tuple[float, tuple[str, ...]]  # its rarity, and its pieces


def split_into_pieces(word: str, rarity: Callable[[str], float | None]) -> tuple[str, ...]:
    """The fewest known pieces that spell `word`, and of those the most common; empty if it cannot be spelt.

    `rarity` gives −ln p for a known piece and None for any other. What parts "3.14" or "new york" is passed over.
    """
    word = word if word.isalnum() else word.translate(_SEPARATORS)
    size = len(word)
    if size > LONGEST_SPELT:
        return ()
    # Breadth first, one piece more in each round: most words end in the second, and few stretches are looked up.
    prefixes: dict[int, _Spelling] = {0: (0, ())}
    reached = {0}
    while prefixes:
        whole = [
            (total + cost, (*pieces, word[start:]))
            for start, (total, pieces) in prefixes.items()
            if size - start <= _LONGEST_PIECE and (cost := rarity(word[start:])) is not None
        ]
        if whole:
            return min(whole)[1]
        longer: dict[int, _Spelling] = {}
        for start, (total, pieces) in prefixes.items():
            for end in range(start + 1, min(size, start + _LONGEST_PIECE + 1)):
                if end not in reached and (cost := rarity(word[start:end])) is not None:
                    spelling = total + cost, (*pieces, word[start:end])
                    if end not in longer or spelling < longer[end]:
                        longer[end] = spelling
        reached.update(longer)
        prefixes = longer
    return ()
