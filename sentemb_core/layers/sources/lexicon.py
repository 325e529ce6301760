"""A word table's vocabulary. It finds a known word's row, and the rows of the pieces of an unknown word."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, tensor

from sentemb_core.layers.similarity import Floats
from sentemb_core.text.fast.coverage import character_table
from sentemb_core.text.fast.spacing import find_words
from sentemb_core.text.fast.spelling import Bags, spell
from sentemb_core.text.fast.word_index import Indices, Keys, WordIndex, read_keys
from sentemb_core.text.pieces import MAX_SPELT_LENGTH, split_into_pieces
from sentemb_core.text.tokens import is_chinese

if TYPE_CHECKING:
    from sentemb_core.text.fast.compiled import CompiledLexicon

Bag = list[tuple[int, float]]  # rows of the table, and the weight of each

_MIN_PROBABILITY = 1e-12
_MAX_CACHED_WORDS = 20_000  # how many unknown words have their pieces cached
_BYTES_PER_WORD = 200  # an estimate of the memory that one known or cached word takes


class FlatText(NamedTuple):
    """The table rows of the words of many sentences, stored end to end."""

    rows: Indices  # −1 for a word without a row
    ends: Indices  # how many words there are up to the end of each sentence
    unknown: Indices  # the positions in `rows` of the words without a row
    which: Indices  # for each of those words, the index of its bag in `spellings`
    spellings: Bags  # the pieces of each distinct unknown word


class Lexicon:
    """Maps words to rows. All copies of a table share one lexicon, whatever their device or tokeniser."""

    def __init__(self, forms: Sequence[str], probability: Tensor, spells_only_chinese: bool) -> None:
        self.rows = dict(zip(forms, range(len(forms)), strict=True))
        self.nbytes = _BYTES_PER_WORD * (len(forms) + _MAX_CACHED_WORDS)
        self._forms, self._spells_only_chinese = forms, spells_only_chinese
        self.probability = np.append(probability.numpy(), np.float32(0))  # row −1, an unknown word, gets 0
        self._rarity = (-probability.clamp(min=_MIN_PROBABILITY).log()).numpy()
        self._split = lru_cache(_MAX_CACHED_WORDS)(partial(_split, self.rows, self._rarity))

    def __reduce__(self) -> tuple[type[Self], tuple[Sequence[str], Tensor, bool]]:
        """Pickle only the words and their probabilities. The indexes and the cache are made again."""
        return type(self), (self._forms, tensor(self.probability[:-1]), self._spells_only_chinese)

    def pieces(self, form: str) -> tuple[str, ...]:
        """Split an unknown word into known pieces, if that is possible. Overlong words are kept out of the cache."""
        if self._spells_only_chinese and not is_chinese(form):
            return ()
        return self._split(form) if len(form) <= MAX_SPELT_LENGTH else self._split.__wrapped__(form)

    def bag(self, form: str) -> Bag:
        """Return the rows that add up to this word's vector: its own, or its pieces', each weighted by its length."""
        if (row := self.rows.get(form)) is not None:
            return [(row, 1.0)]
        pieces = self.pieces(form)
        size = sum(map(len, pieces))
        return [(self.rows[piece], len(piece) / size) for piece in pieces]

    def look_up(self, text: bytes) -> FlatText:
        """Do what `bag` does for all the words of a text from `spaced_words`, with arrays."""
        codes, starts, sizes, ends = find_words(text)
        keys = read_keys(codes, starts, sizes)
        rows = self._index.rows(keys)
        missed = np.flatnonzero(rows < 0)
        distinct, which = self._spellable(keys.at(missed))

        # The few words that the arrays cannot handle, such as long ones, are looked up one by one.
        slow, numbers = np.flatnonzero(which < 0), dict[str, int]()
        spans = zip(starts[missed[slow]].tolist(), sizes[missed[slow]].tolist(), strict=True)
        forms = [text[start : start + size].decode() for start, size in spans]
        rows[missed[slow]] = [self.rows.get(form, -1) for form in forms]
        which[slow] = [numbers.setdefault(form, len(distinct.first) + len(numbers)) for form in forms]
        spellings = _extended(spell(distinct, self._index, self._rarity), [self.bag(form) for form in numbers])
        unknown = rows[missed] < 0
        return FlatText(rows, ends, missed[unknown], which[unknown], spellings)

    def _spellable(self, keys: Keys) -> tuple[Keys, Indices]:
        """Return the distinct words that `spell` can handle, and each word's index among them, or −1."""
        is_slow = (keys.second >= 1 << 56) | self._spells_only_chinese  # a full key may be a word cut short
        fast = np.flatnonzero(~is_slow)
        keys, which = keys.at(fast), np.full(len(is_slow), -1)
        _, firsts, inverse = np.unique(keys.hashes(), return_index=True, return_inverse=True)
        which[fast] = np.where(keys.differ(keys.at(firsts[inverse])), -1, inverse)  # two words may share a hash
        return keys.at(firsts), which

    @cached_property
    def compiled(self) -> "CompiledLexicon":
        """Its form for very large batches. That spells every unknown word, and not only the Chinese ones."""
        from sentemb_core.text.fast.compiled import CompiledLexicon  # importing numba takes a moment

        return CompiledLexicon(self._forms, self._rarity)

    @cached_property
    def characters(self) -> NDArray[np.bool_]:
        """For each code point, whether an unknown word that contains it can still be spelt."""
        return character_table(self._forms)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._forms)


def _split(rows: Mapping[str, int], rarity: Floats, form: str) -> tuple[str, ...]:
    return split_into_pieces(form, lambda piece: rarity.item(rows[piece]) if piece in rows else None)


def _extended(spellings: Bags, bags: Sequence[Bag]) -> Bags:
    return Bags(
        np.append(spellings.rows, np.array([row for bag in bags for row, _ in bag], np.intp)),
        np.append(spellings.shares, np.array([share for bag in bags for _, share in bag], np.float32)),
        np.append(spellings.counts, np.array(list(map(len, bags)), np.intp)),
    )
