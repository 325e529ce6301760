"""Splits many sentences into words at once, without finding the words' offsets.

The sentences are joined into one array of characters. Each character is folded, and replaced by a space if it is not
part of a word. All the Chinese goes through OpenCC and jieba in one call each, and gets spaces between its words.
This implements the rules of `text/normalise.py` and `text/tokens.py` a second time, so change them together.
"""

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentemb_core.text.fast.characters import CharacterKind, Codes, Kinds, classify, to_codes, to_text
from sentemb_core.text.fast.word_index import KEY_BYTES, Indices
from sentemb_core.text.normalise import simplify, simplify_lines
from sentemb_core.text.tokens import chinese_words

SPACE, NEWLINE = b" \n"
_BATCH_CHARACTERS = 1 << 20  # the arrays take about fifty bytes for each character
_ASCII_WORD_CHARACTERS = string.ascii_letters + string.digits + "'.,"
_ASCII_FOLDED = bytes(ord(chr(code).lower()) if chr(code) in _ASCII_WORD_CHARACTERS else SPACE for code in range(256))
_ASCII_KINDS = classify("".join(map(chr, range(128))))[1]


class WordPlaces(NamedTuple):
    """Where the words are in a text from `spaced_words`."""

    codes: NDArray[np.uint8]  # the text's bytes, with the padding that `read_keys` needs
    starts: Indices
    sizes: Indices  # in bytes
    ends: Indices  # how many words there are up to the end of each sentence


def batches(sentences: Iterable[str], characters: int | None = None, count: int | None = None) -> Iterator[list[str]]:
    """Group sentences into batches of about `characters`, by default a million, and of at most `count` sentences.

    A stream is read only as far as is needed.
    """
    batch: list[str] = []
    room = size = characters or _BATCH_CHARACTERS
    for sentence in sentences:
        batch.append(sentence)
        if (room := room - len(sentence) - 1) <= 0 or len(batch) == count:
            yield batch
            batch, room = [], size
    if batch:
        yield batch


def spaced_words(sentences: Sequence[str], words: Callable[[str], list[str]]) -> bytes:
    """Return UTF-8 text that has one line for each sentence, with its words' forms separated by spaces.

    `words` splits the few sentences that the arrays cannot: those with combining marks, ligatures and the like.
    """
    non_ascii = np.flatnonzero(~np.fromiter(map(str.isascii, sentences), bool, len(sentences))).tolist()
    if not non_ascii:
        return _spaced_ascii(sentences)
    ascii_only = list(sentences)
    for index in non_ascii:
        ascii_only[index] = ""
    lines = _spaced_ascii(ascii_only).split(b"\n")
    for index, line in zip(non_ascii, _unicode_lines([sentences[index] for index in non_ascii], words), strict=True):
        lines[index] = line
    return b"\n".join(lines)


def find_words(text: bytes) -> WordPlaces:
    codes = np.frombuffer(b" " + text + bytes(KEY_BYTES), np.uint8)
    in_word = codes > SPACE
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    codes, starts = codes[1:], edges[::2].copy()
    return WordPlaces(codes, starts, edges[1::2] - starts, starts.searchsorted(np.flatnonzero(codes == NEWLINE)))


def _spaced_ascii(sentences: Sequence[str]) -> bytes:
    codes = np.frombuffer(bytearray(joined(sentences), "ascii").translate(_ASCII_FOLDED), np.uint8)
    marks = np.flatnonzero((codes > SPACE) & (codes < ord("0")))  # apostrophes, full stops and commas
    codes[marks[~_is_inside_word(*(_ASCII_KINDS.take(codes.take(marks + offset)) for offset in (-1, 0, 1)))]] = SPACE
    codes[line_ends(sentences)] = NEWLINE
    return codes.tobytes()


def _unicode_lines(sentences: Sequence[str], words: Callable[[str], list[str]]) -> list[bytes]:
    codes, kinds = classify(joined(sentences))
    ends = line_ends(sentences)
    marks = np.flatnonzero((kinds == CharacterKind.APOSTROPHE) | (kinds == CharacterKind.POINT))
    codes[marks[~_is_inside_word(*(kinds.take(marks + offset) for offset in (-1, 0, 1)))]] = SPACE
    codes[ends] = NEWLINE
    lines = to_text(_segmented(codes, kinds == CharacterKind.HAN)).encode().split(b"\n")[:-1]
    for index in np.unique(ends.searchsorted(np.flatnonzero(kinds == CharacterKind.COMPLEX))).tolist():
        lines[index] = " ".join(words(sentences[index])).encode()
    return lines


def _segmented(codes: Codes, is_han: NDArray[np.bool_]) -> Codes:
    """Simplify the Chinese in `codes`, and insert a space before and after each Chinese word."""
    if not is_han.any():
        return codes
    places = np.flatnonzero(is_han | np.roll(is_han, 1))  # each run of Chinese, and the character after it
    in_run = is_han[places]
    runs = simplified_runs(to_text(np.where(in_run, codes[places], np.uint32(NEWLINE))))
    codes[places] = np.where(in_run, to_codes(runs), codes[places])
    words = chinese_words(runs)
    sizes = np.fromiter(map(len, words), np.intp, len(words))
    return np.insert(codes, places[sizes.cumsum() - sizes], SPACE)


def simplified_runs(typed: str) -> str:
    """Simplify lines of Chinese. Every line keeps its length."""
    runs = simplify_lines(typed)
    is_aligned = runs == typed or np.array_equal(to_codes(runs) == NEWLINE, to_codes(typed) == NEWLINE)
    return runs if is_aligned else simplify(typed)


def _is_inside_word(before: Kinds, mark: Kinds, after: Kinds) -> NDArray[np.bool_]:
    """Whether each mark is inside a word: an apostrophe between letters, or a point or comma between digits."""
    wanted = np.where(mark == CharacterKind.APOSTROPHE, CharacterKind.LETTER, CharacterKind.DIGIT)
    return np.asarray((before == wanted) & (after == wanted))


def joined(sentences: Sequence[str]) -> str:
    """Put a space after each sentence. Index −1 is then a space, as the character before the first should be."""
    return " ".join([*sentences, ""])


def line_ends(sentences: Sequence[str]) -> NDArray[np.intp]:
    """The position of the space after each sentence, in the text that `joined` gives."""
    return (np.fromiter(map(len, sentences), np.intp, len(sentences)) + 1).cumsum() - 1
