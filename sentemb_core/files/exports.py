"""Writes CSV for spreadsheets, so that text stays text and numbers stay numbers."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain
from numbers import Real

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What Excel would take for a number, a date, a time, a truth value or an error, and show in another way.
_CONVERTED = re.compile(
    rf"[($€£¥]?\.?\d[\d\s.,:/年月日-]*(?:e[+-]?\d+|%|[ap]m|\))?|{_MONTH}[\s/-]*\d[\d\s,/-]*|\d+[\s/-]*{_MONTH}[\d\s,/-]*"
    r"|true|false|#[a-z/0]+[!?]?",
    re.IGNORECASE,
)
_SHOWN_AS_TYPED = re.compile(r"(?:0|[1-9]\d{0,5})(?:\.\d{0,3}[1-9])?|[1-9]\d{0,10}|TRUE|FALSE", re.ASCII)
_LONGEST_CONVERTED = 400


def spreadsheet_csv(header: Iterable[object], rows: Iterable[Iterable[object]]) -> bytes:
    """Return the table as UTF-8 with a byte-order mark, without which Excel would use the local code page."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, "utf-8-sig", "replace", newline="") as text:
        csv.writer(text).writerows(map(_cell, row) for row in chain([header], rows))
        text.flush()
        return content.getvalue()


def _cell(value: object) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula or convert."""
    if value is None or isinstance(value, int | float | Real):  # the first two are ten times as quick to test
        return str(value) if value is not None and math.isfinite(value) else ""
    text = str(value)
    plain = unicodedata.normalize("NFKC", text[:_LONGEST_CONVERTED])  # East Asian Excel reads full-width signs too
    is_converted = _CONVERTED.fullmatch(plain.strip()) and not _SHOWN_AS_TYPED.fullmatch(text)
    return f"'{text}" if _FORMULA.match(plain) or is_converted else text
