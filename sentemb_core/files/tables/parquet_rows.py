"""Reads a Parquet file as rows, a batch at a time. Lists of answers are kept, and vectors are skipped."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from sentemb_core.files.source import MAX_MB, InputFile
from sentemb_core.files.tables.cells import ListCell, as_text
from sentemb_core.files.tables.headings import ANSWER, is_negative, of_column
from sentemb_core.files.tables.json_rows import spread_lists
from sentemb_core.files.tables.rows import Row, Rows

_BATCH_ROWS, _BATCH_BYTES = 1024, 16_000_000  # at most


def parquet_rows(source: InputFile, only: list[str] | None = None) -> tuple[list[str], Rows]:
    """Return the columns' names and the rows. `only` names the columns to read."""
    with opened(source) as file:
        source.check_rows(file.metadata.num_rows)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        source.check_size(stored := sum(group.total_byte_size for group in groups))
        schema = file.schema_arrow
        names = only or _readable_columns(schema)
        classes = _class_names(schema)
        texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
        row_bytes = max((group.total_byte_size // max(1, group.num_rows) for group in groups), default=0)
    batch_rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(1, row_bytes)))

    def rows() -> Iterator[Row]:
        line = size = 0
        # A long text that repeats is stored once in the file. Reading it as a dictionary keeps a batch as small.
        # But the dictionary grows with every other text, so a large file is not read that way.
        with opened(source, read_dictionary=texts if stored <= MAX_MB * 10**6 else None) as file:
            for batch in file.iter_batches(batch_rows, columns=names, use_threads=False):
                for column in filter(lambda column: _is_list(column.type), batch.columns):
                    source.check_size(sum(map(len, _cells(column.flatten(), None))))  # before the items are joined
                columns = [_cells(batch.column(name), classes.get(name)) for name in names]
                source.check_size(size := size + sum(sum(map(len, column)) for column in columns))
                for cells in zip(*columns, strict=True):
                    yield Row(line := line + 1, list(cells))

    return names, lambda: spread_lists(rows())


def _is_list(kind: Any) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _readable_columns(schema: Any) -> list[str]:
    """Name the columns of plain values, and then the lists of answers or negatives. A file of only lists is MTEB's."""
    plain = [field.name for field in schema if not pa.types.is_nested(field.type)]
    lists = [field.name for field in schema if _is_list(field.type) and not pa.types.is_nested(field.type.value_type)]
    searched = [name for name in lists if of_column(name) in ANSWER or is_negative(of_column(name))]
    return list(dict.fromkeys(plain + searched if plain else lists))


@contextmanager
def opened(source: InputFile, **options: Any) -> Iterator[Any]:
    """Give pyarrow's reader. Whatever it raises inside the block is reported as damage to the file."""
    with source.open() as file:
        try:
            yield parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, **options)
        except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise source.damaged("Parquet", error) from error


def _cells(column: Any, classes: dict[str, str] | None) -> list[str]:
    if _is_list(column.type):
        items = iter(_cells(column.flatten(), classes))
        return [ListCell.of(list(islice(items, count or 0))) for count in column.value_lengths().to_pylist()]
    if pa.types.is_dictionary(column.type):
        indices = column.indices.to_pylist()
        values = {index: as_text(column.dictionary[index].as_py()) for index in set(indices) - {None}}
        return [values.get(index, "") for index in indices]
    if pa.types.is_float32(column.type) or pa.types.is_temporal(column.type):
        column = column.cast(pa.string())  # 4.2 would otherwise become 4.19999980926514
    cells = [as_text(value) for value in column.to_pylist()]
    return cells if classes is None else [classes.get(cell, "") for cell in cells]


def _class_names(schema: Any) -> dict[str, dict[str, str]]:
    """Hugging Face data sets store a label as a number, and its name in the schema. -1 is no label."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column: {str(number): str(name) for number, name in enumerate(feature["names"])}
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    return {}
