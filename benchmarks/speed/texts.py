"""The sentences that several benchmarks encode."""

import random
from collections.abc import Sequence
from pathlib import Path

from sentemb_core.files.data_folder import read_split

_MILLION = 1_000_000
_TEXT_COLUMNS = {"sentence", "sentence1", "sentence2", "premise", "hypothesis", "text", "text1", "text2", "input"}
_TEXT_COLUMNS |= {"response", "en", "zh", "title"}


def sts_sentences(data: Path) -> tuple[list[str], list[str]]:
    """Return STS-B's English test sentences, and a few others to warm a model on."""
    sentences, others = (
        distinct_texts(data, [("stsb_en", split, "sentence1"), ("stsb_en", split, "sentence2")])
        for split in ("test", "dev")
    )
    return sentences, sorted(set(others) - set(sentences))[::40]


def distinct_texts(data: Path, columns: Sequence[tuple[str, str, str]]) -> list[str]:
    return list(
        dict.fromkeys(text for name, split, column in columns for text in read_split(data, name, split)[column])
    )


def many_rows(data: Path, count: int) -> list[tuple[str, str]]:
    """Return `count` texts from all the data sets, shuffled, each with the name of its set.

    The folder has fewer than a million different texts, so the rest are texts that occur in it more than once.
    """
    firsts: dict[str, str] = {}
    repeats = []
    for path in sorted(data.glob("*/*.tsv.gz")):
        table = read_split(data, name := path.parent.name, path.name.removesuffix(".tsv.gz"))
        for text in (text for column in table if column in _TEXT_COLUMNS for text in table[column] if text.strip()):
            repeats += [(text, name)] if text in firsts else []
            firsts.setdefault(text, name)
    chance = random.Random(0)
    rows = [*firsts.items(), *chance.sample(repeats, max(0, _MILLION - len(firsts)))]
    chance.shuffle(rows)
    return rows[:count]
