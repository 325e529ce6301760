"""Changing a sentence word by word. Punctuation stays where it was."""

import random
from collections.abc import Collection, Sequence

from sentemb_core.text.tokeniser import tokenise
from sentemb_core.text.tokens import Token


def without(sentence: str, dropped: Collection[Token]) -> str:
    """A gap is left as a space, so that the words beside it cannot join into another."""
    kept, position = [], 0
    for token in sorted(dropped, key=lambda token: token.start):
        kept.append(sentence[position : token.start].strip())
        position = max(position, token.end)
    return " ".join(filter(None, [*kept, sentence[position:].strip()]))


def reversed_words(sentence: str) -> str:
    tokens = tokenise(sentence)
    return _rearranged(sentence, tokens, tokens[::-1])


def shuffled_words(sentence: str, seed: int) -> str:
    """In another order than the original, if there is one."""
    tokens, shuffler = tokenise(sentence), random.Random(seed)
    order, forms = list(tokens), [token.form for token in tokens]
    while len(set(forms)) > 1 and [token.form for token in order] == forms:
        shuffler.shuffle(order)
    return _rearranged(sentence, tokens, order)


def _rearranged(sentence: str, slots: Sequence[Token], words: Sequence[Token]) -> str:
    """Words are set apart by spaces: run together, or round a point, they might be split differently."""
    parts, position = [], 0
    for number, (slot, word) in enumerate(zip(slots, words, strict=True)):
        between = sentence[position : slot.start]
        parts += [between + " " * (number > 0 and between in ("", ".", ",", "'", "\u2019")), word.text]
        position = slot.end
    return "".join(parts) + sentence[position:]
