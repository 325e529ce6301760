"""Rebuild `assets/words` and `assets/fitted`: `python -m sentemb_core.training.assets.build_assets --data FOLDER`."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import BY_ID, CATALOGUE
from sentemb_core.errors import SentembError
from sentemb_core.evaluation.sts import read_sts, spearman
from sentemb_core.files.atomic import write_atomically
from sentemb_core.layers.part import pack_words
from sentemb_core.layers.sources.word_table import WordTable, quantise, read_table
from sentemb_core.paths import ASSETS
from sentemb_core.runtime.devices import CPU, choose_device
from sentemb_core.text.tokens import TOKENISER_VERSION, is_chinese
from sentemb_core.training.assets.distil import SentenceRows, Tuning, principal_components, tune
from sentemb_core.training.assets.teacher import TEACHER, TEACHER_CACHE, Teacher
from sentemb_core.training.assets.vocabulary import build_vocabulary
from sentemb_core.training.data.corpora import CORPORA, training_sentences

DIMENSIONS = 128
TABLE_FORMAT_VERSION = 1


def build_tables(data: Path, sentences: dict[str, list[str]], teacher: Teacher, out: Path, seed: int) -> None:
    """Distil the plain and the tuned word table from the teacher, and write them to `out` with their card."""
    vocabulary = build_vocabulary(sentences)
    word_vectors = teacher.encode(vocabulary.words, "words")
    sentence_vectors = torch.cat([teacher.encode(texts, language) for language, texts in sentences.items()])

    def table_of(vectors: Tensor) -> WordTable:
        return WordTable(vocabulary.words, vectors, vocabulary.probability, vocabulary.idf, digest="")

    dev, curve = read_sts(data, "dev"), []

    def report(epoch: int, loss: float, vectors: Tensor) -> None:
        method = assemble("tuning", BY_ID["static-distilled"].recipe, CPU, table_of(vectors))
        scores = {name: round(spearman(method, pairs), 2) for name, pairs in dev.items()}
        curve.append({"epoch": epoch, "loss": round(loss, 4), "stsb_dev": scores})
        print(curve[-1], file=sys.stderr)

    plain = principal_components(word_vectors, DIMENSIONS)
    rows = SentenceRows(table_of(plain), [sentence for texts in sentences.values() for sentence in texts])
    tuned = tune(word_vectors, vocabulary.probability, rows, sentence_vectors, DIMENSIONS, Tuning(), seed, report)

    chinese = [word for word in vocabulary.words if is_chinese(word)]
    card = {
        "format_version": TABLE_FORMAT_VERSION,
        "tokeniser": TOKENISER_VERSION,
        "teacher": {"model": TEACHER, "revision": teacher.revision, "precision": teacher.precision},
        "seed": seed,
        "dimensions": DIMENSIONS,
        "entries": {
            "english_words": sum(word[0].isalpha() and word.isascii() for word in vocabulary.words),
            "chinese_words": sum(len(word) > 1 for word in chinese),
            "chinese_characters": sum(len(word) == 1 for word in chinese),
            "all": len(vocabulary.words),
        },
        "data": sorted({corpus.name for corpus in CORPORA}),
        "sentences": {language: len(texts) for language, texts in sentences.items()},
        "tuning": asdict(Tuning()),
        "learning_curve": curve,
    }
    statistics = {"words": pack_words(vocabulary.words), "probability": vocabulary.probability, "idf": vocabulary.idf}
    out.mkdir(parents=True, exist_ok=True)
    for name, tensors in {"vocabulary": statistics, "plain": quantise(plain), "tuned": quantise(tuned)}.items():
        write_atomically(out / f"{name}.safetensors", save(tensors))
    write_atomically(out / "card.json", (json.dumps(card, indent=1) + "\n").encode())


def fit_catalogue(ids: Sequence[str], sentences: dict[str, list[str]], assets: Path) -> None:
    """Fit these methods' components and z-scores on the public sentences, and save them in `assets/fitted`."""
    corpus = [sentence for texts in sentences.values() for sentence in texts]
    table = read_table(assets / "words", "plain", CPU)
    for name in ids:
        print(f"Fitting {name} on {len(corpus):,} sentences", file=sys.stderr)
        assemble(name, BY_ID[name].recipe, CPU, table).fit(corpus).save(assets / "fitted" / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data folder that docs/data.md describes")
    parser.add_argument("--out", type=Path, default=ASSETS)
    parser.add_argument("--work", type=Path, default=TEACHER_CACHE, help="keeps the teacher's vectors")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto", help="where the teacher runs")
    parser.add_argument("--precision", choices=["bfloat16", "float32"], default="bfloat16", help="of the teacher")
    parser.add_argument("--only-fitted", nargs="*", metavar="ID", help="keep the tables; refit these methods, or all")
    arguments, fitted = parser.parse_args(), [entry.id for entry in CATALOGUE if entry.ships_fitted]
    if not set(arguments.only_fitted or ()) <= set(fitted):
        parser.error(f"--only-fitted takes any of: {', '.join(fitted)}")
    try:
        print("Reading the public sentences", file=sys.stderr)
        sentences = training_sentences(arguments.data, arguments.seed)
        if arguments.only_fitted is None:
            teacher = Teacher(arguments.work, choose_device(arguments.device), arguments.precision)
            build_tables(arguments.data, sentences, teacher, arguments.out / "words", arguments.seed)
        fit_catalogue(arguments.only_fitted or fitted, sentences, arguments.out)
    except SentembError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
