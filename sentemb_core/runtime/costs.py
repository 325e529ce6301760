"""Learns what each kind of work costs, so that a shared server sends the slow kinds through its queue."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from sentemb_core.runtime.memory import Cache

TakeTurn = Callable[[], AbstractContextManager[object]]  # waits for a slot in the queue, and holds it for a block

_SLOW_SECONDS = 0.5
_UNTIMED_SIZE = 4000  # work that has never been timed is queued if it is larger than this
_REMEMBERED = 3  # timings for each kind of work and each doubling of its size


class WorkCosts:
    """Times work by its kind and its size, which is about its number of characters.

    Without `take_turn`, nothing is timed or queued.
    """

    def __init__(self, take_turn: TakeTurn | None = None) -> None:
        self._take_turn = take_turn
        self._paces: Cache[dict[int, deque[float]]] = Cache(10_000)  # seconds for one unit, by the size's logarithm

    def is_slow(self, kind: Hashable, size: int, is_light: bool = False) -> bool:
        """Judge by the slowest recent pace at the nearest size.

        Small work that `is_light` is never slow. Its first run also loads what it needs, which would look like a cost.
        """
        paces = dict(self._paces.get(kind) or {})
        if not (self._take_turn and size):
            return False
        if not paces or (is_light and size <= _UNTIMED_SIZE):
            return size > _UNTIMED_SIZE
        nearest = min(paces, key=lambda timed: abs(timed - math.log2(size)))
        return size * max(tuple(paces[nearest])) > _SLOW_SECONDS

    @contextmanager
    def paying(self, kind: Hashable, size: int, is_light: bool = False) -> Iterator[None]:
        """Do the block's work, after waiting for a turn if it is expected to be slow, and note what it took.

        The clock is the thread's own, which does not count the time that goes to other visitors.
        """
        if not (self._take_turn and size) or (is_light and size <= _UNTIMED_SIZE):
            yield
            return
        with self._take_turn() if self.is_slow(kind, size) else nullcontext():
            started = time.thread_time()
            yield
            pace, paces = (time.thread_time() - started) / size, self._paces.get_or_make(kind, dict)
            paces.setdefault(round(math.log2(size)), deque([pace], _REMEMBERED)).append(pace)
