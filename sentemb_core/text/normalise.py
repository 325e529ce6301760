"""Folding width, case, accents, quotes and traditional characters, without losing the typed positions."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import opencc
import regex

HAN_RUN = regex.compile(r"\p{Han}+")
_GRAPHEME = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_WORD_PART = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_QUOTES = str.maketrans("\u2018\u2019\u02bc\u201c\u201d", "'''\"\"")
_ZERO_WIDTH_SPACE = "\u200b"

# OpenCC leaves these alone, because simplified text may hold them too.
_PRONOUNS = str.maketrans("妳牠", "你它")
_ZHE_PARTICLE = regex.compile(r"(?<![显土名原编巨专论卓昭所合译遗])著(?![名作称述者书])")


class Normalised(NamedTuple):
    """Folded text. Its character i came from `typed[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def normalise(typed: str) -> Normalised:
    if typed.isascii():
        return Normalised(typed.lower(), range(len(typed)), range(1, len(typed) + 1))
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    start = 0
    for grapheme in _GRAPHEME.findall(typed):
        folded, end = _fold(grapheme), start + len(grapheme)
        parts.append(folded)
        starts += [start] * len(folded)
        ends += [end] * len(folded)
        start = end
    return Normalised(simplify("".join(parts)), starts, ends)


def simplify(text: str) -> str:
    """Traditional characters to simplified ones, one for one."""
    return HAN_RUN.sub(lambda run: _simplify_run(run.group()), text)


@lru_cache(maxsize=65_536)
def _fold(grapheme: str) -> str:
    if grapheme == _ZERO_WIDTH_SPACE:
        return " "
    visible = _INVISIBLE.sub("", grapheme).translate(_QUOTES)
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", visible).casefold())
    folded = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))
    # A ligature may grow into letters, but "™" must not join the word before it, nor "½" become two numbers.
    if len(folded) > len(visible) and not (_WORD_PART.fullmatch(visible) and _WORD_PART.fullmatch(folded)):
        return visible
    return folded


def _simplify_run(run: str) -> str:
    simplified = _converter().convert(run)
    if len(simplified) != len(run):  # offsets rely on the length
        simplified = "".join(_converter().convert(character)[0] for character in run)
    return _ZHE_PARTICLE.sub("着", simplified).translate(_PRONOUNS)


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
