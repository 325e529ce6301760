"""Turns a very large batch of sentences into rows of a word table, with the compiled loops of `kernels.py`.

It finds exactly the rows that `spaced_words` and `Lexicon.look_up` find, which need no compiler.
"""

import math
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentemb_core.text.fast import characters, kernels
from sentemb_core.text.fast.characters import Codes, Kinds, to_codes, to_text
from sentemb_core.text.fast.spacing import NEWLINE, SPACE, joined, line_ends, simplified_runs
from sentemb_core.text.fast.spelling import Bags
from sentemb_core.text.fast.word_index import Indices

_DICTIONARY_LOCK = threading.Lock()
_NO_CHINESE = np.empty(0, np.int32)

# Gives words their weights, from the lengths of their sentences and from their rows, which are −1 if they have none.
Weigh = Callable[[NDArray[np.float32], Indices], NDArray[np.float32]]


class _Text(NamedTuple):
    """Some sentences end to end, as `kernels.look_up` reads them."""

    codes: Codes
    kinds: Kinds
    chinese_ends: NDArray[np.int32]
    sentence_ends: Indices


class CompiledLexicon:
    """A word table's vocabulary in the form that the kernels search. `rarity` has −ln p for each word."""

    def __init__(self, forms: Sequence[str], rarity: NDArray[np.float32]) -> None:
        self._table, self._rarity = _hash_table(forms, np.arange(len(forms))), rarity

    def weighted_bags(self, sentences: Sequence[str], words: Callable[[str], list[str]], weigh: Weigh) -> Bags:
        """Return a bag for each sentence, with the rows of its words and their weights.

        `words` splits the few sentences that the loops cannot: those with combining marks, ligatures and the like.
        """
        text, complex_rows = _read(sentences)
        bags = self._bags(text, weigh)
        if not complex_rows:
            return bags
        mended = self._bags(_of_words([words(sentences[row]) for row in complex_rows]), weigh)
        return _with_replaced(bags, complex_rows, mended)

    def _bags(self, text: _Text, weigh: Weigh) -> Bags:
        most, count = len(text.codes), len(text.sentence_ends)
        rows, own_rows, shares = np.empty(most, np.intp), np.empty(most, np.intp), np.empty(most, np.float32)
        counts, lengths = np.empty(count, np.intp), np.empty(count, np.float32)
        used = kernels.look_up(*text, self._table, self._rarity, rows, shares, own_rows, counts, lengths)
        return Bags(rows[:used], weigh(lengths.repeat(counts), own_rows[:used]) * shares[:used], counts)


def _with_replaced(bags: Bags, places: list[int], others: Bags) -> Bags:
    """Put the `others` in the place of these bags."""
    ends = bags.counts.cumsum()[places]
    cuts = np.column_stack([ends - bags.counts[places], ends]).ravel()

    def spliced(column: NDArray[Any], replacements: NDArray[Any]) -> NDArray[Any]:
        parts = np.split(column, cuts)
        parts[1::2] = np.split(replacements, others.counts.cumsum()[:-1])
        return np.concatenate(parts)

    counts = bags.counts.copy()
    counts[places] = others.counts
    return Bags(spliced(bags.rows, others.rows), spliced(bags.shares, others.shares), counts)


def _read(sentences: Sequence[str]) -> tuple[_Text, list[int]]:
    """Fold, simplify and segment the sentences. Also return the positions of those that the loops cannot read."""
    typed, ends = to_codes(joined(sentences)), line_ends(sentences)
    codes, kinds = np.empty(len(typed), np.uint32), np.empty(len(typed), np.uint8)
    lowest, highest = kernels.classify(typed, characters.FOLDED, characters.KINDS, codes, kinds)
    if lowest == kernels.UNSEEN:
        new = np.flatnonzero(kinds == kernels.UNSEEN)
        codes[new], kinds[new] = characters.classify_codes(typed[new])
        lowest, highest = kinds.min(), kinds.max()
    chinese_ends = _segmented(codes, kinds) if highest == kernels.HAN else _NO_CHINESE
    complex_places = np.flatnonzero(kinds == kernels.COMPLEX) if lowest == kernels.COMPLEX else ends[:0]
    return _Text(codes, kinds, chinese_ends, ends), sorted({*ends.searchsorted(complex_places).tolist()})


def _of_words(sentences: Sequence[list[str]]) -> _Text:
    """Make the text of sentences that are split already."""
    spaced = list(map(" ".join, sentences))
    codes = to_codes(joined(spaced)).copy()  # numba would compile its loop again for a read-only array
    kinds = np.where(codes == SPACE, kernels.GAP, kernels.LETTER).astype(np.uint8)
    return _Text(codes, kinds, _NO_CHINESE, line_ends(spaced))


def _segmented(codes: Codes, kinds: Kinds) -> NDArray[np.int32]:
    """Simplify the Chinese in `codes`. Return, for each character that starts a Chinese word, where that word ends."""
    places, word_ends = np.empty(len(codes), np.intp), np.empty(len(codes), np.int32)
    places = places[: kernels.runs_to_simplify(codes, kinds, characters.MAY_SIMPLIFY, places)]
    codes[-1] = NEWLINE  # it was the space after the last sentence, and now ends each run
    codes[places] = to_codes(simplified_runs(to_text(codes[places])))
    with _DICTIONARY_LOCK:
        dictionary = _jieba_dictionary()
    kernels.segment(codes, kinds, *dictionary, word_ends)
    return word_ends


@cache
def _jieba_dictionary() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The arguments of `kernels.segment`. rjieba has the same dictionary built in, but cannot list it."""
    fields = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text("utf-8").split()
    counts = np.array(fields[1::3], np.int64)  # each line has a word, its count and its part of speech
    distinct, numbers = np.unique(counts, return_inverse=True)
    log_total = math.log(sum(dict(zip(fields[::3], counts.tolist(), strict=True)).values()))
    return _hash_table(fields[::3], numbers), np.array([math.log(count) - log_total for count in (1, *distinct)])


def _hash_table(forms: Sequence[str], numbers: Indices) -> NDArray[np.int64]:
    """It has more slots than the words have characters, so every beginning of a word finds room."""
    assert 0 < len(forms) < 2**20  # the kernels check no bounds
    codes, ends = to_codes(joined(forms)), line_ends(forms)
    table = np.zeros(1 << (len(codes) - len(forms)).bit_length(), np.int64)
    kernels.fill_table(table, codes, np.append(0, ends[:-1] + 1), ends, numbers)
    return table
