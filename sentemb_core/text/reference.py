"""The reference corpus: varied sentences, no two of them related, for fitting and for judging a score."""

from functools import cache

from sentemb_core.paths import ASSETS


@cache
def reference_sentences(language: str) -> tuple[str, ...]:
    """In a shuffled order, so that any opening stretch is as varied as the whole."""
    return tuple((ASSETS / "reference" / f"{language}.txt").read_text(encoding="utf-8").splitlines())
