"""Reads the texts that belong to a file of vectors, and works out which text belongs to which vector.

Only their order links the two, and whoever made the vectors may have kept or skipped the blank rows. So each way of
counting the rows is tried, and the texts are accepted only if exactly one gives the number of vectors.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sentemb_core.errors import user_error
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables import headings
from sentemb_core.files.tables.cells import ColumnProfile
from sentemb_core.files.tables.columns import ColumnGuesser
from sentemb_core.files.tables.decoding import find_encoding, read_lines
from sentemb_core.files.tables.layout import Choices, TableLayout
from sentemb_core.files.tables.reader import layout_notes
from sentemb_core.files.tables.rows import Row, first_rows, listed_lines, non_blank, unquoted_rows
from sentemb_core.files.tables.table import Table
from sentemb_core.messages import Message
from sentemb_core.text.tokens import is_blank

_QUOTED = re.compile(r'"([^"]*+(?:""[^"]*+)*+)"')
_COLUMN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class VectorText(NamedTuple):
    """The text that belongs to one vector. It is "" in a blank row."""

    line: int
    text: str
    label: str | None = None


class VectorTexts(NamedTuple):
    """One row for each vector, and notes on how they were read."""

    rows: list[VectorText]
    notes: list[Message]


def given_texts(texts: Sequence[str], count: int, source: str) -> VectorTexts:
    """Take the caller's own texts, which must be as many as the vectors."""
    if len(texts) != count:
        raise user_error("vector_count", source=source, vectors=count, texts=len(texts))
    return VectorTexts([VectorText(line, _tidy(text)) for line, text in enumerate(texts, 1)], [])


def column_texts(names: list[str], rows: list[Row], path: str) -> VectorTexts | None:
    """Choose the columns of the text and the label as the table reader does. Return None if no column holds texts."""
    rows = [Row(line, (cells + [""] * len(names))[: len(names)]) for line, cells in rows]
    layout, sample = TableLayout(names=names), first_rows(non_blank(rows))
    ColumnGuesser(layout, sample, "sentences", None).guess_all()
    if (at := layout.roles.get("text")) is None:
        return None
    heading, has_words = headings.of_column(names[at]), ColumnProfile([row.cells[at] for row in sample]).has_words
    if heading not in headings.OF_TEXTS and (heading in headings.LABEL or not has_words):
        return None  # a lone column is taken for the text, even if it holds ids or labels
    notes = [Message("file.columns", path=path, columns=layout.listed(list(map(layout.title, layout.roles.values()))))]
    return VectorTexts([_text_row(row, layout) for row in rows], notes + list(layout.doubts.values()))


def table_texts(source: InputFile, count: int, vectors_name: str) -> VectorTexts:
    """Read any file that the table reader takes."""
    table = Table(source, Choices(), "sentences")
    table.detect_layout()
    if table.is_plain and "separator" in table.layout.doubts:  # the pages split a .txt that has a tab on every line
        table = Table(source, Choices())
        table.detect_layout()
    layout, notes = table.layout, layout_notes(table)
    rows = []
    for row in table.rows(notes):
        table.text_of(*row, "text")  # refuses a list of texts
        rows.append(_text_row(row, layout))
    blank = [VectorText(line, "") for line in table.blank_lines()]
    texts = VectorTexts(rows, notes + list(layout.doubts.values()))
    is_sure = layout.header is None or (len(layout.names) > 1 and "header" not in layout.doubts)
    return _aligned(texts, blank, None if is_sure else layout.header, count, source.name, vectors_name)


def metadata_texts(source: InputFile, count: int, vectors_name: str) -> VectorTexts:
    """Read the Embedding Projector's metadata, which has no quoting, and a heading only if it has several columns."""
    source.check_limits(is_table=True)
    lines, blank = list[Row](), list[VectorText]()
    for line, cells in unquoted_rows(read_lines(source, find_encoding(source)[0]), "\t"):
        source.check_rows(len(lines) + len(blank))
        if is_blank("".join(cells)):
            blank.append(VectorText(line, ""))
        else:
            lines.append(Row(line, cells))
    lines = _unquoted(lines)
    if not any(any(row.cells[1:]) for row in lines[:2]):
        if split := next((row for row in lines if any(row.cells[1:])), None):
            raise user_error("metadata_cells", path=source.name, line=split.line)
        texts = VectorTexts([VectorText(line, _tidy(cells[0])) for line, cells in lines], [])
        return _aligned(texts, blank, 0, count, source.name, vectors_name)
    (heading_line, names), *lines = lines
    if longer := next((row for row in lines if any(row.cells[len(names) :])), None):
        raise user_error("metadata_cells", path=source.name, line=longer.line)
    if (found := column_texts([name.strip() for name in names], lines, source.name)) is None:
        raise user_error("no_sentences", path=source.name)
    return _aligned(found, [row for row in blank if row.line > heading_line], None, count, source.name, vectors_name)


def _aligned(
    texts: VectorTexts, blank: list[VectorText], heading: int | None, count: int, path: str, vectors_name: str
) -> VectorTexts:
    """Give each of `count` vectors its row, or refuse the texts.

    `blank` are the file's empty lines. `heading` is the line that was taken for the heading though it could be a text,
    or 0 if no line was taken though the first could be one, or None if there is no such doubt.
    """
    rows, notes = texts
    filled = [row for row in rows if row.text]
    if not filled:
        raise user_error("no_sentences", path=path)
    fitting = _counted_as(count, rows, blank)
    values = {"path": path, "source": vectors_name, "vectors": count}
    if heading and fitting and _counted_as(count, [VectorText(heading, "heading"), *rows], blank):
        raise user_error("vector_rows_unclear", line=heading, **values)
    if heading == 0 and _could_be_heading(filled):
        line = filled[0].line
        below = _counted_as(count, *([row for row in each if row.line > line] for each in (rows, blank)))
        if below and fitting:
            raise user_error("vector_rows_unclear", line=line, **values)
        if below and headings.is_known(filled[0].text):
            fitting, notes = below, [*notes, Message("file.header", path=path, line=line, columns=filled[0].text)]
    if not fitting:
        raise user_error("vector_text_count", texts=len(filled), line=filled[0].line, **values)
    counted = {row.line for row in fitting}
    if skipped := sorted(row.line for row in rows + blank if not row.text and row.line not in counted):
        lines = listed_lines(skipped)
        notes = [*notes, Message("file.blank_without_vector", path=path, count=len(skipped), lines=lines)]
    return VectorTexts(fitting, notes)


def _counted_as(count: int, rows: list[VectorText], blank: list[VectorText]) -> list[VectorText]:
    """Return `count` rows, if there are that many with none, some or all of the blank ones. Otherwise return none."""
    every = sorted(rows + blank, key=lambda row: row.line)
    up_to_last = [row for row in every if rows and row.line <= rows[-1].line]
    ways = [row for row in rows if row.text], rows, up_to_last, every
    return next((way for way in ways if len(way) == count), [])


def _could_be_heading(rows: list[VectorText]) -> bool:
    """Whether the first text is a usual heading, or a single name above a sentence."""
    is_name = [bool(_COLUMN_NAME.fullmatch(row.text)) for row in rows[:2]]
    return headings.is_known(rows[0].text) or is_name == [True, False]


def _text_row(row: Row, layout: TableLayout) -> VectorText:
    label = str(row.cells[layout.roles["label"]]).strip() if "label" in layout.roles else None
    return VectorText(row.line, _tidy(row.cells[layout.roles["text"]]), label)


def _tidy(text: str) -> str:
    return "" if is_blank(text) else str(text).strip()


def _unquoted(rows: list[Row]) -> list[Row]:
    """Undo the quoting of a CSV writer. In the Projector's own format, quotation marks belong to the text.

    R quotes every text. pandas quotes only those that hold quotation marks, and doubles these.
    """
    are_all_quoted = all(any(map(_QUOTED.fullmatch, row.cells)) for row in rows)

    def unquoted(cell: str) -> str:
        found = _QUOTED.fullmatch(cell)
        return found[1].replace('""', '"') if found and (are_all_quoted or '""' in found[1]) else cell

    return [Row(line, list(map(unquoted, cells))) for line, cells in rows]
