"""Sentences, or rated pairs of them, from a text, CSV or TSV file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sentemb_core.errors import refuse
from sentemb_core.files.decoding import Notify, read_text
from sentemb_core.files.rows import Row, split_rows
from sentemb_core.messages import Message
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokens import is_blank

_TEXT = {"text", "sentence", "sentences", "文本", "句子"}
_LEFT = {"sentence1", "text1", "sentencea", "texta", "句子1", "文本1"}
_RIGHT = {"sentence2", "text2", "sentenceb", "textb", "句子2", "文本2"}
_SCORE = {"score", "similarity", "similarityscore", "rating", "分数", "得分", "相似度"}
_HEADING_WITHIN = 20  # rows; a title may stand above it
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)


class Pair(NamedTuple):
    left: str
    right: str
    score: float


def read_sentences(path: Path, column: str | None, encoding: str | None, notify: Notify) -> list[str]:
    """The non-blank sentences, in order. A file that is not CSV or TSV holds one a line, unless a column is named."""
    text = read_text(path, encoding, notify)
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & {".json", ".jsonl"}:
        raise refuse("file_kind", path=path)
    if column is None and not suffixes & {".csv", ".tsv"}:
        sentences = split_lines(text)
    else:
        rows = _select(split_rows(text, path), [_TEXT], [column] if column else None, "--column", path, notify)
        sentences = [row.cells[0] for row in rows]
    if not (kept := [sentence for sentence in sentences if not is_blank(sentence)]):
        raise refuse("no_sentences", path=path)
    return kept


def read_pairs(path: Path, columns: Sequence[str] | None, encoding: str | None, notify: Notify) -> list[Pair]:
    """Rows that lack a sentence or a numeric score are left out, and reported by line."""
    table = split_rows(read_text(path, encoding, notify), path)
    pairs, skipped = [], []
    for line, (left, right, score) in _select(table, [_LEFT, _RIGHT, _SCORE], columns, "--columns", path, notify):
        score = unicodedata.normalize("NFKC", score).replace("\u2212", "-")
        if is_blank(left) or is_blank(right) or not _NUMBER.fullmatch(score):
            skipped.append(line)
        else:
            pairs.append(Pair(left, right, float(score.replace(",", "."))))
    if skipped:
        lines = ", ".join(map(str, skipped[:50])) + (", …" if len(skipped) > 50 else "")
        notify(Message("file.skipped", count=len(skipped), lines=lines))
    if not pairs:
        raise refuse("no_sentences", path=path)
    return pairs


def _select(
    rows: list[Row], usual: list[set[str]], named: Sequence[str] | None, flag: str, path: Path, notify: Notify
) -> list[Row]:
    """The rows below the heading, cut down to the columns that are named or that have the usual headings."""
    if not rows:
        raise refuse("no_sentences", path=path)
    wanted = [{_plain(name)} for name in named] if named else usual
    first = " | ".join(rows[0].cells)[:200]
    if found := _find_heading(rows, wanted):
        at, places = found
        heading, rows = rows[at], rows[at + 1 :]
        notify(
            Message("file.header", path=path, line=heading.line, columns=", ".join(heading.cells[p] for p in places))
        )
        width, rows = len(heading.cells), [row for row in rows if row.cells != heading.cells]
    else:
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        if not named and width != len(usual):
            raise refuse("which_columns", path=path, found=first, flag=flag)
        for name in named or ():
            if not (name.isdecimal() and 1 <= int(name) <= width):
                raise refuse("no_column", path=path, name=name, found=first)
        places = [int(name) - 1 for name in named] if named else list(range(width))
        if found := _find_heading(rows, usual):
            rows = rows[found[0] + 1 :]
        else:
            notify(Message("file.no_header", path=path, flag=flag))
    for row in rows:
        if any(row.cells[width:]):
            raise refuse("extra_cells", path=path, line=row.line, found=len(row.cells), expected=width)
    return [Row(line, [cells[place] if place < len(cells) else "" for place in places]) for line, cells in rows]


def _find_heading(rows: list[Row], wanted: list[set[str]]) -> tuple[int, list[int]] | None:
    """The heading's row, and where each wanted column is."""
    # In a table of one column, any sentence that happened to read "text" would pass for the heading.
    within = _HEADING_WITHIN if any(len(row.cells) > 1 for row in rows[:_HEADING_WITHIN]) else 1
    for at, row in enumerate(rows[:within]):
        matches = [[place for place, cell in enumerate(row.cells) if _plain(cell) in names] for names in wanted]
        if all(len(places) == 1 for places in matches):
            return at, [places[0] for places in matches]
    return None


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", heading).casefold())
