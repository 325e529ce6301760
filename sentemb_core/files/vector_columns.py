"""Reads a table in Parquet or JSON that has a column of vectors, and usually their texts beside it."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentemb_core.errors import user_error
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables import json_rows
from sentemb_core.files.tables.decoding import find_encoding, read_lines
from sentemb_core.files.tables.rows import Row
from sentemb_core.files.tables.separators import without_markup
from sentemb_core.files.vector_arrays import GrowingMatrix, as_float32, check_shape
from sentemb_core.messages import first_few

_ROWS_EXAMINED = 100
_BATCH_ROWS = 1024
_SPARSE_COLUMNS = ["indices", "values"]  # as `vector_exports.write_parquet` writes them


class VectorTable(NamedTuple):
    """A table's vectors, and the names and cells of its other columns. Each vector has one row, even an empty one."""

    vectors: NDArray[np.float32]
    names: list[str]
    rows: list[Row]


def read_json_vectors(source: InputFile) -> VectorTable | None:
    """Read JSON Lines or a JSON document. Return None if it has no column of vectors."""
    source.check_limits(is_table=False)
    lines = partial(read_lines, source, find_encoding(source)[0])
    records, first = json_rows.record_reader(source, lambda: without_markup(lines()))
    first = [json_rows.flatten(record) for record in first]
    names = json_rows.column_names(first)
    lists = {name: [each[name] for each in first if isinstance(each.get(name), list)] for name in names}
    numeric = {name: found for name, found in lists.items() if any(map(json_rows.is_numbers, found))}
    if (column := _vector_column(numeric, source)) is None:
        return None
    names, matrix, rows = [name for name in names if not lists[name]], GrowingMatrix(source), []
    for line, record in records():
        values = json_rows.flatten(record)
        vector = values.get(column)
        matrix.add(vector if isinstance(vector, list) else [])
        rows.append(Row(line, [json_rows.as_cell(values.get(name)) for name in names]))
    return VectorTable(matrix.finish(), names, rows)


def read_parquet_vectors(source: InputFile) -> VectorTable | None:
    """Read a Parquet file. Return None if it has no column of vectors."""
    import pyarrow as pa

    from sentemb_core.files.tables.parquet_rows import opened, parquet_rows

    with opened(source) as file:
        schema = file.schema_arrow
        if not (columns := [field.name for field in schema if _holds_numbers(field.type)]):
            return None
        _check_parquet_size(file, source)
        if columns == _SPARSE_COLUMNS and b"sentemb" in (schema.metadata or {}):
            vectors = _sparse_vectors(file, source)
        else:
            vectors = _dense_vectors(file, columns, source)
    if not (plain := [field.name for field in schema if not pa.types.is_nested(field.type)]):
        return VectorTable(vectors, [], [])
    names, rows = parquet_rows(source, only=plain)
    return VectorTable(vectors, names, list(rows()))


def _vector_column(first_lists: Mapping[str, Sequence[Sequence[Any]]], source: InputFile) -> str | None:
    """Choose among the columns of lists of numbers. Whole numbers in lists of varying length are ids, as of tokens."""

    def holds_ids(lists: Sequence[Sequence[Any]]) -> bool:
        return len(set(map(len, lists))) > 1 and all(str(item).isdecimal() for each in lists for item in each)

    names = [name for name, lists in first_lists.items() if not holds_ids(lists)] or list(first_lists)
    if len(names) > 1:
        raise user_error("vector_columns", path=source.name, columns=first_few(names, 6, 60))
    return names[0] if names else None


def _holds_numbers(kind: Any) -> bool:
    from pyarrow import types

    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    return is_list and (types.is_floating(kind.value_type) or types.is_integer(kind.value_type))


def _check_parquet_size(file: Any, source: InputFile) -> None:
    """Count the values in lists from the file's index, since a few bytes can stand for any number of zeros."""
    source.check_rows(file.metadata.num_rows)
    in_lists = [at for at, column in enumerate(file.schema) if column.max_repetition_level]
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    source.check_size(4 * sum(group.column(at).num_values for group in groups for at in in_lists))


def _dense_vectors(file: Any, columns: list[str], source: InputFile) -> NDArray[np.float32]:
    column = columns[0]
    if len(columns) > 1 and (first := next(file.iter_batches(_ROWS_EXAMINED, columns=columns), None)):
        first_lists = {name: first[name].drop_null().to_pylist() for name in columns}
        column = _vector_column(first_lists, source) or column
    matrix = GrowingMatrix(source)
    for batch in file.iter_batches(_BATCH_ROWS, columns=[column], use_threads=False):
        numbers = as_float32(batch[column].flatten().to_numpy(zero_copy_only=False))
        ends = np.cumsum(batch[column].value_lengths().fill_null(0))
        for vector in np.split(numbers, ends)[:-1]:
            matrix.add(vector)
    return matrix.finish()


def _sparse_vectors(file: Any, source: InputFile) -> NDArray[np.float32]:
    try:
        shape = file.metadata.num_rows, int(json.loads(file.schema_arrow.metadata[b"sentemb"])["dimensions"])
    except TypeError as error:
        raise source.damaged("Parquet", error) from error
    check_shape(source, *shape)
    indices, values = (column.combine_chunks() for column in file.read(_SPARSE_COLUMNS).columns)
    places = indices.value_parent_indices().to_numpy(), indices.flatten().to_numpy()
    return sparse.coo_array((as_float32(values.flatten().to_numpy()), places), shape).toarray()
