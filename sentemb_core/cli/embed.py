"""`sentemb embed`: one vector for each sentence of a file. It streams the file, which may be larger than memory."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice, tee
from pathlib import Path

from scipy import sparse
from tqdm import tqdm

from sentemb_core.analysis.encoding import EncodedSentences, encode_in_steps
from sentemb_core.cli import corpus_files, embed_parts
from sentemb_core.cli.bars import ProgressBar
from sentemb_core.cli.console import (
    METHOD_HELP,
    add_device_argument,
    add_precision_argument,
    number,
    print_note,
    require_folders,
)
from sentemb_core.cli.loading import announce_stream, load_named
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags
from sentemb_core.cli.resuming import KeptSteps, kept_steps
from sentemb_core.cli.streaming import WITH_TEXT, SentenceFiles, check_fit, step_for
from sentemb_core.errors import user_error
from sentemb_core.files import vector_exports
from sentemb_core.files.atomic import writing_atomically
from sentemb_core.files.tables.reader import collect, records
from sentemb_core.files.tables.table import Table
from sentemb_core.files.vector_exports import VectorBlock
from sentemb_core.layers.similarity import stack
from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.models.notices import TextChecker, zero_rows
from sentemb_core.runtime.method_ids import VECTORS_PREFIX


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=f"{FILE_HELP}; or a folder of such files")
    parser.add_argument("--method", required=True, metavar="ID", help=METHOD_HELP)
    parser.add_argument("--column", metavar="NAME", help="of the text: a heading, or a number from 1")
    parser.add_argument("--label-column", metavar="NAME", help="for .parquet, .tsv and --map; default: detected")
    about_role = "encode with the model's prompt for search queries, or for the documents to search in"
    parser.add_argument("--as", dest="role", choices=("query", "document"), help=about_role)
    formats = ".npy (.npz for sparse methods), .parquet, or .tsv for the Embedding Projector's pair of files"
    formats += "; or a folder for Parquet parts, which a second run completes"
    parser.add_argument("--out", required=True, type=Path, help=formats)
    parser.add_argument("--ray", metavar="local|ADDRESS", help="write the parts with Ray, here or on a cluster")
    about_rows = "the most rows in one part; default: %(default)s"
    parser.add_argument("--part-rows", type=number(int, 1, 10**6), default=20_000, metavar="N", help=about_rows)
    add_reading_flags(parser)
    add_device_argument(parser)
    add_precision_argument(parser)
    corpus_files.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Write the vectors, and any corpus files that were asked for. An unfitted count method is fitted on the file."""
    if arguments.ray or arguments.file.is_dir() or (arguments.out.is_dir() and not arguments.out.suffix):
        return embed_parts.run(arguments)
    reading = SentenceFiles.of(arguments)
    out, corpus_paths = arguments.out, corpus_files.paths(arguments)
    require_folders(out, *corpus_paths)
    # Given vectors that have no texts of their own belong to the file's rows, which must then be read first.
    surveyed = reading.survey(arguments.file) if arguments.method.startswith(VECTORS_PREFIX) else None
    texts = surveyed and [row.text for row in records(surveyed[0], [])]
    method = load_named(arguments.method, arguments.device, texts, arguments.precision)
    _check_outputs(arguments, method)
    table, rows, characters = surveyed or reading.survey(arguments.file)
    corpus_files.check(arguments, rows)
    if method.needs_fit:
        check_fit(method, table.source.name, characters)
        with tqdm(records(table, []), "Fitting", rows, unit=" sentences", disable=None, leave=False) as bar:
            method = method.fit_stream(record.text for record in bar)
    method = method.for_role(arguments.role)
    for note in method.notes:
        print_note(note)
    announce_stream(method, rows)
    if out.suffix.lower() == ".tsv" and sparse.issparse(empty := method.encode([])):
        vector_exports.check_expansion(rows, empty.shape[1])
    checker = TextChecker(method, rows)
    with kept_steps(out, method) as steps:
        blocks: Iterable[VectorBlock] = _encode(method, steps, table, rows, checker)
        if corpus_paths:  # these files need all the vectors at once
            blocks = list(blocks)
        _write(out, blocks, steps.folder)
    print_note(Message("file.wrote", rows=rows, columns=method.encode([]).shape[1], path=out))
    if out.suffix.lower() == ".tsv":
        print_note(Message("file.wrote_metadata", path=_metadata_path(out)))
    if corpus_paths:
        collection, vectors = collect(table), stack([block.vectors for block in blocks])
        encoded = EncodedSentences(method, collection.sentences, vectors, 0, cut_rows=checker.cut_rows)
        corpus_files.write(arguments, collection, encoded)


def _check_outputs(arguments: argparse.Namespace, method: Method) -> None:
    """Refuse unusable output paths before the file is read, which may take minutes."""
    out, file = arguments.out, arguments.file
    has_counts = any(recipe.counts_words and not recipe.adjustments for recipe in method.recipe.each)
    is_sparse = has_counts if method.needs_fit else sparse.issparse(method.encode([]))
    if out.suffix.lower() not in (suffix := ".npz" if is_sparse else ".npy", *WITH_TEXT):
        raise user_error("out_sparse" if is_sparse else "out_dense", method=arguments.method, suffix=suffix)
    vector_paths = [out, _metadata_path(out)] if out.suffix.lower() == ".tsv" else [out]
    paths = [*vector_paths, *corpus_files.paths(arguments)]
    for path in paths:
        if [other.resolve() for other in paths].count(path.resolve()) > 1:
            raise user_error("out_twice", path=path)
        if path.is_dir():
            raise user_error("write", path=path, reason="Is a directory")
        if path.exists() and file.exists() and path.samefile(file):
            raise user_error("out_is_input", path=path)


def _encode(method: Method, steps: KeptSteps, table: Table, rows: int, checker: TextChecker) -> Iterator[VectorBlock]:
    """Yield the file's vectors one block at a time. After the last block, print the warnings."""
    for_texts, for_labels = tee(records(table, []))
    with ProgressBar(unit=" sentences", leave=True) as progress:
        every_text = (record.text for record in for_texts)
        for texts, vectors in encode_in_steps(steps, every_text, rows, progress, step_for(method)):
            checker.add(texts, zero_rows(vectors))
            labels = [record.label for record in islice(for_labels, len(texts))]
            yield VectorBlock(vectors, texts, labels if "label" in table.layout.roles else None)
    for warning in checker.warnings():
        print_note(warning)


def _write(out: Path, blocks: Iterable[VectorBlock], scratch: Path) -> None:
    """Write the format that the suffix names. An older file is replaced only once the new one is complete."""
    with ExitStack() as files:
        file = files.enter_context(writing_atomically(out, scratch))
        match out.suffix.lower():
            case ".npy":
                vector_exports.write_npy(file, blocks)
            case ".npz":
                vector_exports.write_npz(file, blocks, scratch)
            case ".parquet":
                vector_exports.write_parquet(file, blocks)
            case _:
                metadata = files.enter_context(writing_atomically(_metadata_path(out), scratch))
                vector_exports.write_projector(file, metadata, blocks)


def _metadata_path(out: Path) -> Path:
    return out.with_suffix(".metadata.tsv")
