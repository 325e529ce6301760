"""What every speed benchmark shares: the figure that it reports, and alternating runs."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    """`ours` and `peer` are median seconds."""

    what: str
    beside: str
    ours: float
    peer: float
    target: float | None  # None for a figure that is only reported
    faster: bool  # whether the target is a least speed, and not a most time
    detail: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours if self.faster else self.ours / self.peer

    @property
    def met(self) -> bool:
        assert self.target is not None
        return self.ratio >= self.target if self.faster else self.ratio <= self.target


def seconds(work: Callable[[], object]) -> float:
    """By the wall clock. Neither side pays for collecting the other's garbage."""
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def alternate(ours: Callable[[int], float], peer: Callable[[int], float], runs: int) -> tuple[float, float]:
    """The median seconds of each side, which is given the run's number and returns what that run took.

    They take turns at going first, so that a machine that warms up or grows busy treats both alike.
    """
    sides = (ours, peer)
    taken: tuple[list[float], list[float]] = ([], [])
    for run in range(runs):
        for side in (run % 2, 1 - run % 2):
            taken[side].append(sides[side](run))
    return median(taken[0]), median(taken[1])
