"""Sentences, or rated pairs of them, from a text, CSV or TSV file."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sentemb_core.errors import SentembError, refuse
from sentemb_core.files.columns import find_heading, headings, select_columns
from sentemb_core.files.decoding import Notify, plain_suffix, read_text
from sentemb_core.files.rows import Row, find_separator, single_cells, split_rows
from sentemb_core.messages import Message
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokens import is_blank

TEXT = {"text", "sentence", "sentences", "文本", "句子"}
LEFT = {"sentence1", "text1", "sentencea", "texta", "句子1", "文本1"}
RIGHT = {"sentence2", "text2", "sentenceb", "textb", "句子2", "文本2"}
_SCORE = {"score", "similarity", "similarityscore", "rating", "分数", "得分", "相似度"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)


class Pair(NamedTuple):
    left: str
    right: str
    score: float


def read_sentences(path: Path, column: str | None, encoding: str | None, notify: Notify) -> list[str]:
    """The non-blank sentences, in order. A file that is not CSV or TSV holds one a line, unless a column is named."""
    text = read_text(path, encoding, notify)
    if column is None and plain_suffix(path) not in (".csv", ".tsv"):
        sentences = split_lines(text)
    else:
        table = _sentence_rows(text, column, path)
        rows = select_columns(table, [TEXT], [column] if column else None, "--column", path, notify)
        sentences = [row.cells[0] for row in rows]
    if not (kept := [sentence for sentence in sentences if not is_blank(sentence)]):
        raise refuse("no_sentences", path=path)
    return kept


def read_pairs(path: Path, columns: Sequence[str] | None, encoding: str | None, notify: Notify) -> list[Pair]:
    """Rows that lack a sentence or a numeric score are left out, and reported by line."""
    table = split_rows(read_text(path, encoding, notify), path)
    rows = select_columns(table, [LEFT, RIGHT, _SCORE], columns, "--columns", path, notify)
    pairs, skipped = [], []
    for line, (left, right, score) in rows:
        score = unicodedata.normalize("NFKC", score).replace("\u2212", "-")
        if is_blank(left) or is_blank(right) or not _NUMBER.fullmatch(score):
            skipped.append(line)
        else:
            pairs.append(Pair(left, right, float(score.replace(",", "."))))
    if skipped:
        notify(Message("file.skipped", count=len(skipped), lines=listed_lines(skipped)))
    if not pairs:
        raise refuse("no_pairs", path=path)
    return pairs


def listed_lines(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines[:50])) + (", …" if len(lines) > 50 else "")


def _sentence_rows(text: str, column: str | None, path: Path) -> list[Row]:
    """A table of one column is not split, as people who type one do not quote their commas."""
    by_number = column is not None and column.isdecimal()
    wanted = headings([column]) if column and not by_number else [TEXT]
    lines = single_cells(text)
    may_be_one_column = not by_number or column == "1"
    if not (may_be_one_column and (find_heading(lines, wanted) or find_separator(text) is None)):
        return split_rows(text, path)
    with suppress(SentembError):  # a table may still stand below a long title
        table = split_rows(text, path)
        if (heading := find_heading(table, wanted)) and len(table[heading.at].cells) > 1:
            return table
    return lines
