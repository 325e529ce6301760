"""Normalises ("folds") width, case, accents, quotes and traditional characters, and keeps track of the offsets."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import opencc
import regex

HAN_RUN = regex.compile(r"\p{Han}+")
GRAPHEME = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_WORD_PART = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_QUOTES = str.maketrans("\u2018\u2019\u02bc\u201c\u201d", "'''\"\"")
_ZERO_WIDTH_SPACE = "\u200b"
_MAX_CACHED_LENGTH = 16

# OpenCC does not convert these variants, because simplified text may contain them too.
_PRONOUNS = {"妳": "你", "牠": "它"}
_ZHE_PARTICLE = regex.compile(r"(?<![显土名原编巨专论卓昭所合译遗])著(?![名作称述者书])")
_SIMPLIFIED_IN_SOME_WORDS = "著沈坏藉哩覆衹瞭甦"  # a test checks these against OpenCC's list of phrases


class Normalised(NamedTuple):
    """Folded text. Its character i came from `typed[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def normalise(typed: str) -> Normalised:
    """Fold a text, and record which typed characters each folded character came from."""
    if typed.isascii():
        return Normalised(typed.lower(), range(len(typed)), range(1, len(typed) + 1))
    graphemes = GRAPHEME.findall(typed)
    # Only short graphemes are cached, since one grapheme can have thousands of combining marks.
    parts = list(map(_cached_fold if max(map(len, graphemes)) <= _MAX_CACHED_LENGTH else fold, graphemes))
    text = simplify("".join(parts))
    if len(text) == len(parts) == len(typed) and all(parts):
        return Normalised(text, range(len(typed)), range(1, len(typed) + 1))
    starts: list[int] = []
    ends: list[int] = []
    start = 0
    for grapheme, folded in zip(graphemes, parts, strict=True):
        end = start + len(grapheme)
        starts += [start] * len(folded)
        ends += [end] * len(folded)
        start = end
    return Normalised(text, starts, ends)


def simplify(text: str) -> str:
    """Convert traditional Chinese characters to simplified ones. The text keeps its length."""
    return HAN_RUN.sub(lambda run: _simplify_run(run.group()), text)


def may_simplify(characters: str) -> list[bool]:
    """One answer for each character. `simplify` leaves a run of Chinese as it is unless one of its answers is True."""
    pairs = zip(characters, simplify_lines("\n".join(characters)).split("\n"), strict=True)
    return [typed != simplified or typed in _SIMPLIFIED_IN_SOME_WORDS for typed, simplified in pairs]


def simplify_lines(runs: str) -> str:
    """Simplify many lines of Chinese in one call to OpenCC. Unlike `simplify`, this may change a line's length."""
    return _with_variants_folded(_converter().convert(runs))


def fold(grapheme: str) -> str:
    """Normalise one grapheme, which is a character with its combining marks. The result may have any length."""
    if grapheme == _ZERO_WIDTH_SPACE:
        return " "
    visible = _INVISIBLE.sub("", grapheme).translate(_QUOTES)
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", visible).casefold())
    folded = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))
    # A ligature may grow into letters, but "™" must not join the word before it, nor "½" become two numbers.
    if len(folded) > len(visible) and not (_WORD_PART.fullmatch(visible) and _WORD_PART.fullmatch(folded)):
        return visible
    return folded


_cached_fold = lru_cache(maxsize=32_768)(fold)


def _simplify_run(run: str) -> str:
    simplified = _converter().convert(run)
    if len(simplified) != len(run):  # offsets rely on the length
        simplified = "".join(_converter().convert(character)[0] for character in run)
    return _with_variants_folded(simplified)


def _with_variants_folded(simplified: str) -> str:
    if "著" in simplified:
        simplified = _ZHE_PARTICLE.sub("着", simplified)
    for variant, usual in _PRONOUNS.items():
        simplified = simplified.replace(variant, usual)
    return simplified


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
