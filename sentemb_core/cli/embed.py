"""`sentemb embed`: one vector for each sentence of a file."""

import argparse
import io
from pathlib import Path

import numpy as np
from scipy import sparse
from tqdm import tqdm

from sentemb_core.cli.console import METHOD_HELP, add_device, tell
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags
from sentemb_core.errors import refuse
from sentemb_core.files.atomic import write_atomically
from sentemb_core.files.sentences import read_sentences
from sentemb_core.layers.similarity import stack
from sentemb_core.messages import Message
from sentemb_core.methods.loading import load

_STEP = 2048  # sentences between two updates of the progress bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)
    parser.add_argument("--method", required=True, metavar="ID", help=METHOD_HELP)
    parser.add_argument("--column", metavar="NAME", help="a heading, or a number from 1")
    parser.add_argument("--out", required=True, type=Path, help=".npy, or .npz for sparse methods")
    add_reading_flags(parser)
    add_device(parser)


def run(arguments: argparse.Namespace) -> None:
    """Count methods that are not fitted yet are fitted on the file."""
    file, method, out = arguments.file, arguments.method, arguments.out
    if not out.parent.is_dir():
        raise refuse("no_folder", folder=out.parent)
    sentences = read_sentences(file, arguments.column, arguments.encoding, tell)
    model = load(method, arguments.device)
    model = model.fit(sentences) if model.needs_fit else model
    for note in model.notes:
        tell(note)
    is_sparse = sparse.issparse(model.encode([]))
    if out.suffix.lower() != (suffix := ".npz" if is_sparse else ".npy"):
        raise refuse("out_sparse" if is_sparse else "out_dense", method=method, suffix=suffix)
    blocks = []
    with tqdm(total=len(sentences), unit=" sentences", disable=None) as bar:
        for start in range(0, len(sentences), _STEP):
            blocks.append(model.encode(sentences[start : start + _STEP]))
            bar.update(blocks[-1].shape[0])
    vectors, content = stack(blocks), io.BytesIO()
    (sparse.save_npz if is_sparse else np.save)(content, vectors)
    write_atomically(out, content.getvalue())
    if len(empty := np.flatnonzero(abs(vectors).sum(1) == 0)):
        tell(Message("file.zero_rows", count=len(empty), method=method, example=sentences[empty[0]][:60]))
    tell(Message("file.wrote", rows=vectors.shape[0], columns=vectors.shape[1], path=out))
