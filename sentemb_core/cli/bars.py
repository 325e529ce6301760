"""A job's progress as a bar on a terminal."""

import sys
from contextlib import AbstractContextManager

from tqdm import tqdm

from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress


class ProgressBar(Progress, AbstractContextManager["ProgressBar"]):
    """Draws one line, which restarts at each stage and is erased unless `leave`. A pipe or a file gets nothing."""

    def __init__(self, subject: str = "", unit: str = "", leave: bool = False) -> None:
        super().__init__()
        self._prefix = f"{subject}: " if subject else ""
        self._bar = tqdm(desc=subject, unit=unit, leave=leave, disable=None)

    def report(self, done: int, total: int, stage: Message | None = None) -> None:
        if stage:
            self._bar.set_description(f"{self._prefix}{stage}", refresh=False)
            self._bar.reset(total)
        self._bar.update(done - self._bar.n)
        super().report(done, total, stage)

    def write(self, message: Message) -> None:
        """Print a line above the bar."""
        self._bar.write(str(message), sys.stderr)

    def __exit__(self, *_: object) -> None:
        self._bar.close()
