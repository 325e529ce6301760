"""Writes vectors to files block by block, so that a corpus of any size needs only the memory of one block."""

import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from scipy import sparse

from sentemb_core.errors import user_error

VECTOR_FILE_KINDS = ("npy", "parquet", "projector")
PARQUET_FORMAT = 1
_MAX_EXPANDED = 20_000_000  # numbers, zeros included, that sparse vectors may become in the Projector's file
_BLOCK_ROWS = 8192


class VectorBlock(NamedTuple):
    """Consecutive rows of a corpus, with their vectors."""

    vectors: Any  # float32 (n, d), NumPy or SciPy CSR
    sentences: Sequence[str]
    labels: Sequence[str] | None


def vector_suffix(kind: str, vectors: Any) -> str:
    """Return the extension, with its dot, for one of `VECTOR_FILE_KINDS`. Refuse vectors that the kind cannot hold."""
    if kind == "projector" and sparse.issparse(vectors):
        check_expansion(*vectors.shape)
    return {"parquet": ".parquet", "projector": ".zip"}.get(kind, ".npz" if sparse.issparse(vectors) else ".npy")


def vector_file(kind: str, vectors: Any, sentences: Sequence[str], labels: Sequence[str] | None) -> tuple[str, bytes]:
    """Return the extension and the content of a file to download."""
    parts = [slice(start, start + _BLOCK_ROWS) for start in range(0, max(1, len(sentences)), _BLOCK_ROWS)]
    blocks = (VectorBlock(vectors[part], sentences[part], None if labels is None else labels[part]) for part in parts)
    suffix, content = vector_suffix(kind, vectors), io.BytesIO()
    if kind == "parquet":
        write_parquet(content, blocks)
    elif kind == "projector":
        metadata = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("vectors.tsv", "w") as numbers:
                write_projector(numbers, metadata, blocks)
            archive.writestr("metadata.tsv", metadata.getvalue())
    else:
        (write_npz if suffix == ".npz" else write_npy)(content, blocks)
    return suffix, content.getvalue()


def check_expansion(rows: int, columns: int) -> None:
    """Refuse sparse vectors that would be too large with their zeros written out."""
    if rows * columns > _MAX_EXPANDED:
        raise user_error("too_sparse_to_expand", rows=rows, columns=columns, limit=_MAX_EXPANDED)


def write_npy(file: IO[bytes], blocks: Iterable[VectorBlock]) -> None:
    """Write dense vectors as one float32 array, for `numpy.load`."""
    rows = 0
    for vectors, _, _ in blocks:
        if not rows:
            _write_header(file, "<f4", (0, vectors.shape[1]))
        file.write(np.asarray(vectors, "<f4").tobytes())
        rows += len(vectors)
    file.seek(0)  # NumPy pads the header, so that the number of rows can grow in place
    _write_header(file, "<f4", (rows, vectors.shape[1]))


def write_npz(file: IO[bytes], blocks: Iterable[VectorBlock], scratch: Path | None = None) -> None:
    """Write what `scipy.sparse.save_npz` would. Its three arrays grow together, so they are spooled in `scratch`."""
    types = {"data": "<f4", "indices": "<i4", "indptr": "<i8"}
    with ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile(dir=scratch)) for name in types}
        spools["indptr"].write(bytes(8))
        rows = stored = 0
        for vectors, _, _ in blocks:
            ends = vectors.indptr[1:].astype(np.int64) + stored
            for name, values in zip(types, (vectors.data, vectors.indices, ends), strict=True):
                spools[name].write(np.asarray(values, types[name]).tobytes())
            rows, stored = rows + vectors.shape[0], stored + vectors.nnz
        archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1))
        for name, spool in spools.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                _write_header(member, types[name], (rows + 1 if name == "indptr" else stored,))
                spool.seek(0)
                shutil.copyfileobj(spool, member)
        for name, value in {"format": b"csr", "shape": (rows, vectors.shape[1])}.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.array(value))


def write_parquet(file: IO[bytes], blocks: Iterable[VectorBlock], more: Mapping[str, Any] | None = None) -> None:
    """Write a row for each sentence, with a `vector`, or with `indices` and `values` if the vectors are sparse.

    `more` has further columns, for a file of one block.
    """
    import pyarrow as pa
    from pyarrow import parquet

    with ExitStack() as stack:
        writer = None
        for vectors, sentences, labels in blocks:
            columns = {"text": pa.array(sentences, pa.string())}
            if labels is not None:
                columns["label"] = pa.array(labels, pa.string())
            if sparse.issparse(vectors):
                starts = pa.array(vectors.indptr, pa.int32())
                columns["indices"] = pa.ListArray.from_arrays(starts, pa.array(vectors.indices, pa.int32()))
                columns["values"] = pa.ListArray.from_arrays(starts, pa.array(vectors.data, pa.float32()))
            else:
                numbers = pa.array(vectors.ravel(), pa.float32())
                columns["vector"] = pa.FixedSizeListArray.from_arrays(numbers, vectors.shape[1])
            details = {"sentemb": json.dumps({"format": PARQUET_FORMAT, "dimensions": vectors.shape[1]})}
            table = pa.table(columns | dict(more or {}), metadata=details)
            writer = writer or stack.enter_context(parquet.ParquetWriter(file, table.schema, use_dictionary=["label"]))
            writer.write_table(table)


def write_projector(numbers: IO[bytes], metadata: IO[bytes], blocks: Iterable[VectorBlock]) -> None:
    """Write the Embedding Projector's two files. It has no quoting, and takes a first line with a tab for a header."""
    rows = 0
    for vectors, sentences, labels in blocks:
        if labels is not None and not rows:
            metadata.write(b"text\tlabel\n")
        rows += len(sentences)
        if sparse.issparse(vectors):
            check_expansion(rows, vectors.shape[1])
            vectors = vectors.toarray()
        np.savetxt(numbers, vectors, "%.7g", "\t")
        columns = [sentences] if labels is None else [sentences, labels]
        for cells in zip(*columns, strict=True):
            metadata.write(("\t".join(" ".join(cell.split()) for cell in cells) + "\n").encode(errors="replace"))


def _write_header(file: IO[bytes], kind: str, shape: tuple[int, ...]) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": kind, "fortran_order": False, "shape": shape})
