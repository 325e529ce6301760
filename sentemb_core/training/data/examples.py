"""What objectives learn from: examples of tokenised sentences, split into train, dev and test."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from sentemb_core.text.tokens import is_chinese

Sentence = tuple[str, ...]
AnySentence = TypeVar("AnySentence", str, Sentence)
DataShape = Literal["labelled-pairs", "labelled", "pairs", "passages"]
SplitName = Literal["train", "dev", "test"]

PASSAGE_LENGTH = 12  # sentences


class Example(NamedTuple):
    """One sentence, a pair, or a passage in reading order.

    `Run.fingerprint` hashes its `repr`, so renaming the class or a field would make stored checkpoints unusable.
    """

    sentences: tuple[Sentence, ...]
    label: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples in three splits. `dev` decides when to stop, and `test` is scored for the card."""

    name: str
    train: Sequence[Example]
    dev: Sequence[Example]
    test: Sequence[Example]
    train_texts: tuple[str, ...] = ()  # of a user's file, as they were typed

    @property
    def languages(self) -> list[str]:
        return languages_in(["".join(sentence) for sentence in sentences_of(self.train)])


def languages_in(texts: Sequence[str]) -> list[str]:
    """The languages of at least a tenth of the texts. Text that is not Chinese counts as English."""
    share = sum(map(is_chinese, texts)) / len(texts)
    return [language for language, is_common in (("en", share <= 0.9), ("zh", share >= 0.1)) if is_common]


def sentences_of(examples: Iterable[Example]) -> list[Sentence]:
    return [sentence for example in examples for sentence in example.sentences]


def passages(documents: Iterable[str], sentences: Iterable[AnySentence]) -> list[list[AnySentence]]:
    """Cut each document into passages of two or more sentences. `documents` names the document of each sentence."""
    found = []
    for _, rows in groupby(zip(documents, sentences, strict=True), key=lambda row: row[0]):
        text = [sentence for _, sentence in rows]
        found += [text[start : start + PASSAGE_LENGTH] for start in range(0, len(text) - 1, PASSAGE_LENGTH)]
    return found


def stable_order(key: str) -> bytes:
    """Return a sorting key that looks random, and is the same on every machine and for every seed."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


def hold_out(name: str, examples: Sequence[Example], groups: Sequence[str], size: int) -> Dataset:
    """Split the examples. Whole groups go to dev, then to test, until each has `size` examples or more."""
    members: dict[str, list[Example]] = {}
    for example, group in zip(examples, groups, strict=True):
        members.setdefault(group, []).append(example)
    train: list[Example] = []
    dev: list[Example] = []
    test: list[Example] = []
    for group in sorted(members, key=stable_order):
        (dev if len(dev) < size else test if len(test) < size else train).extend(members[group])
    return Dataset(name, train, dev, test)
