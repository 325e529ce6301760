"""The runs that one server is training. Each goes on, and saves its progress and its result, with no page open."""

import threading
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast, get_args

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.jobs import Cancelled, Job, JobQueue, Progress
from sentemb_core.training.live.live_run import LiveRun
from sentemb_core.workspace.parts.runs import LONGEST_REASON, SHARED_TIME_LIMIT, RunStatus
from sentemb_core.workspace.parts.train import MOST_RUNS, TrainingRun
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.training import setup
from sentemb_core.workspace.training.claims import RunClaim
from sentemb_core.workspace.training.live_tuning import LiveTuning
from sentemb_core.workspace.training.records import restored, with_progress
from sentemb_core.workspace.training.results import add_methods
from sentemb_core.workspace.training.tuning_results import add_tuned_method
from sentemb_core.workspace.visitor import Visitor

Live = LiveRun | LiveTuning

_SECONDS_BETWEEN_SAVES = 1.0
_SAVED_BYTES_PER_SECOND = 1e6  # a large checkpoint is saved less often, as the store keeps replaced files for a while


@dataclass(frozen=True)
class ActiveRun:
    """A run that is training or waiting in the queue. Every tab of its owner can watch it and stop it."""

    live: Live
    job: Job[None]
    claim: RunClaim


class Trainings:
    """Starts, resumes and stops runs. `folder` is for their claims, which all servers with the same store share."""

    def __init__(self, queue: JobQueue, folder: Path, access: Access | None = None) -> None:
        self._queue, self._folder, self._access = queue, folder, access or Access()
        self._active: dict[tuple[str, str], ActiveRun] = {}  # by owner and run id
        self._lock = threading.RLock()

    def active(self, visitor: Visitor, run_id: str) -> ActiveRun | None:
        return self._active.get((visitor.owner, run_id))

    def start_new(self, visitor: Visitor) -> None:
        """Start the run that the set-up describes. If there are too many, the oldest is removed, with Undo."""
        train, run, run_id = visitor.workspace.train, setup.planned_run(visitor.workspace), setup.new_run_id()
        with self._lock:
            if train.running:  # a double click
                return
            self._check_turn(visitor)
            for oldest in setup.surplus_runs(train, MOST_RUNS - 1):
                number = train.runs[oldest].number
                with visitor.undoable(Message("train.oldest_removed", number=number, most=MOST_RUNS)):
                    del train.runs[oldest]
            train.runs, train.runs_started = train.runs | {run_id: run}, run.number % 999_999
            train.data[run.choice.shape] = run.data  # a default sample would otherwise change with the language
            self.start(visitor, run_id)

    def start_tuning(self, visitor: Visitor, run: TuningRun) -> None:
        """Start a fine-tuning, or the measuring of its pace. It replaces the earlier one, with Undo."""
        train, run_id = visitor.workspace.train, setup.new_run_id()
        with self._lock:
            if train.running:  # a double click
                return
            self._check_turn(visitor)
            numbers = [earlier.number for earlier in train.tuning.runs.values() if earlier.history.step]
            with visitor.undoable(Message("train.runs.removed", number=numbers[-1])) if numbers else nullcontext():
                train.tuning.runs = {}
            train.put(run_id, run)
            if run.pace:
                train.runs_started = run.number % 999_999
            self.start(visitor, run_id)

    def start(self, visitor: Visitor, run_id: str) -> None:
        """Join the queue, to begin a run or to continue it. Raises `SentembError` with the reason if it cannot."""
        if visitor.workspace.train.find(run_id) and not visitor.workspace.train.running:
            self._begin(visitor, run_id, must_be_marked=False)

    def take_up(self, visitor: Visitor, run_id: str) -> bool:
        """Deal with a run that the workspace calls running. Returns True if it had to be resumed, as after a restart.

        One that no server is training, and that cannot be resumed, becomes "interrupted".
        """
        if self.active(visitor, run_id):
            return False
        try:
            if self._begin(visitor, run_id, must_be_marked=True):
                return bool(self.active(visitor, run_id))  # if not, another server has it
        except SentembError as error:
            visitor.losses.append(Message("train.not_resumed", reason=error.message))
        visitor.sync()  # it may have ended in another tab just now
        if (run := visitor.workspace.train.find(run_id)) and run.status == "running":
            visitor.workspace.train.put(run_id, replace(run, status="interrupted"))
        return False

    def stop(self, visitor: Visitor, run_id: str) -> None:
        """Stop training and keep what was learnt, or give up the place in the queue."""
        if active := self.active(visitor, run_id):
            active.live.stopping.set()
            if active.job.position:
                active.job.cancel()
                active.job.wait()
                self._finish(visitor, run_id, active.live, "stopped")

    def cancel_all(self, owner: str) -> None:
        """End an owner's runs without saving anything, as when their work has been deleted."""
        with self._lock:
            for active in [self._active.pop(key) for key in list(self._active) if key[0] == owner]:
                active.job.cancel()
                active.claim.give_up()

    def _check_turn(self, visitor: Visitor) -> None:
        """A run outlasts its tab, so without this rule one visitor could fill a shared server's queue."""
        if self._access.shared and any(owner == visitor.owner for owner, _ in self._active):
            raise user_error("one_run_at_a_time")

    def _begin(self, visitor: Visitor, run_id: str, must_be_marked: bool) -> bool:
        """Returns whether the run is now going, on this server or on another."""
        claim = RunClaim(self._folder, visitor.owner, run_id)
        with self._lock:
            if self.active(visitor, run_id) or not claim.take():
                return True
            try:
                if not must_be_marked or claim.is_marked:
                    self._submit(visitor, run_id, claim)
            finally:
                if not (is_going := bool(self.active(visitor, run_id))):
                    claim.give_up()
        visitor.save()
        return is_going

    def _submit(self, visitor: Visitor, run_id: str, claim: RunClaim) -> None:
        self._check_turn(visitor)
        run = visitor.workspace.train.find(run_id)
        assert run
        live = LiveTuning(run, self._access) if isinstance(run, TuningRun) else restored(run, setup.data_of_run(run))
        claim.mark()
        visitor.workspace.train.put(run_id, replace(run, status="running", reason=""))
        job = self._queue.submit(partial(self._train, visitor, run_id, live), owner=visitor.owner)
        self._active[visitor.owner, run_id] = ActiveRun(live, job, claim)

    def _train(self, visitor: Visitor, run_id: str, live: Live, progress: Progress) -> None:
        saved_at = time.monotonic()

        def save_progress() -> None:
            nonlocal saved_at
            pause = max(_SECONDS_BETWEEN_SAVES, len(live.checkpoint) / _SAVED_BYTES_PER_SECOND)
            if (run := visitor.workspace.train.find(run_id)) is None:  # Undo or another tab has removed it
                live.stopping.set()
            elif time.monotonic() - saved_at > pause:
                visitor.workspace.train.put(run_id, _updated(run, live))
                visitor.save()
                saved_at = time.monotonic()

        status, reason = "crashed", ""
        try:
            live.train(progress, SHARED_TIME_LIMIT if self._access.shared else None, save_progress)
            is_late = any(notice.key == "train.turn_over" for notice in live.notices) and not live.is_over
            status = "out-of-time" if is_late else "stopped"
        except Cancelled:
            status = "stopped"
        except SentembError as error:
            cause = getattr(error.message, "key", "").removeprefix("error.training_")
            status = cause if cause in get_args(RunStatus) else "crashed"
            reason = str(getattr(error.message, "values", {}).get("reason", ""))
        except Exception as error:
            reason = first_line(error)
            raise
        finally:
            self._finish(visitor, run_id, live, cast(RunStatus, status), reason[:LONGEST_REASON])

    def _finish(self, visitor: Visitor, run_id: str, live: Live, status: RunStatus, reason: str = "") -> None:
        """The result is saved before the claim is given up, so a kill in between leaves a run that can be resumed."""
        with self._lock:
            active = self.active(visitor, run_id)
        if active is None or active.live is not live:
            return
        try:
            if before := visitor.workspace.train.find(run_id):
                visitor.workspace.train.put(run_id, run := _updated(before, live))
                if run.result != before.result:
                    visitor.sync_methods()  # its tab may have been idle, or closed, since the run began
                    if isinstance(live, LiveTuning):
                        add_tuned_method(visitor, run_id)
                    else:
                        add_methods(visitor, run_id, live)
        finally:
            if ended := visitor.workspace.train.find(run_id):
                visitor.workspace.train.put(run_id, replace(ended, status=status, reason=reason))
            visitor.save()
            with self._lock:
                active.claim.give_up()
                self._active.pop((visitor.owner, run_id), None)


def _updated(run: TrainingRun | TuningRun, live: Live) -> TrainingRun | TuningRun:
    if isinstance(live, LiveTuning):
        return live.applied_to(cast(TuningRun, run))
    return with_progress(cast(TrainingRun, run), live)
