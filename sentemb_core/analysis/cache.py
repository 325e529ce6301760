"""A bounded store of results that threads can share."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")

MB = 1 << 20
BYTES_PER_WORD = 150  # of a fitted vocabulary's entry, or of a token


def digest(texts: Iterable[str]) -> str:
    """A key for a list of texts that reads every character of them."""
    hasher = hashlib.sha256()
    for text in texts:
        hasher.update(text.encode(errors="surrogatepass") + b"\xff")  # 0xFF occurs in no UTF-8 text
    return hasher.hexdigest()


class Cache(Generic[Value]):
    """Drops the least recently used values once their sizes pass the budget."""

    def __init__(self, budget: int, size: Callable[[Value], int] = lambda _: 1) -> None:
        self._values: LRUCache[Hashable, Value] = LRUCache(budget, size)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            if self._values.getsizeof(value) <= self._values.maxsize:
                self._values[key] = value
        return value

    def get_or_make(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """`make` runs outside the lock, so a slow value holds nobody else up."""
        value = self.get(key)
        return self.put(key, make()) if value is None else value
