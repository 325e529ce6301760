"""A visitor's background jobs. They are remembered by key, so that no rerun or change of page repeats one.

Jobs on the loaded collection are in `current()`, which is emptied when other sentences are loaded. All other jobs,
such as training, are in `lasting()`. `pages.ui.progress` draws them.

A slow job on the collection gives `saved_as`, which lists all that decides its result: the identities of its methods, a
digest of its data, and its settings. The result is then kept in the disk cache, and is read from there the next time.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pages.state import data_in_use, services
from pages.state.visitor import visitor, workspace
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache
from sentemb_core.runtime.jobs import Job, Progress
from sentemb_core.runtime.memory import PRIVATE_VECTOR_BYTES, SHARED_VECTOR_BYTES, Cache
from sentemb_core.runtime.precision import Precision

if TYPE_CHECKING:  # it imports torch, which the server starts without
    from sentemb_core.corpus.sample import Sample

Result = TypeVar("Result")
JobKey = tuple[str, str]  # the kind of work, and the id of its method, or "" if it has none
SavedAs = Sequence[object]  # values that JSON can hold

_CONSENT = "consent"  # the disk cache's group for the long jobs that were agreed to and have not ended
_PATIENCE = 1.0  # seconds that a page waits for a small job, so that a quick result needs no progress bar


class StartedJob(NamedTuple):
    """A job, with the inputs that tell whether its result is still the one wanted."""

    inputs: Hashable
    job: Job[Any]


@dataclass
class JobEstimate:
    """What a job is expected to cost, and whether the visitor has agreed to wait for it."""

    inputs: Hashable
    seconds: float
    nbytes: int
    missing: int | None = None  # how many sentences are left to do, if the disk has the others
    is_agreed: bool = False
    name: str | None = None  # under which the agreement is kept on disk

    def agree(self) -> None:
        self.is_agreed = True


class JobTable:
    """At most one job for each key."""

    def __init__(self) -> None:
        self.jobs: dict[JobKey, StartedJob] = {}

    def find(self, key: JobKey, inputs: Hashable = None) -> Job[Any] | None:
        """The key's job, if it was started with these inputs."""
        found = self.jobs.get(key)
        return found.job if found and found.inputs == inputs else None

    def start(self, key: JobKey, inputs: Hashable, run: Callable[[Progress], Result], large: bool) -> Job[Result]:
        """Start a job in place of the key's earlier one. On a shared server, a `large` job waits in the queue."""
        self.drop(key)
        job = services.jobs().submit(run, large, owner=visitor().owner)
        self.jobs[key] = StartedJob(inputs, job)
        return job

    def drop(self, key: JobKey) -> None:
        """Cancel the key's job if it is still running, and forget it with its result."""
        if key in self.jobs:
            self.jobs.pop(key).job.cancel()

    def drop_where(self, condition: Callable[[JobKey], bool]) -> None:
        for key in filter(condition, list(self.jobs)):
            self.drop(key)

    def close(self) -> None:
        self.drop_where(lambda _: True)


class CollectionJobs(JobTable):
    """The jobs on the loaded sentences, and the other state that is valid only for those sentences."""

    def __init__(self) -> None:
        super().__init__()
        self.sentences: tuple[str, ...] = ()
        self.precision: Precision = "fast"  # in which the sentences are encoded
        self.saved_names: dict[JobKey, str] = {}  # under which the jobs' results are on disk
        self.consents: dict[JobKey, str] = {}  # the names on disk of the agreements to unfinished jobs
        self._digest: tuple[tuple[str, ...], str] = (), ""
        self.estimates: dict[JobKey, JobEstimate] = {}
        self.samples: dict[int, Sample] = {}  # by size
        limit = SHARED_VECTOR_BYTES if services.access().shared else PRIVATE_VECTOR_BYTES
        self.vector_sizes: Cache[int] = Cache(limit, size=int)  # the bytes that each encoding job's result takes

    @property
    def sentences_digest(self) -> str:
        """Stands for the sentences in `saved_as`."""
        if self._digest[0] is not self.sentences:
            self._digest = self.sentences, digest(self.sentences)
        return self._digest[1]

    def drop(self, key: JobKey) -> None:
        super().drop(key)
        self.saved_names.pop(key, None)
        self.consents.pop(key, None)
        self.vector_sizes.discard(key)


def disk() -> OwnerCache:
    """The visitor's part of the disk cache."""
    return services.disk_cache().of(visitor().owner)


def vector_bytes_elsewhere(room: int) -> int:
    """What a shared server's visitor holds in their other tabs and workspaces, which counts against the same limit.

    If that is more than `room`, the workspaces that no tab has open give their vectors up. The disk still has them.
    """
    owned = services.visitors().of_owner(visitor().owner) if services.access().shared else []
    others = [(other.state_of(CollectionJobs), is_open) for other, is_open in owned if other is not visitor()]
    for jobs, is_open in others:
        if not is_open and sum(each.vector_sizes.used for each, _ in others) > room:
            jobs.close()
    return sum(jobs.vector_sizes.used for jobs, _ in others)


def lasting() -> JobTable:
    """The visitor's jobs that do not depend on the loaded collection."""
    return visitor().state_of(JobTable)


def current() -> CollectionJobs:
    """The visitor's jobs on the loaded sentences. They outlast a change of label column, and so do the vectors."""
    tasks, collection = visitor().state_of(CollectionJobs), data_in_use.collection()
    if collection and tasks.sentences is not collection.sentences:
        if tasks.sentences and tasks.sentences != collection.sentences:
            tasks.drop_where(lambda _: True)
            tasks.estimates.clear()
            tasks.samples.clear()
        tasks.sentences = collection.sentences
    if tasks.precision != workspace().data.precision:
        tasks.drop_where(lambda key: key[1] not in BY_ID or BY_ID[key[1]].needs_download)  # others have no model
        tasks.estimates.clear()
        tasks.precision = workspace().data.precision
    return tasks


def find(key: JobKey, inputs: Hashable = None, saved_as: SavedAs | None = None) -> Job[Any] | None:
    """The job on the loaded sentences that has this key and these inputs. A result on disk becomes a finished job."""
    from sentemb_core.workspace.saved_results import read_result  # it imports torch

    tasks = current()
    if job := tasks.find(key, inputs):
        if job.is_over and (consent := tasks.consents.pop(key, None)):  # so that a cancelled job stays cancelled
            disk().discard(_CONSENT, consent)
        return job
    if (name := _name(key, saved_as)) is None or (result := read_result(disk(), name)) is None:
        return None
    job = tasks.start(key, inputs, lambda _: result, large=False)
    tasks.saved_names[key] = name
    job.wait()
    return job


def start(
    key: JobKey,
    inputs: Hashable,
    run: Callable[[Progress], Result],
    large: bool = False,
    patient: bool = True,
    saved_as: SavedAs | None = None,
) -> Job[Result]:
    """Find the job on the loaded sentences, or else start it. If `patient`, wait a moment for a new small job."""
    if job := find(key, inputs, saved_as):
        return job
    tasks, name = current(), _name(key, saved_as)
    cost = found if (found := tasks.estimates.get(key)) and found.inputs == inputs else None
    run = partial(_run_and_save, run, disk(), name) if name else run
    job = _join_or_start(key, inputs, run, large, name or (cost.name if cost else None))
    if name:
        tasks.saved_names[key] = name
    if cost and cost.name and (large or cost.is_agreed):  # after a restart, it may be estimated to take longer
        tasks.consents[key] = cost.name
        disk().write(_CONSENT, {cost.name: b"yes"})
    if patient and not large:
        await_briefly([job])
    return job


def estimate(
    key: JobKey, inputs: Hashable, measure: Callable[[], tuple[Any, ...]], saved_as: SavedAs | None = None
) -> JobEstimate:
    """The cost of a job on the loaded sentences. `measure` gives its seconds and bytes, once for these inputs.

    With `saved_as`, a job that was agreed to and then interrupted, as by a restart, is still agreed to.
    """
    estimates = current().estimates
    if key not in estimates or estimates[key].inputs != inputs:
        estimates[key] = cost = JobEstimate(inputs, *measure())
        cost.name = _name(key, saved_as)
        cost.is_agreed = bool(cost.name and disk().get(_CONSENT, cost.name))
    return estimates[key]


def forget(kind: str) -> None:
    """Drop the jobs of this kind with their results on disk, so that the work is done afresh."""
    from sentemb_core.workspace.saved_results import discard_result

    for key, name in current().saved_names.items():
        if key[0] == kind:
            discard_result(disk(), name)
    current().drop_where(lambda key: key[0] == kind)


def forget_failures(method_id: str, with_results: bool = False) -> None:
    """Drop a served model's failed jobs, so that they start again. `with_results` drops its finished ones too."""
    for table in (lasting(), visitor().state_of(CollectionJobs)):
        for key, (_, job) in list(table.jobs.items()):
            question = visitor().connections.question_in(job.error)
            if (question and question.connection.endpoint.id == method_id) or (with_results and key[1] == method_id):
                table.drop(key)


def await_briefly(jobs: Sequence[Job[Any]]) -> None:
    """Wait until the jobs are over, or for about a second in all."""
    deadline = time.monotonic() + _PATIENCE
    for job in jobs:
        job.wait(max(0, deadline - time.monotonic()))


def _join_or_start(
    key: JobKey, inputs: Hashable, run: Callable[[Progress], Result], large: bool, name: str | None
) -> Job[Result]:
    """Follow the same job in another of the owner's tabs if there is one, as after a reload. Otherwise start it."""
    tasks, named, same = current(), services.named_jobs(), (visitor().owner, key, name)
    tasks.drop(key)
    if (job := named.get(same)) and not (job.is_over or job.progress.cancelled.is_set()):
        tasks.jobs[key] = StartedJob(inputs, job)
        return job
    job = tasks.start(key, inputs, run, large)
    if name:
        named[same] = job
    return job


def _name(key: JobKey, saved_as: SavedAs | None) -> str | None:
    from sentemb_core.workspace.saved_results import result_name

    return result_name(key[0], saved_as)


def _run_and_save(run: Callable[[Progress], Result], cache: OwnerCache, name: str, progress: Progress) -> Result:
    from sentemb_core.workspace.saved_results import save_result

    result = run(progress)
    save_result(cache, name, result)
    return result
