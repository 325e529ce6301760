"""The public sentences that the bundled tables learn from. `assets/CREDITS.md` gives each set's authors and licence."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sentemb_core.files.data_folder import read_split
from sentemb_core.text.normalise import simplify
from sentemb_core.text.tokeniser import words

_LONGEST_SENTENCE = 60  # words; longer ones take the teacher model longest, and resemble typed input least
_TOKENISER_DEBRIS = re.compile(r"<unk>|-[lr][rs]b-| @|@ ")


@dataclass(frozen=True)
class Corpus:
    """Where in the data folder some sentences of one language are."""

    name: str
    splits: tuple[str, ...]
    columns: tuple[str, ...]
    language: str
    sample: int  # the most sentences taken, so that no genre dominates


# Only sets whose licence allows redistribution are listed.
CORPORA = (
    Corpus("snli", ("train",), ("premise", "hypothesis"), "en", 36_000),
    Corpus("tatoeba_en_zh", ("all",), ("en",), "en", 30_000),
    Corpus("wikitext2", ("dev", "test"), ("sentence",), "en", 14_000),
    Corpus("squad_sentences", ("dev", "test"), ("input", "response"), "en", 24_000),
    Corpus("topical_chat", ("dev", "test"), ("response",), "en", 15_000),
    Corpus("clinc150", ("train",), ("text",), "en", 5_000),
    Corpus("banking77", ("train",), ("text",), "en", 1_500),
    Corpus("books_en", ("train",), ("sentence",), "en", 8_000),
    Corpus("tatoeba_en_zh", ("all",), ("zh",), "zh", 30_000),
    Corpus("cmrc2018_text", ("dev", "trial"), ("sentence",), "zh", 13_000),
    Corpus("drcd_text", ("dev", "test"), ("sentence",), "zh", 20_000),
    Corpus("cmrc2018_qa", ("dev", "trial"), ("input",), "zh", 4_000),
    Corpus("drcd_qa", ("dev", "test"), ("input",), "zh", 7_000),
    Corpus("kdconv", ("dev", "test"), ("response",), "zh", 12_000),
    Corpus("pawsx_zh", ("dev", "test"), ("text1",), "zh", 4_000),
    Corpus("luxun", ("train",), ("sentence",), "zh", 4_000),
)


def sentence_key(sentence: str) -> str:
    """Return a key that is equal for sentences that differ only in case, spacing, punctuation or script."""
    return words_key(words(sentence))


def words_key(forms: Sequence[str]) -> str:
    """Return `sentence_key` for a sentence that is already tokenised."""
    return "".join(filter(str.isalnum, "".join(forms)))


def evaluation_keys(data: Path) -> set[str]:
    """Return the keys of STS-B's dev and test sentences in both languages. Nothing is trained on them."""
    tables = [read_split(data, name, split) for name in ("stsb_en", "stsb_zh") for split in ("dev", "test")]
    return {sentence_key(sentence) for table in tables for sentence in [*table.sentence1, *table.sentence2]}


def training_sentences(
    data: Path, seed: int, corpora: Sequence[Corpus] = CORPORA, held_out: Iterable[str] = ()
) -> dict[str, list[str]]:
    """Return a seeded sample of distinct sentences for each language. `held_out` has more keys to leave out."""
    seen = evaluation_keys(data) | {*held_out}
    chosen: dict[str, list[str]] = {"en": [], "zh": []}
    for corpus in corpora:
        tables = [read_split(data, corpus.name, split) for split in corpus.splits]
        candidates = [sentence for table in tables for column in corpus.columns for sentence in table[column]]
        random.Random(seed).shuffle(candidates)
        goal = len(chosen[corpus.language]) + corpus.sample
        for sentence in map(clean, candidates):
            key = sentence_key(sentence)
            if key not in seen and 0 < len(words(sentence)) <= _LONGEST_SENTENCE:
                seen.add(key)
                chosen[corpus.language].append(sentence)
            if len(chosen[corpus.language]) == goal:
                break
    return chosen


def clean(sentence: str) -> str:
    """Remove the marks that a corpus's own tokeniser left, and convert Chinese to simplified characters."""
    return simplify(" ".join(_TOKENISER_DEBRIS.sub("", sentence).split()))
