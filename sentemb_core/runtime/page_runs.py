"""Lets the runs of many visitors' pages go one after another.

Python runs one thread at a time anyway. Runs that overlap only slow each other down, and all of them end late.
"""

import threading
import time

_LONGEST_TURN = 0.25  # seconds; after that the next run starts too, so that a slow one holds nobody up
_HEAD_START = 3.0  # seconds by which a run that a visitor has asked for goes before one that a timer has


class RunOrder:
    """A thread calls `wait` before its work. Its turn ends with `leave`, or when it has lasted too long."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, float] = {}  # each waiting thread's signal, and its place in time
        self._urgent: set[threading.Event] = set()
        self._holder: threading.Thread | None = None
        self._ends_at = 0.0

    @property
    def is_crowded(self) -> bool:
        """Whether a run that another visitor has asked for is waiting. Timers alone do not make a crowd."""
        return bool(self._urgent)

    def wait(self, is_urgent: bool) -> None:
        signal = threading.Event()
        with self._lock:
            self._waiting[signal] = time.monotonic() - _HEAD_START * is_urgent
            if is_urgent:
                self._urgent.add(signal)
        while True:
            with self._lock:
                left, is_next = self._ends_at - time.monotonic(), self._next() is signal
                if is_next and left <= 0:
                    del self._waiting[signal]
                    self._urgent.discard(signal)
                    self._holder, self._ends_at = threading.current_thread(), time.monotonic() + _LONGEST_TURN
                    self._wake_next()  # which then watches the clock
                    return
                signal.clear()
            signal.wait(left if is_next else None)

    def leave(self, thread: threading.Thread) -> None:
        """End this thread's turn, if it has one. It may go on working."""
        with self._lock:
            if self._holder is thread:
                self._holder, self._ends_at = None, 0.0
                self._wake_next()

    def _next(self) -> threading.Event | None:
        return min(self._waiting, key=self._waiting.__getitem__, default=None)

    def _wake_next(self) -> None:
        if signal := self._next():
            signal.set()


PAGE_RUNS = RunOrder()
