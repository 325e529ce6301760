"""Text as rows of cells. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sentemb_core.errors import refuse
from sentemb_core.files.decoding import MAX_MB
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokens import is_blank

_SEPARATORS = "\t;|,"  # in order of trust: sentences themselves hold commas
_SAMPLED_LINES = 200
_EXCEL_HINT = re.compile(r"sep=(.)", re.IGNORECASE)
_MARKDOWN_FENCE = re.compile(r"```\w*\s*")
_QUOTED_OR_PLAIN = re.compile(r'^ *"((?:[^"]|"")*+)" *$|^.+$', re.MULTILINE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(text: str, path: Path) -> list[Row]:
    """The rows that hold something."""
    lines = _table_lines(text)
    separator = find_separator(text) or ("\t" if ".tsv" in path.name.lower() else ",")
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, strict=True, skipinitialspace=True)
    unquoted = [Row(number, line.split(separator)) for number, line in enumerate(lines, 1)]
    rows, start = [], 1
    try:
        for cells in reader:
            rows.append(Row(start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        if separator == ",":
            raise refuse("csv", path=path, line=start, reason=error) from error
        rows = unquoted
    # TSV is mostly written without quoting, and there a stray quotation mark would swallow the lines after it.
    if (
        separator == "\t"
        and len(rows) < len(lines)
        and len({len(row.cells) for row in unquoted if any(row.cells)}) == 1
    ):
        rows = unquoted
    return _tidy(rows)


def single_cells(text: str) -> list[Row]:
    """The rows of a table of one column, where a comma belongs to its sentence whether that is quoted or not."""
    text = "\n".join(_table_lines(text))
    rows, line, position = [], 1, 0
    for match in _QUOTED_OR_PLAIN.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        rows.append(Row(line, [match[0] if match[1] is None else match[1].replace('""', '"')]))
    return _tidy(rows)


def find_separator(text: str) -> str | None:
    """The separator that gives most lines the same number of cells, if one does."""
    csv.field_size_limit(MAX_MB * 1_000_000)
    lines = split_lines(text)[:_SAMPLED_LINES]
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]
    lines = [line for line in lines if not is_blank(line)]
    agreement = {}
    for separator in _SEPARATORS:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        agreement[separator] = max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
    best = max(agreement, key=agreement.__getitem__)
    return best if agreement[best] > 0.5 else None


def _table_lines(text: str) -> list[str]:
    """What only frames the table is blanked, so that the other lines keep their numbers."""
    lines = split_lines(text)
    return ["" if _MARKDOWN_FENCE.fullmatch(line) or _EXCEL_HINT.fullmatch(line) else line for line in lines]


def _tidy(rows: list[Row]) -> list[Row]:
    return [Row(line, [cell.strip() for cell in cells]) for line, cells in rows if not all(map(is_blank, cells))]
