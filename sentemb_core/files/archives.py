"""Opens a large file as a stream, whether it is plain, compressed, or inside a zip or a tar. Nothing is extracted."""

import bz2
import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message, first_few

# What Python raises for a damaged archive, when it is opened or as it is read.
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    NotImplementedError,
    RecursionError,
    zlib.error,
    zipfile.BadZipFile,
    tarfile.TarError,
)

_BUFFER_BYTES = 1 << 17
_MOST_ENTRIES = 1000
_MOST_TAR_HEADER_BYTES = 1 << 16
_ZIP_BYTES_SEARCHED = 250_000_000  # from the end, where the list of entries is; this covers any upload
# A file may unpack to this many bytes, and this many times its own size. Written numbers shrink to about a third.
_FREE_BYTES, _MOST_RATIO = 100_000_000, 20

IsWanted = Callable[[bytes], bool]  # is given the first bytes of a file in an archive


class SeveralFilesError(SentembError):
    """A zip holds several files that could be meant. One of `members` must be named."""

    def __init__(self, path: str, members: list[str]) -> None:
        listed = first_few(members, 8, 100)
        super().__init__(Message("error.archive_several", path=path, members=listed, first=members[0][:100]))
        self.members = members


class Unpacked(NamedTuple):
    """A file that is unpacked as it is read."""

    name: str  # of a file in an archive, ARCHIVE/MEMBER
    stream: io.BufferedReader
    share_read: Callable[[], float]


@contextmanager
def unpacked(file: IO[bytes], name: str, member: str | None, is_wanted: IsWanted) -> Iterator[Unpacked]:
    """Give the file itself, or the `member` of an archive. Reading may raise any of `DAMAGE`. `file` stays open.

    Without a `member`, a zip must hold exactly one file that `is_wanted`. Of a tar the first such file is taken,
    because looking for a second would mean unpacking all of it.
    """
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(0)
    if is_zip:
        _check_zip_entries(file, name, size)
        with zipfile.ZipFile(file) as archive:
            entry = _zip_entry(archive, name, member, is_wanted)
            name, start, size = f"{name}/{entry.filename}", entry.header_offset, entry.compress_size or 1
            with archive.open(entry) as packed:
                yield Unpacked(name, _decompressed(packed, name, size), lambda: (file.tell() - start) / size)
        return
    stream = _decompressed(file, name, size)
    if stream.peek(262)[257:262] == b"ustar" and b"\0" in stream.peek(262)[:257]:
        name, stream = _tar_member(stream, name, size, member, is_wanted)
    elif member:
        raise user_error("archive_member", path=name, member=member)
    yield Unpacked(name, stream, lambda: file.tell() / size)


class _Limited(io.RawIOBase):
    """Reads another stream, and refuses one that unpacks to far more than `packed_size`."""

    def __init__(self, stream: Any, name: str, packed_size: int) -> None:
        self._stream, self._name, self._left = stream, name, _FREE_BYTES + _MOST_RATIO * packed_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        self._left -= len(content)
        if self._left < 0:
            raise user_error("archive_ratio", path=self._name, limit=_MOST_RATIO)
        buffer[: len(content)] = content
        return len(content)


def _decompressed(file: IO[bytes], name: str, packed_size: int) -> io.BufferedReader:
    stream: io.BufferedReader = io.BufferedReader(_Limited(file, name, packed_size), _BUFFER_BYTES)
    start = stream.peek(10)
    is_gzip, is_bzip2 = start.startswith(b"\x1f\x8b"), start.startswith(b"BZh") and start[4:10] == b"1AY&SY"
    if not (is_gzip or is_bzip2):
        return stream
    inner = gzip.GzipFile(fileobj=stream) if is_gzip else bz2.BZ2File(stream)
    return io.BufferedReader(_Limited(inner, name, packed_size), _BUFFER_BYTES)


def _check_zip_entries(file: IO[bytes], name: str, size: int) -> None:
    """Count a zip's entries before Python lists them, since each takes far more memory than its bytes."""
    file.seek(max(0, size - _ZIP_BYTES_SEARCHED))
    if sum(chunk.count(b"PK\x01\x02") for chunk in iter(lambda: file.read(_BUFFER_BYTES), b"")) > _MOST_ENTRIES:
        raise user_error("archive_entries", path=name, limit=_MOST_ENTRIES)


def _zip_entry(archive: zipfile.ZipFile, name: str, member: str | None, is_wanted: IsWanted) -> zipfile.ZipInfo:
    found = []
    for entry in archive.infolist():
        if not entry.filename.endswith("/") and _could_be_meant(entry.filename, member):
            # Python unpacks the other kinds of compression without any limit on memory.
            if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise user_error("archive_kind", path=name)
            with archive.open(entry) as packed:
                if member or is_wanted(_decompressed(packed, name, entry.compress_size).peek()):
                    found.append(entry)
    if len(found) > 1 and not member:
        raise SeveralFilesError(name, [entry.filename for entry in found])
    if not found:
        raise _nothing_found(name, member)
    return found[0]


class _TarEntry(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """Refuse a huge header, which Python would read into memory whole. This is tarfile's hook for subclasses."""
        if not self.isreg() and self.size > _MOST_TAR_HEADER_BYTES:
            raise tarfile.ReadError("a header is too long")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_member(
    stream: io.BufferedReader, name: str, size: int, member: str | None, is_wanted: IsWanted
) -> tuple[str, io.BufferedReader]:
    archive = tarfile.open(fileobj=stream, mode="r|", tarinfo=_TarEntry)  # noqa: SIM115, as it holds only the stream
    for count, entry in enumerate(archive, 1):
        if count > _MOST_ENTRIES:
            raise user_error("archive_entries", path=name, limit=_MOST_ENTRIES)
        path = entry.name.removeprefix("./").encode(errors="replace").decode()
        if entry.isfile() and _could_be_meant(path, member) and (packed := archive.extractfile(entry)):
            content = _decompressed(packed, name, size)
            if member or is_wanted(content.peek()):
                return f"{name}/{path}", content
    raise _nothing_found(name, member)


def _could_be_meant(path: str, member: str | None) -> bool:
    """macOS adds a hidden twin of every file to an archive."""
    return (
        path.removeprefix("./") == member.removeprefix("./") if member else not path.rpartition("/")[2].startswith(".")
    )


def _nothing_found(name: str, member: str | None) -> SentembError:
    return user_error("archive_member", path=name, member=member) if member else user_error("not_vectors", path=name)
