"""Vectors that are too large to keep in memory. Each array lies in a file that goes when it or the process does."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sentemb_core.errors import user_error
from sentemb_core.runtime.disk_cache import FREE_SPACE
from sentemb_core.runtime.memory import MB, SHARED_VECTOR_BYTES

LARGEST_IN_MEMORY = SHARED_VECTOR_BYTES  # so a shared server, which allows no more, never writes such a file


def empty_vectors(rows: int, width: int, folder: Path | None) -> NDArray[np.float32]:
    """Make an array to fill in. A large one lies in `folder`, and the system caches what it has room for."""
    if (size := 4 * rows * width) <= LARGEST_IN_MEMORY or folder is None:
        return np.empty((rows, width), np.float32)
    problem = user_error("no_room_for_vectors", needed=size // MB, folder=folder)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free < size + FREE_SPACE:
            raise problem
        with tempfile.TemporaryFile(dir=folder) as file:
            for start in range(0, size, MB):  # a disk that filled up under a mapped file would end the process
                file.write(bytes(min(MB, size - start)))
            file.flush()
            return np.asarray(np.memmap(file, np.float32, "r+", shape=(rows, width)))
    except OSError as error:
        raise problem from error
