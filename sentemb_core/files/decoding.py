"""A user's file as text, whatever its encoding, gzipped or not."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from charset_normalizer import from_bytes

from sentemb_core.errors import first_line, refuse
from sentemb_core.messages import Message

Notify = Callable[[Message], None]  # told of every guess

MAX_MB = 100
_MARKS = ((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_OTHER_FORMATS = (b"PK\x03\x04", b"PAR1", b"%PDF", b"\xd0\xcf\x11\xe0")
_PADDING = re.compile(rb'(?<!\0)\0++(?=[\r\n\t,;|"]|\Z)')  # fixed-width exports fill their cells with NULs


def read_text(path: Path, encoding: str | None, notify: Notify) -> str:
    content = _read_bytes(path)
    if content.startswith(_OTHER_FORMATS) or plain_suffix(path) in (".json", ".jsonl"):
        raise refuse("file_kind", path=path)
    content = _without_padding(content)
    encoding = encoding or next((name for mark, name in _MARKS if content.startswith(mark)), None)
    if encoding is None and (b"\0" in content or not _decodes(content, "utf-8")):
        encoding = _guess(content)
        notify(Message("file.guessed_encoding", path=path, encoding=encoding))
    try:
        text = content.decode(encoding or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise refuse("encoding", path=path, encoding=encoding) from error
    if "\0" in text:
        raise refuse("file_kind", path=path)
    return text.lstrip("\ufeff").rstrip("\x1a")


def plain_suffix(path: Path) -> str:
    """In lower case, and from under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _without_padding(content: bytes) -> bytes:
    """A few NULs would otherwise pass for UTF-16, and turn the whole file into other characters."""
    if b"\0" not in content:
        return content
    bare = _PADDING.sub(b"", content)
    return bare if b"\0" not in bare and (_decodes(bare, "utf-8") or _decodes(bare, "gb2312")) else content


def _read_bytes(path: Path) -> bytes:
    limit = MAX_MB * 1_000_000
    try:
        with path.open("rb") as file:
            content = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise refuse("read", path=path, reason=getattr(error, "strerror", None) or first_line(error)) from error
    if len(content) > limit:
        raise refuse("file_too_large", path=path, limit=MAX_MB)
    return content


def _guess(content: bytes) -> str:
    if b"\0" in content:
        return "utf-16-le" if content[1::2].count(0) >= content[::2].count(0) else "utf-16-be"
    # Chinese encodings put their high bytes in runs, where Western text has one here and there.
    high = [index for index, byte in enumerate(content[:1_000_000]) if byte > 127]
    if len(set(high) & {index + 1 for index in high}) < len(high) / 4 and _decodes(content, "cp1252"):
        return "cp1252"
    if _decodes(content, "gb2312"):  # Big5 text of any length leaves this narrow range
        return "gb18030"
    best = from_bytes(content, cp_isolation=["gb18030", "cp950", "cp1252"]).best()
    return best.encoding if best else "gb18030"


def _decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeError:
        return False
    return True
