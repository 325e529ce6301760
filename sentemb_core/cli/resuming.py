"""Lets `sentemb embed` go on where it stopped, by keeping each step's vectors in a hidden folder beside the output."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from scipy import sparse

from sentemb_core.cli.console import print_note
from sentemb_core.errors import user_error
from sentemb_core.files.atomic import remove_half_written
from sentemb_core.layers.similarity import Vectors
from sentemb_core.messages import Message
from sentemb_core.models.identity import identity_of
from sentemb_core.models.method import Method
from sentemb_core.runtime.digest import digest


class KeptSteps:
    """A step is found by its texts and by the method's identity, so a changed file or method never gets old vectors."""

    def __init__(self, folder: Path, method: Method) -> None:
        self.folder, self._method, self._has_resumed = folder, method, False
        self._identity = identity_of(method) if method.runs_here else None  # a served model has the disk cache

    def encode(self, texts: list[str]) -> Vectors:
        if self._identity is None:
            return self._method.encode(texts)
        path = self.folder / f"{digest([self._identity, *texts])}.npz"
        if (vectors := _read(path)) is None:
            _write(path, vectors := self._method.encode(texts))
        elif not self._has_resumed:
            self._has_resumed = True
            print_note(Message("file.resuming", folder=self.folder))
        return vectors


@contextmanager
def kept_steps(out: Path, method: Method) -> Iterator[KeptSteps]:
    """The folder is removed at the end, unless the block fails after a step has been kept."""
    folder = out.with_name(f".{out.name[:60]}-{digest([out.name])[:8]}.unfinished")
    try:
        folder.mkdir(exist_ok=True)
        lock = FileLock(folder / "lock").acquire(blocking=False).lock
    except Timeout:
        raise user_error("out_in_use", path=out) from None
    except OSError as error:
        raise user_error("write", path=out, reason=error.strerror) from error
    is_finished = False
    try:
        remove_half_written(folder)
        yield KeptSteps(folder, method)
        is_finished = True
    finally:
        lock.release()
        if is_finished or not any(folder.glob("*.npz")):
            shutil.rmtree(folder, ignore_errors=True)
        else:
            print_note(Message("file.unfinished", folder=folder))


def _write(path: Path, vectors: Vectors) -> None:
    if isinstance(vectors, np.ndarray):
        np.savez(path, dense=vectors)
    else:
        sparse.save_npz(path, vectors, compressed=False)


def _read(path: Path) -> Vectors | None:
    """A file that is missing, or that was cut short by a kill, gives None. A zip has checksums."""
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), path.open("rb") as file, np.load(file) as arrays:
        return arrays["dense"] if "dense" in arrays else sparse.load_npz(path)
    return None
