"""The reference corpus: varied sentences, no two of them related, for fitting and for judging a score."""

from functools import cache

from sentemb_core.paths import ASSETS

JUDGING = 200  # sentences of each language


@cache
def reference_sentences(language: str) -> tuple[str, ...]:
    """In a shuffled order, so that any opening stretch is as varied as the whole."""
    return tuple((ASSETS / "reference" / f"{language}.txt").read_text(encoding="utf-8").splitlines())


def judging_sentences(language: str) -> tuple[str, ...]:
    return reference_sentences(language)[:JUDGING]


def fitting_sentences(language: str) -> tuple[str, ...]:
    """The others: whitening pushes the sentences that it was fitted on apart, which would make any score look high."""
    return reference_sentences(language)[JUDGING:]
