"""Checks vectors that were computed elsewhere, and reads the two formats that hold only numbers: .npy and TSV."""

import tokenize
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentemb_core.errors import user_error
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.decoding import find_encoding, read_lines

MAX_VECTOR_MB = 2000  # of a file, and of its vectors as float32
_MAX_DIMENSIONS = 1_000_000
_NUMBER_KINDS = "fiub"  # NumPy's codes for floats, integers and booleans
_LINES_EXAMINED = 20


def checked_vectors(vectors: object, count: int, source: str) -> NDArray[np.float32]:
    """Copy an array, a list of lists, a torch tensor or a sparse matrix into a finite float32 array of `count` rows.

    Raises `SentembError` if that cannot be done. The message calls whatever gave the vectors `source`.
    """
    matrix = _as_array(vectors, source)
    if matrix.shape != (0,):  # an empty list has too few vectors, and nothing else wrong with it
        _check_layout(matrix.shape, matrix.dtype, source)
    if len(matrix) != count or matrix.ndim != 2:
        raise user_error("vector_count", source=source, vectors=len(matrix), texts=count)
    matrix = as_float32(matrix, copy=True)
    check_values(matrix, source)
    return matrix


def as_float32(numbers: Any, copy: bool | None = None) -> NDArray[np.float32]:
    """A number that is too large becomes infinite, which `check_values` then refuses."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(numbers, np.float32, order="C", copy=copy)


def check_values(matrix: NDArray[np.float32], source: str) -> None:
    """Refuse a vector whose dot product with itself is not finite. If none is, no two vectors have such a product."""
    with np.errstate(over="ignore", invalid="ignore"):
        faulty = np.flatnonzero(~np.isfinite(np.einsum("ij,ij->i", matrix, matrix)))
    if len(faulty):
        key = "vector_too_large" if np.isfinite(matrix[faulty[0]]).all() else "vector_not_finite"
        raise user_error(key, source=source, row=int(faulty[0]) + 1)


def check_shape(source: InputFile, rows: int, dimensions: int) -> None:
    """Refuse a file whose vectors would be over its limits once they are in memory."""
    if dimensions > _MAX_DIMENSIONS:
        raise user_error("vectors_too_wide", path=source.name, limit=_MAX_DIMENSIONS)
    source.check_rows(rows)
    source.check_size(4 * rows * dimensions)


class GrowingMatrix:
    """Collects a file's vectors row by row, within the file's limits."""

    def __init__(self, source: InputFile) -> None:
        self._source, self._numbers, self._rows, self._width = source, array("f"), 0, 0

    def add(self, numbers: Sequence[Any] | NDArray[np.float32]) -> None:
        """Add a vector, whose numbers may be written as text. An empty vector or a missing number becomes NaN."""
        self._rows += 1
        self._width = self._width or len(numbers)
        check_shape(self._source, self._rows, self._width)
        if not len(numbers):
            return
        _check_length(len(numbers), self._width, self._rows, self._source.name)
        try:
            vector = as_float32(numbers).reshape(self._width)
        except (ValueError, TypeError):
            raise user_error("vector_not_numbers", source=self._source.name, row=self._rows) from None
        self._fill_missing(self._rows - 1)
        self._numbers.frombytes(vector.tobytes())

    def finish(self) -> NDArray[np.float32]:
        self._fill_missing(self._rows)
        return np.frombuffer(self._numbers, np.float32).reshape(self._rows, self._width)

    def _fill_missing(self, rows: int) -> None:
        self._numbers += array("f", [np.nan]) * (rows * self._width - len(self._numbers))


def is_npy(source: InputFile) -> bool:
    return source.read_start(6) == np.lib.format.MAGIC_PREFIX


def read_npy(source: InputFile) -> NDArray[np.float32]:
    """Read a NumPy array. Its header is checked first, so that neither a pickle nor a huge array is ever loaded."""
    formats = np.lib.format
    with source.open() as file:
        try:
            is_first_version = formats.read_magic(file) == (1, 0)
            shape, _, kind = (formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0)(
                file
            )
            if kind.hasobject:
                raise user_error("npy_of_objects", path=source.name)
            _check_layout(shape, kind, source.name)
            check_shape(source, *shape)
            source.check_size(shape[0] * shape[1] * kind.itemsize)
            file.seek(0)
            return as_float32(formats.read_array(file, allow_pickle=False))
        except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError) as error:
            raise source.damaged("NumPy", error) from error


def is_number_lines(source: InputFile) -> bool:
    """Whether most of a file's first lines are several numbers and nothing else, as the Projector's vectors are."""
    lines = list(islice(_split_lines(source), _LINES_EXAMINED))
    return 2 * sum(len(cells) > 1 and all(map(_is_number, cells[:100])) for cells in lines) >= max(len(lines), 1)


def read_number_lines(source: InputFile) -> NDArray[np.float32]:
    """Read one vector from each line that is not blank."""
    source.check_limits(is_table=True)
    matrix = GrowingMatrix(source)
    for cells in _split_lines(source):
        matrix.add(cells)
    return matrix.finish()


def _split_lines(source: InputFile) -> Iterator[list[str]]:
    for line in read_lines(source, find_encoding(source)[0]):
        if "\t" in (line := line.strip()):  # a spreadsheet may have saved the file with decimal commas
            yield line.replace(",", ".").split("\t", _MAX_DIMENSIONS)
        elif line:  # NumPy separates the numbers with spaces by default
            yield line.split(maxsplit=_MAX_DIMENSIONS)


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _as_array(vectors: Any, source: str) -> NDArray[Any]:
    if sparse.issparse(vectors):
        if 4 * vectors.shape[0] * vectors.shape[-1] > MAX_VECTOR_MB * 1_000_000:
            raise user_error("vectors_too_sparse", source=source, limit=MAX_VECTOR_MB)
        return vectors.toarray()
    if hasattr(vectors, "detach"):  # a torch tensor, which may be on a GPU or in bfloat16
        tensor = vectors.detach().cpu().to_dense()
        return (tensor.float() if tensor.is_floating_point() else tensor).numpy()
    if not isinstance(vectors, list | tuple | Iterator):
        vectors = np.asarray(vectors)
        if vectors.dtype != object or not vectors.ndim:
            return vectors
    # A column of pandas is an array of objects, each of which is one vector.
    rows = [_as_row(vector, row, source) for row, vector in enumerate(vectors, 1)]
    for row, numbers in enumerate(rows, 1):
        _check_length(numbers.size, rows[0].size, row, source)
    if len({row.shape for row in rows}) > 1:
        raise user_error("vectors_shape", source=source, shape=f"({len(rows)}, …)")
    return np.array(rows)


def _as_row(vector: Any, row: int, source: str) -> NDArray[Any]:
    if hasattr(vector, "detach"):
        vector = _as_array(vector, source)
    try:
        numbers = np.asarray(vector.tolist() if getattr(vector, "dtype", None) == np.dtype(object) else vector)
    except (ValueError, TypeError, RuntimeError):
        numbers = None
    if numbers is None or numbers.dtype.kind not in _NUMBER_KINDS:
        raise user_error("vector_not_numbers", source=source, row=row)
    return numbers


def _check_length(found: int, expected: int, row: int, source: str) -> None:
    if found != expected:
        raise user_error("vectors_ragged", source=source, row=row, found=found, expected=expected)


def _check_layout(shape: tuple[int, ...], kind: np.dtype[Any], source: str) -> None:
    if kind.kind not in _NUMBER_KINDS:
        raise user_error("vectors_not_numbers", source=source)
    if len(shape) != 2 or shape[1] < 1:
        raise user_error("vectors_shape", source=source, shape=str(shape))
