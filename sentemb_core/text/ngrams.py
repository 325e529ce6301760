"""N-grams of words or characters, each with the words it was made from."""

from collections.abc import Iterator, Sequence


def ngrams(forms: Sequence[str], shortest: int, longest: int, characters: bool) -> Iterator[tuple[str, range]]:
    """Each n-gram and the positions of its words. Character n-grams run across the gaps between words."""
    units = list("".join(forms)) if characters else list(forms)
    owners = [i for i, form in enumerate(forms) for _ in form] if characters else range(len(forms))
    joint = "" if characters else " "
    for size in range(shortest, longest + 1):
        for start in range(len(units) - size + 1):
            yield joint.join(units[start : start + size]), range(owners[start], owners[start + size - 1] + 1)


def ngram_texts(forms: list[str], shortest: int, longest: int, characters: bool) -> list[str]:
    """The n-grams of `ngrams`, without the cost of finding their words."""
    units, joint = (list("".join(forms)), "") if characters else (forms, " ")
    texts: list[str] = []
    for size in range(shortest, longest + 1):
        texts += map(joint.join, zip(*(units[start:] for start in range(size)), strict=False)) if size > 1 else units
    return texts
