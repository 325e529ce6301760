"""The public text that the pocket transformer learns from, and the questions that are kept from it."""

import random
from dataclasses import dataclass
from pathlib import Path

from sentemb_core.files.data_folder import read_split
from sentemb_core.training.data.corpora import Corpus, clean, evaluation_keys, sentence_key, training_sentences

Pair = tuple[str, str]

# Only sets whose licence allows redistribution are listed.
_SENTENCES = (
    Corpus("snli", ("train", "dev"), ("premise", "hypothesis"), "en", 56_000),
    Corpus("snli_counterfactual", ("train",), ("premise", "hypothesis"), "en", 7_000),
    Corpus("tatoeba_en_zh", ("all",), ("en",), "en", 30_000),
    Corpus("wikitext2", ("dev", "test"), ("sentence",), "en", 12_000),
    Corpus("squad_sentences", ("test",), ("input", "response"), "en", 24_000),
    Corpus("topical_chat", ("dev", "test"), ("response",), "en", 16_000),
    Corpus("clinc150", ("train",), ("text",), "en", 8_000),
    Corpus("books_en", ("train",), ("sentence",), "en", 10_000),
    Corpus("ppdb_human", ("ppdb_sample", "wiki_sample"), ("text1", "text2"), "en", 12_000),
    Corpus("tatoeba_en_zh", ("all",), ("zh",), "zh", 30_000),
    Corpus("cmrc2018_text", ("dev",), ("sentence",), "zh", 7_000),
    Corpus("drcd_text", ("dev", "test"), ("sentence",), "zh", 20_000),
    Corpus("drcd_qa", ("dev", "test"), ("input", "response"), "zh", 8_000),
    Corpus("kdconv", ("dev", "test"), ("response",), "zh", 13_000),
    Corpus("pawsx_zh", ("dev", "test"), ("text1",), "zh", 4_000),
    Corpus("luxun", ("train",), ("sentence",), "zh", 3_000),
)
_RUNNING_TEXT = (
    Corpus("wikitext2", ("dev", "test"), ("sentence",), "en", 900),
    Corpus("books_en", ("train",), ("sentence",), "en", 400),
    Corpus("drcd_text", ("dev", "test"), ("sentence",), "zh", 1000),
)
_SENTENCES_IN_PASSAGE = 4
_QUESTIONS = {"squad_sentences": ("test",), "drcd_qa": ("dev", "test")}
# Settings are chosen on the first of these, and the second are scored in docs/scores.md.
DEV_QUESTIONS = {"en": ("squad_sentences", "dev"), "zh": ("cmrc2018_qa", "trial")}
TEST_QUESTIONS = {"en": ("squad_qa", "dev"), "zh": ("cmrc2018_qa", "dev")}


@dataclass(frozen=True)
class PublicText:
    """Real text, without any sentence of STS-B's dev and test sets or of the held-out questions and their answers."""

    sentences: dict[str, list[str]]  # by language
    passages: list[str]
    translations: list[Pair]  # English and Chinese
    questions: list[Pair]  # each with the sentence that answers it
    held_out: set[str]  # the keys of the sentences that were left out


def read_public_text(data: Path, seed: int) -> PublicText:
    held_out = evaluation_keys(data)
    for name, split in (*DEV_QUESTIONS.values(), *TEST_QUESTIONS.values()):
        held_out |= {sentence_key(text) for pair in read_pairs(data, name, split) for text in pair}

    def allowed(pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if held_out.isdisjoint(map(sentence_key, pair))]

    questions = [pair for name in _QUESTIONS for split in _QUESTIONS[name] for pair in read_pairs(data, name, split)]
    return PublicText(
        training_sentences(data, seed, _SENTENCES, held_out),
        [passage for corpus in _RUNNING_TEXT for passage in _passages(data, corpus, held_out, seed)],
        allowed(read_pairs(data, "tatoeba_en_zh", "all")),
        allowed(questions),
        held_out,
    )


def read_pairs(data: Path, name: str, split: str) -> list[Pair]:
    """Read the first two columns of a data set."""
    return [(clean(first), clean(second)) for first, second in read_split(data, name, split).iloc[:, :2].to_numpy()]


def _passages(data: Path, corpus: Corpus, held_out: set[str], seed: int) -> list[str]:
    """Join runs of neighbouring sentences, so that the model also meets texts of a hundred words."""
    runs = [
        list(document.sentence[start : start + _SENTENCES_IN_PASSAGE])
        for split in corpus.splits
        for _, document in read_split(data, corpus.name, split).groupby("doc_id")
        for start in range(0, len(document), _SENTENCES_IN_PASSAGE)
    ]
    chosen = [list(map(clean, run)) for run in random.Random(seed).sample(runs, min(corpus.sample, len(runs)))]
    return [" ".join(run) for run in chosen if held_out.isdisjoint(map(sentence_key, run))]
