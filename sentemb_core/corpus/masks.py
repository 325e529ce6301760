"""Writes a selection of up to millions of rows as a short text, with one bit for each row."""

import base64
import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray


def to_bits(positions: ArrayLike, size: int, is_compressed: bool = False) -> str:
    """The browser reads the plain form, and a workspace keeps the compressed one."""
    mask = np.zeros(size, bool)
    mask[np.asarray(positions, np.intp)] = True
    content = np.packbits(mask, bitorder="little").tobytes()
    return base64.b64encode(zlib.compress(content) if is_compressed else content).decode()


def from_bits(text: str, size: int, is_compressed: bool = False) -> NDArray[np.int64]:
    """Return the positions below `size`. The text may come from anybody's file, and a damaged one selects nothing."""
    try:
        content = base64.b64decode(text)
        content = zlib.decompressobj().decompress(content, size // 8 + 1) if is_compressed else content
    except (ValueError, zlib.error):
        content = b""
    return np.flatnonzero(np.unpackbits(np.frombuffer(content, np.uint8), bitorder="little")[:size])
