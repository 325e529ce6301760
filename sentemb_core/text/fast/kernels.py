"""The loops that numba compiles for very large batches. They do not hold the interpreter's lock.

They repeat the rules of `text/tokens.py` and `text/pieces.py`, and jieba's segmentation, so change those together.
Each is compiled at its first call, or read from numba's cache. `compiled.py` prepares their arrays.

Words are found in a hash table, which has a slot for each word and for each beginning of a word. A slot holds the hash
and an entry: twice the word's number from 1, or 0 if it is only a beginning, plus 1 if a longer word begins with it.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# numba's cache does not notice a change in another file, so these are written out. A test compares them.
UNSEEN, COMPLEX, GAP, APOSTROPHE, POINT, LETTER, DIGIT, NUMERAL, HAN = range(9)
LONGEST_SPELT, LONGEST_PIECE = 60, 20

_FULL_STOP, _COMMA = b".,"
_EMPTY_HASH, _HASH_FACTOR = np.int64(0x2545F4914F6CDD1D), np.int64(-0x61C8864680B583EB)
_HASH_BITS, _ENTRY_BITS = 41, 22  # of a slot; the hash's other 23 bits say where the search for its slot begins
_HASH_MASK, _ENTRY_MASK = (1 << _HASH_BITS) - 1, (1 << _ENTRY_BITS) - 1
_FETCHED_AHEAD = 256  # characters
_unsigned = np.uint64  # numba checks a signed index for being negative
_PIECE_COST = 1024.0  # above the rarity of any spelling, so that fewer pieces always win


def _compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # numba has found no folder to write its cache to
        return numba.njit(nogil=True, error_model="numpy")(function)


@_compiled
def _extended(key: int, code: int) -> Any:
    """The hash of a text with one more character. A product is well mixed only in its high bits, hence the shift."""
    return (key ^ (key >> 32) ^ code) * _HASH_FACTOR


@_compiled
def _slot(table: Array, key: int) -> Any:
    """The slot that holds this hash, or else the empty slot where it would go."""
    last = _unsigned(len(table) - 1)
    slot = _unsigned(key >> _HASH_BITS) & last
    while (table[slot] >> _ENTRY_BITS != key & _HASH_MASK) & (table[slot] != 0):
        slot = (slot + _unsigned(1)) & last
    return slot


@_compiled
def _entry(table: Array, key: int) -> Any:
    return table[_slot(table, key)] & _ENTRY_MASK


@_compiled
def fill_table(table: Array, codes: Array, starts: Array, ends: Array, numbers: Array) -> None:
    """Enter each word `codes[start:end]` with its number from 0."""
    for word in range(len(starts)):
        key = _EMPTY_HASH
        for place in range(starts[word], ends[word]):
            key = _extended(key, codes[place])
            entry = _entry(table, key)
            entry = (entry & 1) + 2 * (numbers[word] + 1) if place + 1 == ends[word] else entry | 1
            table[_slot(table, key)] = (key & _HASH_MASK) << _ENTRY_BITS | entry


@_compiled
def classify(typed: Array, folded_of: Array, kind_of: Array, codes: Array, kinds: Array) -> tuple[int, int]:
    """Fill in the folded `codes` of the typed ones, and their `kinds`. Return the lowest and the highest kind."""
    lowest, highest = HAN, UNSEEN
    for place in range(len(codes)):
        kind = kinds[place] = kind_of[typed[place]]
        codes[place] = folded_of[typed[place]]
        lowest, highest = min(lowest, kind), max(highest, kind)
    return lowest, highest


@_compiled
def runs_to_simplify(codes: Array, kinds: Array, may_simplify: Array, places: Array) -> int:
    """List the positions of each run of Chinese that may change, with a −1 after it. Return how many there are."""
    used = place = 0
    while place < len(codes):
        if may_simplify[codes[place]]:
            while kinds[place - 1] == HAN:
                place -= 1
            while kinds[place] == HAN:
                places[used], used, place = place, used + 1, place + 1
            places[used], used = -1, used + 1
        place += 1
    return used


@_compiled
def segment(codes: Array, kinds: Array, dictionary: Array, log_shares: Array, word_ends: Array) -> None:
    """For each Chinese character, find where the word ends that starts the likeliest reading of the rest of its run.

    `log_shares` has the log probability of each of the dictionary's numbers, after that of an unlisted character.
    """
    best_from, last = np.zeros(len(codes)), len(dictionary) - 1
    for start in range(len(codes) - 2, -1, -1):
        if start % _FETCHED_AHEAD == 0:  # these reads do not wait for one another, and bring the slots into the cache
            for ahead in range(max(0, start - _FETCHED_AHEAD), start):
                pair = _extended(_extended(_EMPTY_HASH, codes[ahead]), codes[ahead + 1])
                word_ends[ahead] = dictionary[(pair >> _HASH_BITS) & last]
        if kinds[start] != HAN:
            continue
        best, best_end, end, key = -np.inf, start + 1, start, _EMPTY_HASH
        while kinds[end] == HAN:
            key, end = _extended(key, codes[end]), end + 1
            entry = _entry(dictionary, key)
            found = log_shares[_unsigned(entry >> 1)] + best_from[_unsigned(end)]
            is_better = (entry > 1) & (found >= best)  # a tie goes to the longer word
            best, best_end = (found, end) if is_better else (best, best_end)
            if not entry & 1:
                break
        if best == -np.inf:
            best = log_shares[0] + best_from[start + 1]
        if not _jieba_joins(codes[start]):  # it reads the text on either side of such a character on its own
            best, best_end = 0.0, start + 1
        best_from[start], word_ends[start] = best, best_end


@_compiled
def _jieba_joins(code: int) -> bool:
    is_extension = 0x3400 <= code <= 0x4DBF or 0x20000 <= code <= 0x2EBEF or 0x2F800 <= code <= 0x2FA1F
    return 0x4E00 <= code <= 0x9FFF or 0xF900 <= code <= 0xFAFF or is_extension


@_compiled
def look_up(
    codes: Array,
    kinds: Array,
    chinese_ends: Array,
    sentence_ends: Array,
    table: Array,
    rarity: Array,
    rows: Array,
    shares: Array,
    own_rows: Array,
    counts: Array,
    lengths: Array,
) -> int:
    """Find the rows of each word, or of its pieces, and return how many there are. The last five arrays are filled in.

    `own_rows` is `rows` with −1 for a piece. A sentence's count is of its rows, and its length of its words with any.
    """
    letters, costs = np.empty(LONGEST_SPELT + 1, np.int64), np.empty(LONGEST_SPELT + 1)
    steps = np.empty((LONGEST_SPELT + 1, 2), np.int64)
    place = used = 0
    for sentence in range(len(sentence_ends)):
        first, words = used, 0
        while place < sentence_ends[sentence]:
            if kinds[_unsigned(place)] < LETTER:
                place += 1
                continue
            start, key = place, _EMPTY_HASH
            if kinds[start] == HAN:
                while place < chinese_ends[start]:
                    key, place = _extended(key, codes[place]), place + 1
            else:
                while True:
                    key, place = _extended(key, codes[_unsigned(place)]), place + 1
                    kind = kinds[_unsigned(place)]
                    if not LETTER <= kind < HAN:
                        joins = LETTER if kind == APOSTROPHE else DIGIT if kind == POINT else -1
                        if kind == GAP or kinds[place - 1] != joins or kinds[place + 1] != joins:
                            break
            entry = _entry(table, key)
            if entry > 1:
                rows[used] = own_rows[used] = (entry >> 1) - 1
                shares[used], used, words = 1, used + 1, words + 1
            else:
                size = _spell(codes[start:place], table, rarity, letters, costs, steps)
                at, words = 0, words + (size > 0)
                while at < size:
                    rows[used], own_rows[used], shares[used] = steps[at, 0], -1, (steps[at, 1] - at) / size
                    at, used = steps[at, 1], used + 1
        counts[sentence], lengths[sentence] = used - first, max(words, 1)
    return used


@_compiled
def _spell(word: Array, table: Array, rarity: Array, letters: Array, costs: Array, steps: Array) -> int:
    """Return the word's length without separators, or 0 if it cannot be spelt.

    `steps` gets, for each position, the row and the end of the first piece of the best spelling from there on.
    """
    size = 0
    for code in word:
        if code != _FULL_STOP and code != _COMMA:
            if size == LONGEST_SPELT:
                return 0
            letters[size], size = code, size + 1
    costs[size] = 0
    for start in range(size - 1, -1, -1):
        costs[start], key = np.inf, _EMPTY_HASH
        for end in range(start + 1, min(size, start + LONGEST_PIECE) + 1):
            key = _extended(key, letters[end - 1])
            entry = _entry(table, key)
            cost = _PIECE_COST + rarity[(entry >> 1) - 1] + costs[end] if entry > 1 else np.inf
            if cost < costs[start]:  # a tie goes to the shorter piece
                costs[start], steps[start, 0], steps[start, 1] = cost, (entry >> 1) - 1, end
            if not entry & 1:
                break
    return size if costs[0] < np.inf else 0
