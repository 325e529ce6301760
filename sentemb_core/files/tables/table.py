"""Opens any supported file as a table, detecting its format, encoding, separator, sheet, heading and columns."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables import headings, json_rows, rows, separators
from sentemb_core.files.tables.cells import ColumnProfile, ListCell
from sentemb_core.files.tables.collection import DataKind
from sentemb_core.files.tables.columns import ColumnGuesser
from sentemb_core.files.tables.decoding import find_encoding, read_lines
from sentemb_core.files.tables.layout import NO_HEADER, Choices, Format, TableLayout, encoding_name, needed_roles
from sentemb_core.files.tables.line_formats import find_line_format
from sentemb_core.files.tables.rows import MAX_COLUMNS, LineCounter, Row, Rows, first_rows, non_blank, usual_width
from sentemb_core.files.tables.search_columns import SearchGuesser
from sentemb_core.files.tables.tasks import Role, role_name
from sentemb_core.files.tables.verdicts import read_verdicts
from sentemb_core.files.web_pages import BYTES_EXAMINED, is_web_page
from sentemb_core.messages import Message
from sentemb_core.text.tokens import is_blank

PREVIEW_ROWS = 5
_TABLE_SUFFIXES = (".csv", ".tsv")
_DOCUMENTS = (b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf")  # the first bytes of PDF, old Office files and RTF
_BINARIES = (b"\x93NUMPY", b"\x89PNG", b"\xff\xd8\xff", b"\xfd7zXZ", b"7z\xbc")  # NumPy, PNG, JPEG, xz and 7-Zip
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*[{\["]|\{\s*")')
_SAMPLED_LINES = 200
_FEW_VALUES = 4

Guesser = TypeVar("Guesser", bound=ColumnGuesser)


class Table:
    """A file's rows. Call `detect_layout` once; the rows can then be streamed any number of times."""

    def __init__(self, source: InputFile, choices: Choices, wanted: DataKind | None = None) -> None:
        self.source, self.choices, self.wanted, self.layout = source, choices, wanted, TableLayout()
        self.sample: list[Row] = []  # the first rows below the heading
        self.is_plain = False  # whether each line is one text, exactly as typed
        self._rows: Rows = lambda: iter(())
        self._heading: list[str] | None = None
        self._chosen_columns = choices.columns or {}
        self._task = None if wanted else choices.task
        # A number is a column's position. As a heading, it would match the first row whose id is that number.
        self._named_headings = [name for name in self._chosen_columns.values() if not _is_position(name)]

    def detect_layout(self) -> None:
        """Fill in `layout` from the user's choices and the first rows. Raise a user error if the file will not do."""
        layout = self.layout
        layout.format = self._detect_format()
        self.source.check_limits(is_table=layout.format == "text")
        names = self._open()
        head = first_rows(non_blank(self._rows()))
        if not head:
            raise user_error("no_sentences", path=self.source.name)
        if max(len(row.cells) for row in head) > MAX_COLUMNS:
            raise user_error("too_many_columns", path=self.source.name, limit=MAX_COLUMNS)
        layout.names = self._find_heading(head) if names is None else names
        width = len(layout.names)
        self.sample = [Row(line, (cells + [""] * width)[:width]) for line, cells in head if line > (layout.header or 0)]
        layout.preview = self.sample[:PREVIEW_ROWS]
        if not self.sample:
            raise user_error("no_sentences", path=self.source.name)
        self._find_columns()
        if self.wanted in (None, "rated-pairs", "yes-no-pairs"):
            self._find_task()

    def rows(self, notes: list[Message] | None = None) -> Iterator[Row]:
        """Yield the rows below the heading that are not blank, each with a cell for every column.

        At the end, a note on any rows whose extra cells were ignored is added to `notes`.
        """
        first, width, count = self.layout.header or 0, len(self.layout.names), 0
        heading = self._heading or ["?"] * width
        expected, named = len(heading), usual_width([Row(first, heading)])
        # If the last column is mostly empty, a shifted row's extra cell is empty too, so check that column as well.
        is_last_sparse = 2 * sum(bool(row.cells[named - 1]) for row in self.sample) < len(self.sample)
        checked = named - 1 if is_last_sparse else named
        # Some rows of STS-B end with their sources. Elsewhere, a separator inside a text would cut it short.
        is_ragged = self.layout.separator == "\t" and width > 2 and (not first or "score" in self.layout.roles)
        longer = LineCounter()
        for row in non_blank(self._rows()):
            if row.line <= first or (row.cells == self._heading and width > 1):  # joined files repeat their heading
                continue
            if row.line == first + 1 and self._continues_heading(row):
                continue
            if (found := len(row.cells)) > expected and self.layout.separator and any(row.cells[checked:]):
                if not is_ragged or found > MAX_COLUMNS:
                    name = self.source.name
                    raise user_error("extra_cells", path=name, line=row.line, found=found, expected=expected)
                longer.add(row.line)
            row.cells.extend([""] * (width - found))
            self.source.check_rows(count := count + 1)
            yield row
        if notes is not None:
            notes += longer.notes("file.extra_cells")

    def blank_lines(self) -> Iterator[int]:
        """Yield the line of each row below the heading that `rows` skips for being blank."""
        below = (row for row in self._rows() if row.line > (self.layout.header or 0))
        for count, row in enumerate((row for row in below if is_blank("".join(row.cells))), 1):
            self.source.check_rows(count)
            yield row.line

    def text_of(self, line: int, cells: list[str], role: Role) -> str:
        """Return a row's text or second text. A list of several texts is refused, as joining them makes no sentence."""
        cell = cells[index := self.layout.roles.get(role, 0)]
        if isinstance(cell, ListCell) and len(cell.items) > 1:
            raise user_error("list_of_texts", path=self.source.name, line=line, column=self.layout.title(index))
        return str(cell)

    def guess_label(self) -> None:
        """Guess the label column, for when the user has named only the text column."""
        if "label" not in self.layout.roles:
            self._guesser(ColumnGuesser).guess_label()

    def _continues_heading(self, row: Row) -> bool:
        """Whether the text's heading is a merged cell that reaches into this row."""
        at = self.layout.roles.get("text", 0)
        return self.layout.format == "xlsx" and self._heading is not None and row.cells[at] == self._heading[at]

    def _detect_format(self) -> Format:
        start, suffix = self.source.read_start(1000), self.source.suffix
        if start.startswith(b"PK\x03\x04"):
            return "xlsx"
        if start.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in start):
            return "parquet"
        if self.choices.separator != separators.NONE and is_web_page(self.source.read_start(BYTES_EXAMINED)):
            raise user_error("web_page", path=self.source.name)
        if start.startswith(_DOCUMENTS + _BINARIES) or (start and suffix in (".xlsx", ".parquet")):
            raise user_error("file_kind", path=self.source.name)
        may_be_json = suffix not in (*_TABLE_SUFFIXES, ".txt") and self.choices.separator is None
        return "json" if suffix in json_rows.SUFFIXES or (may_be_json and _JSON_START.match(start)) else "text"

    def _open(self) -> list[str] | None:
        """Set up the reading of rows. Return the columns' names if the format stores them apart from its rows."""
        layout, names = self.layout, None
        if layout.format == "parquet":
            from sentemb_core.files.tables.parquet_rows import parquet_rows

            names, self._rows = parquet_rows(self.source)
        elif layout.format == "xlsx":
            self._open_sheet()
        else:
            chosen = "utf-8" if self.source.is_json_lines else self.choices.encoding
            layout.encoding, is_sure = (chosen, True) if chosen else find_encoding(self.source)
            if not is_sure:
                name = encoding_name(layout.encoding)
                layout.doubts["encoding"] = Message("doubt.encoding", path=self.source.name, encoding=name)
            if layout.format == "json":
                names, self._rows = json_rows.json_rows(self.source, self._table_lines)
            else:
                names = self._open_text()
        return names

    def _open_sheet(self) -> None:
        from sentemb_core.files.tables.workbooks import Workbook

        layout, book = self.layout, Workbook(self.source)
        layout.sheets = book.names
        layout.sheet = book.guess_sheet() if self.choices.sheet is None else book.find(self.choices.sheet)
        if self.choices.sheet is None and (others := [name for name in book.names if name != layout.sheet]):
            layout.doubts["sheet"] = Message("doubt.sheet", sheet=layout.sheet, others=", ".join(others))
        self._rows = partial(book.rows, layout.sheet)

    def _lines(self) -> Iterator[str]:
        return read_lines(self.source, self.layout.encoding or "utf-8")

    def _table_lines(self) -> Iterator[str]:
        return separators.without_markup(self._lines())

    def _open_text(self) -> list[str] | None:
        if self.choices.separator is not None:
            self._rows = self._text_rows(self.choices.separator)
            return None
        first = [row.cells[0][:5000] for row in first_rows(rows.plain_rows(self._lines()))[:_SAMPLED_LINES]]
        if found := find_line_format(first):
            self.layout.line_format, self._rows = found.name, lambda: found.rows(self._lines())
            return list(found.columns)
        self._rows = self._text_rows(self._guess_separator(first))
        return None

    def _text_rows(self, separator: str) -> Rows:
        self.layout.separator = separator
        if separator == separators.NONE:
            self.is_plain = self.source.suffix not in _TABLE_SUFFIXES and not self._named_headings
            return lambda: rows.plain_rows(self._lines()) if self.is_plain else rows.single_cells(self._table_lines())
        if rows.uses_quotes(self._table_lines, separator):
            return lambda: rows.quoted_rows(self._table_lines(), separator, self.source.name)
        return lambda: rows.unquoted_rows(self._table_lines(), separator)

    def _guess_separator(self, first: list[str]) -> str:
        is_prose = self.source.suffix not in _TABLE_SUFFIXES and not self._chosen_columns
        wants_later_column = any(_is_position(name) and int(name) > 1 for name in self._chosen_columns.values())
        needs_columns = wants_later_column or len(self._chosen_columns or needed_roles(self.wanted, self._task)) > 1
        separator, is_sure = separators.find_separator(first, self._named_headings, needs_columns, is_prose)
        if is_prose and separator and self.wanted == "sentences":  # a list of sentences is never split unasked
            separator, is_sure = separators.NONE, False
        if not is_sure:
            key = "doubt.separator" if separator else "doubt.one_column"
            self.layout.doubts["separator"] = Message(key, path=self.source.name)
        return separator

    def _find_heading(self, head: list[Row]) -> list[str]:
        """Find the heading row, and return a name for each column."""
        layout, chosen, name = self.layout, self.choices.header, self.source.name
        layout.top, layout.header, row = head[: headings.ROWS_SEARCHED], NO_HEADER, None
        if chosen:
            if not (row := next((row for row in head if row.line == chosen), None)):
                raise user_error("no_header_line", path=name, line=chosen)
        elif chosen is None and not self.is_plain:
            named = headings.named_heading(head, self._named_headings) if self._named_headings else None
            row = named or headings.usual_heading(head)
            if row is None:
                row = headings.unusual_heading(head)
                key = "doubt.header" if row else "doubt.no_header"
                layout.doubts["header"] = Message(key, path=name, line=(row or head[0]).line)
        if row is None:
            return [""] * usual_width(head)
        layout.header, self._heading = row.line, row.cells
        below = [other for other in head if other.line >= row.line]
        return row.cells[: max(usual_width([row]), usual_width(below))]

    def _find_columns(self) -> None:
        layout, path = self.layout, self.source.name
        layout.task = self._task
        layout.roles |= {role: self._index_of(name) for role, name in self._chosen_columns.items()}
        if self.choices.columns is None:
            self._guesser(ColumnGuesser if self.wanted else SearchGuesser).guess_all()
        elif "text" not in layout.roles:
            self._guesser(ColumnGuesser).guess_text()
        if "text" not in layout.roles and {"queryid", "corpusid"} <= set(map(headings.normalised, layout.names)):
            raise user_error("only_judgements", path=path)
        kind = self.wanted if self.wanted or "score" not in layout.roles else "rated-pairs"
        if missing := [role for role in needed_roles(kind, self._task) if role not in layout.roles]:
            raise self._lacks(missing[0])

    def _find_task(self) -> None:
        """Settle the task that the columns set, or the question that they raise."""
        layout, choices = self.layout, self.choices
        if choices.columns and not layout.task:
            self._guesser(SearchGuesser).check_chosen()
        if layout.task == "retrieval":
            self._find_negatives()
        elif layout.task in ("rated", "yes-no", "labels"):  # a page may still hold a column from another task
            layout.drop("score" if layout.task == "labels" else "label")
        is_chosen_label = choices.columns and "score" not in layout.roles
        index = layout.roles.get("score", layout.roles.get("label"))
        if index is None or layout.task in ("rated", "labels") or (layout.task == "retrieval" and not choices.yes):
            return
        if "partner" not in layout.roles or is_chosen_label:
            layout.task = "labels"
            return
        cells = [row.cells[index] for row in list(layout.with_texts(self.sample)) or self.sample]
        if len(set(cells)) <= _FEW_VALUES:  # the rows may be sorted, with other values further down
            cells = [row.cells[index] for row in layout.with_texts(self.rows())] or cells
        read_verdicts(layout, index, cells, choices, self.source.name)

    def _find_negatives(self) -> None:
        layout = self.layout
        layout.drop("label")
        if self.choices.negatives is None and not layout.negatives:
            self._guesser(SearchGuesser).guess_negatives()
        for index in map(self._index_of, self.choices.negatives or ()):
            column = ColumnProfile([row.cells[index] for row in self.sample])
            if column.is_numeric or column.is_yes_no or (self.choices.yes and column.distinct == 2):
                layout.roles.setdefault("score", index)
            elif not layout.uses(index):
                layout.negatives.append(index)
        if "score" in layout.roles:
            return
        guesser = self._guesser(SearchGuesser)
        unused = guesser.judging_columns() or guesser.possible_judges()
        if self.choices.yes and not unused:
            raise self._lacks("score")
        if self.choices.yes:
            layout.roles["score"] = unused[0].index
        elif unused and not layout.question:
            layout.doubts["score"] = Message("doubt.all_answers", column=layout.title(unused[0].index))

    def _lacks(self, role: Role) -> SentembError:
        return user_error(
            "which_columns", path=self.source.name, role=role_name(role, self._task), found=self._first_row
        )

    def _guesser(self, kind: type[Guesser]) -> Guesser:
        return kind(self.layout, self.sample, self.wanted, self._task)

    def _index_of(self, name: str) -> int:
        """Return the position of the column that the user gave by heading, or by number from 1."""
        names = self.layout.names
        if _is_position(name) and 1 <= int(name) <= len(names):
            return int(name) - 1
        if name in names:
            return names.index(name)
        if (wanted := headings.normalised(name)) in (normalised := list(map(headings.normalised, names))):
            return normalised.index(wanted)
        raise user_error("no_column", path=self.source.name, name=name, found=self._first_row)

    @property
    def _first_row(self) -> str:
        return " | ".join(self.layout.names if any(self.layout.names) else self.sample[0].cells)[:200]


def _is_position(name: str) -> bool:
    return name.isdecimal() and len(name) < 6
