"""The sentences that several benchmarks encode."""

from collections.abc import Sequence
from pathlib import Path

from sentemb_core.files.data_folder import read_split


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
