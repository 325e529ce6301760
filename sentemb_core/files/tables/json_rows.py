"""Reads JSON and JSON Lines as rows. Numbers keep their spelling, and vectors are skipped."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.json_size import has_more_marks
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.cells import ListCell, as_number, as_text
from sentemb_core.files.tables.decoding import without_surrogates
from sentemb_core.files.tables.rows import Row, Rows

SUFFIXES = (".json", ".jsonl", ".ndjson")
_RECORDS_SEARCHED, _CHARACTERS_SEARCHED = 1000, 10_000_000  # for the names of the columns
_MAX_VALUES = 6_000_000  # that are parsed at once; 100 MB of vectors, written in full, has fewer
_RECORDS_WITH_VECTORS = 10  # a column of vectors is recognised in this many
_SHORTEST_VECTOR = 8
_MAX_DEPTH = 4
_MAX_KEYS = 1000
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)

Lines = Callable[[], Iterator[str]]


def json_rows(source: InputFile, lines: Lines) -> tuple[list[str] | None, Rows]:
    """Return the columns' names (None if the records are lists) and the rows, numbered by line or by JSON item."""
    records, first = record_reader(source, lines)
    first = [record for record in first if record is not None]
    if first and all(isinstance(record, list) for record in first):
        return None, lambda: (Row(line, [as_cell(value) for value in _as_list(record)]) for line, record in records())
    first = [flatten(record) for record in first]
    names = column_names(first)
    vectors = {name for record in first[:_RECORDS_WITH_VECTORS] for name in record if _is_vector(name, record)}
    names = [name for name in names if name not in vectors]

    def rows() -> Iterator[Row]:
        for line, record in records():
            values = flatten(record)
            yield Row(line, [as_cell(values.get(name)) for name in names])

    return names, lambda: spread_lists(rows())


def column_names(records: Iterable[dict[str, Any]]) -> list[str]:
    """Return the keys of flattened records, in the order in which they first appear."""
    return list(dict.fromkeys(name for record in records for name in record))[:_MAX_KEYS]


def is_numbers(value: Any) -> bool:
    """Whether a value is a list that starts with numbers. The parser leaves those as text, and NaN as None."""
    items = [item for item in value[:_SHORTEST_VECTOR] if item is not None] if isinstance(value, list) else []
    return bool(items) and all(isinstance(item, str) and as_number(item) is not None for item in items)


def _is_vector(name: str, record: dict[str, Any]) -> bool:
    """Whether a value is a long list of fractions beside a plain value. A record of only lists is MTEB's."""
    value = record[name]
    if not is_numbers(value) or len(value) < _SHORTEST_VECTOR or all(map(_is_nested, record.values())):
        return False
    return any("." in str(item) for item in value)


def spread_lists(rows: Iterable[Row]) -> Iterator[Row]:
    """Turn each record that is made of equally long lists, as MTEB's are, into a row for each item."""
    number = 0
    for line, cells in rows:
        lists = [cell.items for cell in cells if isinstance(cell, ListCell)]
        is_columns = len(lists) == len(cells) > 1 and len(set(map(len, lists))) == 1
        for items in map(list, zip(*lists, strict=True)) if is_columns else [cells]:
            yield Row(number := max(number + 1, line), items)


def _is_json_lines(source: InputFile, lines: Lines) -> bool:
    """Whether each line is a record. A single line of a .json file, or a single list, is a whole document."""
    first = list(islice((line for line in lines() if line and not line.isspace()), 2))
    if not first or source.is_json_lines:
        return True
    _check_size(source, first[0])
    if len(first) == 1 and (source.suffix == ".json" or first[0].lstrip().startswith("[")):
        return False
    try:
        _DECODER.decode(first[0])
    except (ValueError, RecursionError):
        return False
    return True


def record_reader(source: InputFile, lines: Lines) -> tuple[Callable[[], Iterable[tuple[int, Any]]], Sequence[Any]]:
    """Return a function that gives the numbered records, and the first records. A document is parsed only once."""
    if not _is_json_lines(source, lines):
        _check_size(source, source.read_all())
        records = _records(_parse(source, "\n".join(lines()), 1))
        return lambda: enumerate(records, 1), records[:_RECORDS_SEARCHED]

    def texts() -> Iterator[tuple[int, str]]:
        return ((line, text) for line, text in enumerate(lines(), 1) if text.strip())

    first, size = [], 0
    for line, text in islice(texts(), _RECORDS_SEARCHED):
        first.append(_parse(source, text, line))
        if (size := size + len(text)) > _CHARACTERS_SEARCHED:
            break
    return lambda: ((line, _parse(source, text, line)) for line, text in texts()), first


def _check_size(source: InputFile, text: str | bytes) -> None:
    """Refuse JSON whose values would take far more memory than its text does, before it is parsed."""
    if len(text) > _MAX_VALUES and (
        has_more_marks(text, ",[", _MAX_VALUES) if isinstance(text, str) else has_more_marks(text, b",[", _MAX_VALUES)
    ):
        raise user_error("json_too_large", path=source.name, limit=_MAX_VALUES)


def _parse(source: InputFile, text: str, line: int) -> Any:
    _check_size(source, text)
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line, reason = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", None) or first_line(error)
        raise user_error("json", path=source.name, line=line, reason=reason) from error


def _records(document: Any, depth: int = 0) -> Sequence[Any]:
    """Find the records: a list's items, the rows of an object of columns, or the longest list that an object wraps."""
    if not isinstance(document, dict) or depth > _MAX_DEPTH:
        return _as_list(document)
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):  # pandas' "split"
        return [dict(zip(map(as_cell, document["columns"]), _as_list(row), strict=False)) for row in document["data"]]
    columns = {name: value for name, value in document.items() if isinstance(value, list) and _is_flat(value)}
    if values and all(isinstance(value, dict) and _is_flat(value.values()) for value in values):
        if not all(key.isdecimal() for key in values[0]):
            return values
        keys = dict.fromkeys(key for value in values for key in value)  # pandas' "columns"
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    nested = [value for name, value in document.items() if name not in columns and _is_nested(value)]
    wrapped = max((_records(value, depth + 1) for value in nested), key=len, default=[])
    longest = max(map(len, columns.values()), default=0)
    if len(wrapped) > 1 or (wrapped and not longest):
        return wrapped
    if longest:
        columns = {name: column for name, column in columns.items() if len(column) == longest}
        return [dict(zip(columns, cells, strict=True)) for cells in zip_longest(*columns.values())]
    return values if all(key.isdecimal() for key in document) else [document]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _is_flat(values: Iterable[Any]) -> bool:
    return not any(map(_is_nested, values))


def flatten(record: Any, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Flatten a record. The keys of a nested object are joined to the outer key by a dot."""
    if not isinstance(record, dict):
        return {"text": record}
    found: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            found |= flatten(value, f"{prefix}{key}.", depth + 1)
        else:
            found[without_surrogates(prefix + key)] = value
    return found


def as_cell(value: Any) -> str:
    """Return a value as a cell. A list keeps its items, and of an object in a list, such as a passage, its text."""
    if isinstance(value, list):
        items = (item.get("text") if isinstance(item, dict) else item for item in value)
        return ListCell.of([as_cell(item) for item in items if not _is_nested(item)])
    return "" if isinstance(value, dict) else without_surrogates(as_text(value)).replace("\0", "")
