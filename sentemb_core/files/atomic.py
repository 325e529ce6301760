"""Writes a file so that a failure leaves either the old file or the complete new one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sentemb_core.errors import user_error


def write_atomically(path: Path, content: bytes) -> None:
    with writing_atomically(path) as file:
        file.write(content)


@contextmanager
def writing_atomically(path: Path, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """Open a temporary file, which replaces `path` once the block ends without an error.

    It lies beside `path`, or in the folder `scratch`, which must be on the same disk.
    """
    temporary = (scratch or path.parent) / f".{uuid.uuid4().hex}.part"
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise user_error("write", path=path, reason=error.strerror) from error
    finally:
        if os.path.exists(temporary):
            temporary.unlink()


def remove_half_written(folder: Path) -> None:
    """Remove the temporary files of writers that were killed. Nothing may be writing to the folder at this time."""
    for path in folder.glob(".*.part"):
        path.unlink(missing_ok=True)
