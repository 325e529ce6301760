"""Reads GloVe, word2vec and fastText vector files as a stream, using little more memory than the table itself."""

import io
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from sentemb_core.errors import first_line, user_error
from sentemb_core.files import archives
from sentemb_core.files.web_pages import BYTES_EXAMINED, is_web_page
from sentemb_core.messages import Message
from sentemb_core.text.tokeniser import term_form

MAX_VECTOR_DIMENSIONS, MAX_NUMBERS = 4096, 1_000_000_000
_MAX_LINE_BYTES, _MAX_WORD_BYTES, _MAX_VALUE = 1 << 18, 1000, 1e6
_HEADER = re.compile(rb"\s*(\d{1,10})[ \t]+(\d{1,10})\s*")
_DECIMAL = re.compile(rb"[+-]?(\d*\.\d+(e[+-]?\d+)?|\d+e[+-]\d+)", re.IGNORECASE)
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# The first bytes of a fastText model, a zip inside an archive, xz, 7-Zip, a pickle, a NumPy array and UTF-16 text.
_OTHER_FORMATS = (
    b"\xba\x16\x4f\x2f",
    b"PK\x03\x04",
    b"\xfd7zXZ",
    b"7z\xbc",
    b"\x80",
    b"\x93NUMPY",
    b"\xff\xfe",
    b"\xfe\xff",
)
# If more words than both of these are not UTF-8, the whole file is in another encoding.
_FEW_SKIPPED, _MOST_SKIPPED_SHARE = 10, 0.1
_MAX_BLANK_RUN = 1000  # lines
_REPORT_EVERY = 5000  # words

ReadingProgress = Callable[[int, float], None]  # is given the words read and the share of the work done
_Row = tuple[int, bytes, NDArray[np.float32]]  # its line or entry number, the word, and the vector


@dataclass(frozen=True)
class WordVectors:
    """The words of a vector file in their normalised forms, with one row of `vectors` for each."""

    name: str  # of the file, which is ARCHIVE/MEMBER if it was in an archive
    forms: list[str]
    vectors: NDArray[np.float32]
    merged: int  # how many words had the same normalised form as another, such as "The" and "the"
    skipped: int  # how many words were not UTF-8
    capped: bool  # whether reading stopped at `max_words`


class _RowError(Exception):
    """A problem in one row of the file."""

    def __init__(self, number: int, key: str, **values: object) -> None:
        self.number, self.reason = number, Message(f"vector_fault.{key}", **values)


def read_word_vectors(
    file: IO[bytes], name: str, max_words: int | None, progress: ReadingProgress, member: str | None = None
) -> WordVectors:
    """Read a vector file, detecting its format from its content. `member` names one file inside a zip or a tar.

    Where several words have the same normalised form, the one that is spelt so wins, or else the first.
    """
    row_kind = "line"
    try:
        with archives.unpacked(file, name, member, _starts_like_vectors) as (name, stream, share_read):

            def report(words: int) -> None:
                progress(words, max(share_read(), words / max_words if max_words else 0))

            row_kind, rows = _detect_rows(stream, name)
            return _collect(rows, name, max_words, report)
    except _RowError as error:
        raise user_error(f"vector_{row_kind}", path=name, number=error.number, reason=error.reason) from None
    except archives.DAMAGE as error:
        raise user_error("vector_stream", path=name, reason=first_line(error)) from error


def _starts_like_vectors(start: bytes) -> bool:
    """Tell vectors from the other files in an archive, such as a README or a list of words."""
    first = start.removeprefix(_BYTE_ORDER_MARK).lstrip().partition(b"\n")[0]
    return bool(_HEADER.fullmatch(first)) or _trailing_numbers(first) >= 2


def _collect(rows: Iterator[_Row], name: str, max_words: int | None, report: Callable[[int], None]) -> WordVectors:
    numbers = array("f")  # grows in place, where a list of rows would be copied once more at the end
    row_of: dict[str, int] = {}
    merged = skipped = first_skipped = width = read = 0
    for read, (number, spelling, vector) in enumerate(islice(rows, max_words), 1):
        if not np.abs(vector).max() <= _MAX_VALUE:
            raise _RowError(number, "value")
        try:
            word = spelling.decode()
        except UnicodeDecodeError:  # word2vec cuts long words in mid-character
            skipped, first_skipped = skipped + 1, first_skipped or number
            continue
        form, width = term_form(word), len(vector)
        if form and form not in row_of:
            row_of[form] = len(row_of)
            numbers.frombytes(vector.tobytes())
        else:
            merged += 1
            if form and word == form:
                numbers[row_of[form] * width : (row_of[form] + 1) * width] = array("f", vector.tobytes())
        if len(numbers) > MAX_NUMBERS:
            raise user_error("vectors_too_many", path=name, words=len(row_of) - 1)
        if read % _REPORT_EVERY == 0:
            report(read)
    if skipped > max(_FEW_SKIPPED, read * _MOST_SKIPPED_SHARE) or (skipped and not row_of):
        raise _RowError(first_skipped, "encoding", count=skipped, read=read)
    if not row_of:
        raise user_error("not_vectors", path=name)
    vectors = np.frombuffer(numbers, np.float32).reshape(-1, width)
    return WordVectors(name, list(row_of), vectors, merged, skipped, read == max_words)


def _detect_rows(stream: io.BufferedReader, name: str) -> tuple[str, Iterator[_Row]]:
    """Return what errors call a row ("line", or "entry" in a binary file), and the rows."""
    if is_web_page(stream.peek(BYTES_EXAMINED)):
        raise user_error("web_page", path=name)
    lines = _lines(stream)
    if stream.peek(8).startswith(_OTHER_FORMATS) or (first := next(lines, None)) is None:
        raise user_error("not_vectors", path=name)
    if header := _HEADER.fullmatch(first[1]):
        promised, width = map(int, header.groups())
    else:
        promised, width, lines = None, _trailing_numbers(first[1]), chain([first], lines)
    if not 2 <= width <= MAX_VECTOR_DIMENSIONS:
        raise _RowError(first[0], "width", found=width, most=MAX_VECTOR_DIMENSIONS)
    if promised is not None and _CONTROL.search(stream.peek(4096)[:4096]):
        return "entry", _binary_rows(stream, promised, width)
    return "line", _text_rows(lines, promised, width)


def _lines(stream: io.BufferedReader) -> Iterator[tuple[int, bytes]]:
    last_filled = 0
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), 1):
        if number == 1 and b"\r" in line.strip() and not _CONTROL.search(line):
            raise _RowError(number, "carriage_returns")
        if len(line) == _MAX_LINE_BYTES:
            raise _RowError(number, "long")
        if line.strip():
            yield (last_filled := number), line.removeprefix(_BYTE_ORDER_MARK)
        elif number - last_filled > _MAX_BLANK_RUN:
            raise _RowError(number, "blank", limit=_MAX_BLANK_RUN)


def _text_rows(lines: Iterator[tuple[int, bytes]], promised: int | None, width: int) -> Iterator[_Row]:
    number = read = 0
    for read, (number, line) in enumerate(lines, 1):
        fields = line.split()
        if len(fields) == width and line[:1].isspace():  # the word is itself a space
            fields.insert(0, b" ")
        word = fields[:-width]
        # A word may hold spaces, but a decimal after one means that the row is too long.
        if not word or any(map(_DECIMAL.fullmatch, word[1:])):
            raise _RowError(number, "count", found=len(fields) - 1, expected=width)
        if promised is not None and read > promised:
            raise _RowError(number, "more", promised=promised)
        try:
            vector = np.frombuffer(array("f", map(float, fields[-width:])), np.float32)
        except ValueError:
            raise _RowError(number, "number", expected=width) from None
        yield number, b" ".join(word), vector
    if promised is not None and read < promised:
        raise _RowError(max(number, 1), "fewer", promised=promised, found=read)


def _binary_rows(stream: io.BufferedReader, promised: int, width: int) -> Iterator[_Row]:
    """Read word2vec's binary format, in which each entry is a word, a space, and its little-endian floats."""
    for number in count(1):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b"") and len(word) <= _MAX_WORD_BYTES:
            word += byte
        if number > promised:
            if word.strip():
                raise _RowError(number, "more", promised=promised)
            return
        if len(word) > _MAX_WORD_BYTES:
            raise _RowError(number, "long")
        if len(floats := stream.read(4 * width)) < 4 * width:
            raise _RowError(number, "fewer", promised=promised, found=number - 1)
        yield number, bytes(word.strip()), np.frombuffer(floats, "<f4").astype(np.float32)


def _trailing_numbers(line: bytes) -> int:
    """Count the numbers at the end of a line. The first field is a word, even if it looks like a number."""
    found = 0
    for field in line.split()[:0:-1]:
        try:
            float(field)
        except ValueError:
            break
        found += 1
    return found
