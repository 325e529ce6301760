"""The server's side of a run that can be watched, stopped and continued. Each start uses a new worker process.

The loop is mostly Python and seeds torch's global generator. In a thread it would hold the interpreter against every
visitor's page, and their pages would change its random numbers.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import ClassVar

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.workers import Packet, WorkerEnded, WorkerProcess
from sentemb_core.training.history import History

ONE_THREAD = {"OMP_NUM_THREADS": "1"}

_GRACE_SECONDS = 30  # how long the worker may take to obey a stop
_CLOSING_MARGIN = 10  # a busy computer may take this many times `closing_seconds`


class WorkerRun(ABC):
    """A run and its results so far. Pages read while a job's thread writes, so attributes are only replaced whole."""

    worker: ClassVar[str]  # the module that trains
    environment: Mapping[str, str] = ONE_THREAD
    closing_seconds = 0.0  # how long the worker is expected to go on scoring after a stop

    def __init__(self) -> None:
        self.history = History()
        self.notices: tuple[Message, ...] = ()
        self.process_id: int | None = None
        self.stopping = threading.Event()
        self.checkpoint = b""  # of the latest check

    @property
    @abstractmethod
    def is_over(self) -> bool:
        """Whether there is nothing left to continue."""

    @property
    @abstractmethod
    def position(self) -> tuple[int, int]:
        """How much of the present stage is done, and how much there is in all."""

    @abstractmethod
    def request(self) -> Packet:
        """Return the packet that asks a worker to train from the latest check."""

    def record(self, packet: Packet) -> None:
        """Store what the worker has sent, or raise the failure that it reports. A subclass adds its own packets."""
        if packet.kind == "failure":
            cause, reason = packet.values["cause"], packet.values["reason"]
            raise user_error(f"training_{cause}", step=self.history.step, reason=reason)
        if packet.kind == "moved":
            self.notices += (Message("train.moved_to_cpu", step=self.history.step),)

    def train(
        self, progress: Progress, time_limit: float | None = None, on_check: Callable[[], None] = lambda: None
    ) -> None:
        """Train until the end, a stop, or `time_limit` seconds. Whatever goes wrong, the latest check is kept."""
        self.notices, started = (), time.monotonic()
        closing = _CLOSING_MARGIN * self.closing_seconds
        grace = _GRACE_SECONDS + min(closing, time_limit or closing)
        progress.report(*self.position, Message("train.starting"))
        with suppress(WorkerEnded), WorkerProcess(self.worker, niceness=5, environment=self.environment) as worker:
            worker.send(self.request())
            self.process_id, is_ready, stop_sent_at = worker.pid, False, None
            while stop_sent_at is None or time.monotonic() - stop_sent_at < grace:
                progress.report(*self.position)
                is_late = time_limit and time.monotonic() - started + self.closing_seconds > time_limit
                if is_late and not self.stopping.is_set():
                    self.notices += (Message("train.turn_over", seconds=time_limit),)
                    self.stopping.set()
                if self.stopping.is_set() and stop_sent_at is None:
                    if not is_ready:  # the worker is still starting, so there is nothing to lose
                        return
                    stop_sent_at = time.monotonic()
                    worker.send(Packet("stop"))
                if packet := worker.poll(0.1):
                    self.record(packet)
                    if packet.kind == "end":
                        return
                    if packet.kind == "check":
                        on_check()
                    is_ready |= packet.kind == "ready"
                    if stage := packet.values.get("stage"):
                        progress.report(*self.position, Message(stage))
        raise user_error("training_ended", step=self.history.step)  # the worker died, or did not obey a stop
