"""What the subcommands do. Results go to standard output; guesses and progress go to standard error."""

import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from tqdm import tqdm

from sentemb_core.analysis.sts import RatedPairs, correlations
from sentemb_core.errors import refuse
from sentemb_core.files.atomic import write_atomically
from sentemb_core.files.sentences import read_pairs, read_sentences
from sentemb_core.layers.similarity import stack
from sentemb_core.messages import Message
from sentemb_core.methods.loading import load

_STEP = 2048  # sentences between two updates of the progress bar


def embed(file: Path, method: str, out: Path, column: str | None, encoding: str | None, device: str) -> None:
    """Count methods that are not fitted yet are fitted on the file."""
    if not out.parent.is_dir():
        raise refuse("no_folder", folder=out.parent)
    sentences = read_sentences(file, column, encoding, tell)
    model = load(method, device)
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


def evaluate(
    file: Path, method: Sequence[str], columns: Sequence[str] | None, encoding: str | None, device: str, as_json: bool
) -> None:
    left, right, scores = map(list, zip(*read_pairs(file, columns, encoding, tell), strict=True))
    pairs = RatedPairs(left, right, scores)
    found = {name: correlations(load(name, device), pairs) for name in method}
    if as_json:
        print(json.dumps([{"method": name, "n": len(scores), **metrics} for name, metrics in found.items()], indent=1))
        return
    width = max(map(len, ["method", *found]))
    print(f"{'method':{width}}  {'n':>7}  spearman  pearson")
    for name, metrics in found.items():
        print(f"{name:{width}}  {len(scores):7}  {metrics['spearman']:8.2f}  {metrics['pearson']:7.2f}")


def tell(message: Message) -> None:
    print(message, file=sys.stderr)
