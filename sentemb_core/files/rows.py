"""Text as rows of cells. Every cell stays text."""

import csv
import io
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sentemb_core.errors import refuse
from sentemb_core.files.decoding import MAX_MB
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokens import is_blank

_SEPARATORS = "\t;|,"  # in order of trust: sentences themselves hold commas
_SAMPLED_LINES = 200


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(text: str, path: Path) -> list[Row]:
    """The rows that hold something."""
    csv.field_size_limit(MAX_MB * 1_000_000)
    lines = split_lines(text)
    if lines and len(lines[0]) == 5 and lines[0].lower().startswith("sep="):  # Excel's hint
        separator, lines[0] = lines[0][-1], ""
    else:
        separator = _separator([line for line in lines[:_SAMPLED_LINES] if not is_blank(line)], path)
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, strict=True, skipinitialspace=True)
    unquoted = [Row(number, line.split(separator)) for number, line in enumerate(lines, 1)]
    try:
        rows = [Row(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        if separator == ",":
            raise refuse("csv", path=path, line=reader.line_num, reason=error) from error
        rows = unquoted
    # TSV is mostly written without quoting, and there a stray quotation mark would swallow the lines after it.
    if (
        separator == "\t"
        and len(rows) < len(lines)
        and len({len(row.cells) for row in unquoted if any(row.cells)}) == 1
    ):
        rows = unquoted
    return [Row(line, [cell.strip() for cell in cells]) for line, cells in rows if not all(map(is_blank, cells))]


def _separator(lines: list[str], path: Path) -> str:
    """The first separator that gives most lines the same number of cells."""
    for separator in _SEPARATORS:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        if any(width > 1 and count > widths.total() / 2 for width, count in widths.items()):
            return separator
    return "\t" if ".tsv" in path.name.lower() else ","
