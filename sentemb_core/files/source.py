"""Gives the bytes of a user's file, from a disk or an upload, unpacks gzip, and enforces the size limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, Self, cast

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.runtime.access import running_access
from sentemb_core.text.lines import MAX_CHARACTERS

MAX_MB = 100  # the limit for anything that must be read into memory at once
MOST_ROWS = 1_000_000  # of a collection that is held in memory
_CHUNK_BYTES = 1 << 20
_MAX_LINES_PER_ROW = 25  # a row is assumed to span no more lines than this, on average


class Limits(NamedTuple):
    """How much of a file may be read. None means no limit."""

    megabytes: int | None = None  # applies to the unpacked size too
    rows: int | None = None
    characters: int | None = None  # of one text; the rest is cut off


STREAMED, IN_MEMORY = Limits(), Limits(MAX_MB)
ON_A_PAGE, ON_A_PRIVATE_PAGE = Limits(MAX_MB, 200_000, MAX_CHARACTERS), Limits(2 * MAX_MB, MOST_ROWS, MAX_CHARACTERS)


def page_limits() -> Limits:
    """The limits of a data set on this server."""
    return ON_A_PAGE if running_access().shared else ON_A_PRIVATE_PAGE


@dataclass(frozen=True, eq=False)
class InputFile:
    """A named file, given as its bytes or its path. It can be read any number of times."""

    name: str
    content: bytes | Path
    limits: Limits = IN_MEMORY
    is_json_lines: bool = False  # whether it is known to be JSON Lines in UTF-8, whatever its name

    @classmethod
    def at(cls, path: Path, limits: Limits = IN_MEMORY) -> Self:
        """Refer to a file on disk, after checking that it can be opened. A pipe is read at once."""
        source = cls(str(path), path, limits)
        with source._translating_errors(), path.open("rb") as file:
            if path.is_file():
                return source
            content = file.read(MAX_MB * 1_000_000 + 1)  # a pipe gives its bytes only once
        source.check_size_in_memory(len(content))
        return cls(source.name, content, limits)

    @property
    def suffix(self) -> str:
        """The file's extension in lower case, ignoring a final `.gz`."""
        return ".jsonl" if self.is_json_lines else PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file for reading, unpacked if it is gzipped."""
        with self._translating_errors(), self._open_raw() as file:
            is_gzipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzipped else file

    def read_start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def chunks(self) -> Iterator[bytes]:
        """Yield about a megabyte at a time. A chunk ends at the end of a line, unless that line is very long."""
        with self.open() as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk + file.readline(_CHUNK_BYTES)

    def read_all(self) -> bytes:
        content = self.read_start((self.limits.megabytes or MAX_MB) * 1_000_000 + 1)
        self.check_size_in_memory(len(content))
        return content

    def read_packed(self) -> bytes:
        """Return the file's own bytes, without unpacking them."""
        check = self.check_size if self.limits.megabytes else self.check_size_in_memory
        if isinstance(self.content, bytes):
            check(len(self.content))
            return self.content
        with self._translating_errors():
            check(self.content.stat().st_size)
            return self.content.read_bytes()

    def check_limits(self, is_table: bool) -> None:
        """Refuse a file that is clearly over the limits, before anything is parsed."""
        if self.limits.megabytes is None:
            return
        with self._translating_errors(), self._open_raw() as file:
            self.check_size(file.seek(0, io.SEEK_END))
        size = lines = 0
        for chunk in self.chunks():
            size, lines = size + len(chunk), lines + max(chunk.count(b"\n"), chunk.count(b"\r"))
            self.check_size(size)
        if is_table:
            self.check_rows(lines // _MAX_LINES_PER_ROW)

    def check_size(self, size: int) -> None:
        if self.limits.megabytes is not None and size > self.limits.megabytes * 1_000_000:
            raise user_error("file_too_large", path=self.name, limit=self.limits.megabytes)

    def check_size_in_memory(self, size: int) -> None:
        """Also apply `MAX_MB`, for content that cannot be streamed."""
        self.check_size(size)
        if size > MAX_MB * 1_000_000:
            raise user_error("cannot_stream", path=self.name, limit=MAX_MB)

    def check_rows(self, count: int) -> None:
        if self.limits.rows is not None and count > self.limits.rows:
            raise user_error("too_many_rows", path=self.name, limit=self.limits.rows)

    def damaged(self, kind: str, error: BaseException) -> SentembError:
        """Make the error for a file that a library could not read as this `kind`, such as Parquet."""
        return user_error("file_damaged", path=self.name, kind=kind, reason=first_line(error))

    def _open_raw(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.damaged("gzip", error) from error
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or first_line(error)
            raise user_error("read", path=self.name, reason=reason) from error
