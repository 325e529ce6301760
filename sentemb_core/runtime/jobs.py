"""Background jobs. Each runs in a thread, reports its progress, can be cancelled, and may have to wait in a queue."""

import logging
import sys
import threading
import time
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, Generic, Literal, TypeVar

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.page_runs import PAGE_RUNS

Result = TypeVar("Result")
JobState = Literal["waiting", "running", "done", "failed", "cancelled"]

_LOOK_SECONDS = 0.3  # how often a thread that waits for its turn reports its place
_this_thread = threading.local()  # has `work` in a job's thread, and `has_slot` while the thread holds one


class Cancelled(Exception):
    """`Progress.report` raises this to stop the work of a cancelled job."""


class Progress:
    """Long work reports to this how far it has come. Work outside any job can be given a new `Progress()`."""

    def __init__(self) -> None:
        self.stage: Message | None = None
        self.done = self.total = 0
        self.cancelled = threading.Event()
        self._stage_started_at = self._reported_at = time.monotonic()
        self._done_before_stage = 0
        self._cost_of_first: Sequence[int] = ()  # of none of the stage's items, of the first, of the first two, …

    def report(self, done: int, total: int, stage: Message | None = None) -> None:
        """Record the progress, or raise `Cancelled`. Naming a `stage` restarts the estimate of the time left."""
        if self.cancelled.is_set():
            raise Cancelled
        self._reported_at = time.monotonic()
        if stage:
            self.stage, self._stage_started_at, self._done_before_stage = stage, self._reported_at, done
            self._cost_of_first = ()
        self.done, self.total = done, total

    def weigh(self, costs: Iterable[int]) -> None:
        """Give the cost of each of this stage's items, in any unit. Without it, all are taken to cost the same."""
        self._cost_of_first = list(accumulate(costs, initial=0))

    @property
    def share(self) -> float:
        """The share of the work that is done, from 0 to 1."""
        return min(1.0, self.done / self.total) if self.total else 0.0

    @property
    def seconds_left(self) -> float | None:
        """The time left at this stage's pace so far, or None until the stage has made some progress."""
        before, done, total = self._done_before_stage, self.done, self.total
        if len(costs := self._cost_of_first) > max(before, done, total):
            before, done, total = costs[before], costs[done], costs[total]
        if done <= before:
            return None
        return (self._reported_at - self._stage_started_at) * (total - done) / (done - before)


class _Work(Generic[Result]):
    """What a `Job` shares with its thread. The thread must not refer to the `Job`, or that would never be collected."""

    def __init__(self, state: JobState, owner: str) -> None:
        self.owner = owner
        self.state, self.progress, self.ended = state, Progress(), threading.Event()
        self.result: Result | None = None
        self.error: SentembError | None = None


class Job(Generic[Result]):
    """A handle on submitted work. `cancel()` stops the work, and so does dropping the handle, as when a tab closes."""

    def __init__(self, queue: "JobQueue", work: _Work[Result]) -> None:
        self._queue, self._work, self.progress = queue, work, work.progress
        self.cancel = weakref.finalize(self, queue._cancel, work)

    @property
    def state(self) -> JobState:
        return self._work.state

    @property
    def is_over(self) -> bool:
        return self._work.ended.is_set()

    @property
    def result(self) -> Result | None:
        return self._work.result

    @property
    def error(self) -> SentembError | None:
        return self._work.error

    @property
    def position(self) -> int:
        """The job's place in the queue, counted from 1, or 0 if it is not waiting."""
        return self._queue._position(self._work)

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until the job is over, or for at most `seconds`. Return whether it is over."""
        if seconds != 0 and not self.is_over:
            PAGE_RUNS.leave(threading.current_thread())  # other pages can run meanwhile
        return self._work.ended.wait(seconds)


class JobQueue:
    """Runs at most `width` large jobs at a time, or any number if `width` is 0.

    If more than `most_waiting` jobs are waiting, those at the back of the queue are cancelled. Owners take turns: one's
    second waiting job stands behind everybody else's first.
    """

    def __init__(self, width: int, most_waiting: int = sys.maxsize) -> None:
        self._width, self._most_waiting, self._running = width, most_waiting, 0
        self._waiting: list[_Work[Any]] = []
        self._waiting_runs: dict[_Work[Any], Callable[[Progress], Any]] = {}  # a job gets no thread until its turn
        # The lock is re-entrant, because the garbage collector may cancel a job while this thread already has the lock.
        self._lock = threading.RLock()

    def submit(
        self, run: Callable[[Progress], Result], large: bool = True, at_front: bool = False, owner: str = ""
    ) -> Job[Result]:
        """Start `run` in a thread. A large job joins the back of the queue, or its front; a small job never waits.

        `run` must not refer to the object that stores the job, or an abandoned job would never be cancelled.
        """
        is_queued = large and self._width > 0
        work: _Work[Result] = _Work("waiting" if is_queued else "running", owner)
        if is_queued:
            with self._lock:
                self._waiting_runs[work] = run
                self._waiting.insert(0 if at_front else self._fair_place(owner), work)
                for surplus in self._waiting[self._most_waiting :]:
                    self._cancel(surplus)
            self._start_next()
        else:
            threading.Thread(target=self._serve, args=(work, run, False), name="job", daemon=True).start()
        return Job(self, work)

    @contextmanager
    def turn(self, owner: str = "", on_waiting: Callable[[int], object] | None = None) -> Iterator[None]:
        """Wait for a slot as a large job does, and hold it while the calling thread does the block's work.

        `on_waiting` is told the place in the queue now and then, and may raise to give it up. In a job's thread, the
        job's own owner and progress are used. A thread that has a slot already does not wait.
        """
        if getattr(_this_thread, "has_slot", False):
            yield
            return
        work, has_begun, has_ended = getattr(_this_thread, "work", None), threading.Event(), threading.Event()

        def hold_slot(_: Progress) -> None:
            has_begun.set()
            has_ended.wait()

        job = self.submit(hold_slot, owner=work.owner if work else owner)
        try:
            PAGE_RUNS.leave(threading.current_thread())
            while not has_begun.wait(_LOOK_SECONDS):
                if work:
                    work.progress.report(0, 0, Message("job.waiting", position=job.position or 1))
                elif on_waiting:
                    on_waiting(job.position or 1)
            if work and work.progress.stage and work.progress.stage.key == "job.waiting":
                work.progress.stage = None
            _this_thread.has_slot = True
            yield
        finally:
            _this_thread.has_slot = False
            has_ended.set()
            job.cancel()

    def _fair_place(self, owner: str) -> int:
        """The place before the first job that has more of its own owner's ahead of it than the new one would."""
        ahead, seen = sum(work.owner == owner for work in self._waiting), Counter[str]()
        for place, work in enumerate(self._waiting):
            if seen[work.owner] > ahead and seen[owner] == ahead:
                return place
            seen[work.owner] += 1
        return len(self._waiting)

    def _start_next(self) -> None:
        """Start the job at the front of the queue, if there is one and a slot is free."""
        with self._lock:
            if not self._waiting or self._running >= self._width:
                return
            work = self._waiting.pop(0)
            run, work.state = self._waiting_runs.pop(work), "running"
            self._running += 1
        threading.Thread(target=self._serve, args=(work, run, True), name="job", daemon=True).start()

    def _serve(self, work: _Work[Result], run: Callable[[Progress], Result], has_slot: bool) -> None:
        _this_thread.work, _this_thread.has_slot = work, has_slot
        try:
            work.progress.report(0, 0)
            work.result, work.state = run(work.progress), "done"
        except Cancelled:
            work.state = "cancelled"
        except SentembError as error:
            work.error, work.state = SentembError(error.message), "failed"  # the traceback would keep arrays alive
        except Exception as error:  # otherwise nobody would hear of it, and the page would wait for ever
            logging.getLogger(__name__).exception("A background job failed")
            work.error, work.state = user_error("job", reason=first_line(error)), "failed"
        finally:
            if has_slot:
                with self._lock:
                    self._running -= 1
            work.ended.set()
            self._start_next()

    def _position(self, work: _Work[Result]) -> int:
        with self._lock:
            return self._waiting.index(work) + 1 if work in self._waiting else 0

    def _cancel(self, work: _Work[Result]) -> None:
        with self._lock:
            work.progress.cancelled.set()
            if work in self._waiting:
                self._waiting.remove(work)
                del self._waiting_runs[work]
                work.state = "cancelled"
                work.ended.set()
