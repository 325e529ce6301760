"""Normalises and classifies all the characters of a text at once.

Two tables, indexed by Unicode code point, hold each character's folded form and its kind. Indexing them with a text's
code points replaces a Python call for each character.
"""

import sys
from enum import IntEnum
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from sentemb_core.text.normalise import GRAPHEME, HAN_RUN, fold, may_simplify

Codes = NDArray[np.uint32]
Kinds = NDArray[np.uint8]


class CharacterKind(IntEnum):
    """A character's role in splitting words. Every kind above GAP can be part of a word."""

    UNSEEN = 0  # not in the tables yet
    COMPLEX = 1  # it joins its neighbours or folds to another length, so its sentence goes to the plain tokeniser
    GAP = 2  # a space, punctuation or a symbol
    APOSTROPHE = 3
    POINT = 4  # a full stop or a comma
    LETTER = 5
    DIGIT = 6
    NUMERAL = 7  # a number that is no decimal digit
    HAN = 8


_PATTERNS = {
    CharacterKind.HAN: HAN_RUN,
    CharacterKind.COMPLEX: regex.compile(r"\p{M}"),
    CharacterKind.APOSTROPHE: regex.compile("'"),
    CharacterKind.POINT: regex.compile("[.,]"),
    CharacterKind.LETTER: regex.compile(r"\p{L}"),
    CharacterKind.DIGIT: regex.compile(r"\d"),
    CharacterKind.NUMERAL: regex.compile(r"\p{N}"),
}
_COMMON_CHINESE = range(0x4E00, 0xA000)  # Unicode's main block of Chinese characters, CJK Unified Ideographs
_CONSONANT = "\u0915"  # Indic linkers join only such letters
# The tables are filled as new characters appear, because classifying all of Unicode would take many seconds.
KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
FOLDED = np.zeros(sys.maxunicode + 1, np.uint32)
MAY_SIMPLIFY = np.zeros(sys.maxunicode + 1, bool)  # indexed by the folded character


def to_codes(text: str) -> Codes:
    """Return the text's Unicode code points, which are read-only. `to_text` is the inverse."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def to_text(codes: Codes) -> str:
    return str(codes.astype("<u4", copy=False).data, "utf-32-le")


def classify(text: str) -> tuple[Codes, Kinds]:
    """Return each character's folded code point, which is a space for a gap, and its kind."""
    return classify_codes(to_codes(text))


def classify_codes(given: Codes) -> tuple[Codes, Kinds]:
    codes = given.astype(np.intp)
    kinds = KINDS.take(codes)
    if not kinds.all():
        if (codes[kinds == CharacterKind.UNSEEN] >= _COMMON_CHINESE.start).any():
            _describe_common_chinese()
            kinds = KINDS.take(codes)
        for code in np.unique(codes[kinds == CharacterKind.UNSEEN]).tolist():
            folded, kind = _describe(chr(code))
            MAY_SIMPLIFY[folded] = kind == CharacterKind.HAN and may_simplify(chr(folded))[0]
            FOLDED[code], KINDS[code] = folded, kind  # the kind is set last, as other threads test it
        kinds = KINDS.take(codes)
    return FOLDED.take(codes), kinds


@cache
def _describe_common_chinese() -> None:
    """Fill in their whole block at once, which takes as long as describing a few hundred of them one by one."""
    block = slice(_COMMON_CHINESE.start, _COMMON_CHINESE.stop)
    FOLDED[block] = _COMMON_CHINESE
    MAY_SIMPLIFY[block] = may_simplify(to_text(FOLDED[block]))
    KINDS[block] = CharacterKind.HAN


def _describe(character: str) -> tuple[int, CharacterKind]:
    folded = fold(character)
    in_context = f"a{character}{character}{_CONSONANT}{character}a"  # tests whether it joins a neighbour
    if len(folded) != 1 or len(GRAPHEME.findall(in_context)) != len(in_context):
        return ord(" "), CharacterKind.COMPLEX
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.match(folded)), CharacterKind.GAP)
    return ord(folded if kind > CharacterKind.GAP else " "), kind
