"""Short keys for lists of texts, for use in caches and fingerprints."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def digest(texts: Iterable[str]) -> str:
    """A SHA-256 hash of the texts. It depends on every character, and on where each text ends."""
    hasher = hashlib.sha256()
    for text in texts:
        hasher.update(text.encode(errors="surrogatepass") + b"\xff")  # 0xFF occurs in no UTF-8 text
    return hasher.hexdigest()


def short_hashes(texts: Iterable[str]) -> NDArray[np.int64]:
    """A 64-bit hash of each text. Saved methods hold these, so they must never change."""
    hashes = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in texts)
    return np.frombuffer(bytearray().join(hashes), "<i8")
