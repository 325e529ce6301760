"""Finding a table's heading and the columns that are wanted from it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sentemb_core.errors import refuse
from sentemb_core.files.decoding import Notify
from sentemb_core.files.rows import Row
from sentemb_core.messages import Message

_HEADING_WITHIN = 20  # rows; a title may stand above it


class Heading(NamedTuple):
    at: int  # among the rows
    places: list[int]  # of the wanted columns


def select_columns(
    rows: list[Row], usual: list[set[str]], named: Sequence[str] | None, flag: str, path: Path, notify: Notify
) -> list[Row]:
    """The rows below the heading, cut down to the columns that are named or that have the usual headings."""
    if not rows:
        raise refuse("no_sentences", path=path)
    width = _width(rows)
    # A number is a position. Taken for a heading, it would match the first row whose id is that number.
    numbers = {name: int(name) - 1 for name in named or () if name.isdecimal() and 1 <= int(name) <= width}
    names = [name for name in named or () if name not in numbers]
    heading = find_heading(rows, headings(names) or usual)
    first = " | ".join(next(row for row in rows if len(row.cells) >= width).cells)[:200]
    if names and not heading:
        missing = next((name for name in names if not find_heading(rows, headings([name]))), names[0])
        raise refuse("no_column", path=path, name=missing, found=first)
    if not named and not heading and width != len(usual):
        raise refuse("which_columns", path=path, found=first, flag=flag)
    places = heading.places if heading else list(range(width))
    if named:
        places = [numbers[name] if name in numbers else places[names.index(name)] for name in named]
    if heading:
        (line, cells), rows = rows[heading.at], rows[heading.at + 1 :]
        notify(Message("file.header", path=path, line=line, columns=", ".join(_pick(cells, places))))
        width = len(cells)
        rows = [row for row in rows if width == 1 or row.cells != cells]  # joined files repeat their heading
    else:
        notify(Message("file.no_header", path=path, flag=flag))
    for row in rows:
        if any(row.cells[width:]):
            raise refuse("extra_cells", path=path, line=row.line, found=len(row.cells), expected=width)
    return [Row(line, _pick(cells, places)) for line, cells in rows]


def headings(names: Sequence[str]) -> list[set[str]]:
    return [{_plain(name)} for name in names]


def find_heading(rows: list[Row], wanted: list[set[str]]) -> Heading | None:
    """The first row near the top that has one of the spellings of each wanted column."""
    top = rows[:_HEADING_WITHIN]
    is_wide = any(len(row.cells) > 1 for row in top)
    for at, row in enumerate(top):
        if not (len(row.cells) > 1 if is_wide else _follows_a_title(top, at)):
            continue
        matches = [[place for place, cell in enumerate(row.cells) if _plain(cell) in names] for names in wanted]
        if all(len(places) == 1 for places in matches):
            return Heading(at, [places[0] for places in matches])
    return None


def _follows_a_title(rows: list[Row], at: int) -> bool:
    """In one column, any sentence that read "text" would pass for the heading, unless it is set apart from the top."""
    above = [row for row in rows[:at] if not row.cells[0].startswith("#")]
    return not above or (len(above) <= 2 and rows[at].line > rows[at - 1].line + 1)


def _width(rows: list[Row]) -> int:
    """The usual number of cells, less the columns at the end that are empty throughout."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    while not any(any(row.cells[width - 1 :]) for row in rows):
        width -= 1
    return width


def _pick(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] if place < len(cells) else "" for place in places]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", heading).casefold())
