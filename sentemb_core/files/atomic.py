"""Writes that leave either the old file or the whole new one."""

import os
import uuid
from pathlib import Path

from sentemb_core.errors import refuse


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise refuse("write", path=path, reason=error.strerror) from error
    finally:
        if os.path.exists(draft):
            draft.unlink()
