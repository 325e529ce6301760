"""Writes parts with Ray Data, which schedules the work and repeats whatever a lost worker had not finished."""

import logging
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any, Protocol
from unittest.mock import patch

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.files.vector_parts import RowsOfPart

LOCAL = "local"
_READER_CPUS = 0.01  # a reader shares a core with an actor, or else a cluster full of actors could never read
# Ray reads these as it is imported. The second one keeps a cluster that it starts on loopback, on Linux too.
_WITHOUT_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class PartWriter(Protocol):
    @property
    def device(self) -> str: ...

    def missing_parts(self, source: str) -> Iterator[RowsOfPart]: ...

    def write(self, part: RowsOfPart) -> list[str]: ...


class _Actor:
    """Loads the method once, and then writes one part after another. Only our own workers see these pickles."""

    def __init__(self, job: PartWriter) -> None:
        self._job = job

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"outcome": pickle.dumps(self._job.write(pickle.loads(row["part"])))}
        except SentembError as error:  # Ray would bury the message in its tracebacks
            return {"outcome": pickle.dumps(str(error))}


def require_ray() -> None:
    if find_spec("ray") is None:
        raise user_error("parts.no_ray")


@contextmanager
def keeping_ray_local() -> Iterator[None]:
    """Import and start Ray within this block, and it listens only on loopback and sends nothing.

    Its API server is not started at all. Even without the dashboard and with statistics off, that process asks the
    clouds' metadata addresses where it runs.
    """
    os.environ.update(_WITHOUT_STATISTICS | _ON_LOOPBACK)
    with patch("ray._private.node.Node.start_api_server"):
        yield


def write_parts(job: PartWriter, sources: list[str], address: str) -> Iterator[list[str]]:
    """Yield each part's warnings as it is written. There is one actor for each GPU, or without any for each CPU."""
    with _connected(address) as ray:
        resources, context = ray.cluster_resources(), ray.data.DataContext.get_current()
        context.enable_progress_bars, context.print_on_execution_start = False, False
        context.target_max_block_size = context.target_min_block_size = 1  # so that each part travels by itself
        has_gpus = job.device != "cpu" and resources.get("GPU", 0) >= 1
        count = max(1, int(resources.get("GPU" if has_gpus else "CPU", 1)))
        share = {"num_gpus": 1, "num_cpus": 0} if has_gpus else {"num_cpus": 1 - 4 * _READER_CPUS}

        def read(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
            return ({"part": pickle.dumps(part)} for part in job.missing_parts(row["source"]))

        files = ray.data.from_items([{"source": source} for source in sources], override_num_blocks=len(sources))
        parts = files.flat_map(read, num_cpus=_READER_CPUS, compute=ray.data.TaskPoolStrategy(size=min(count, 4)))
        actors = ray.data.ActorPoolStrategy(size=count)
        for row in parts.map(_Actor, fn_constructor_args=[job], compute=actors, **share).iter_rows():
            if isinstance(outcome := pickle.loads(row["outcome"]), str):
                raise user_error("parts.worker", reason=outcome)
            yield outcome


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ.update(_WITHOUT_STATISTICS)
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # its notes on its own workings look like faults
    with keeping_ray_local() if address == LOCAL else nullcontext():
        import ray
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.ERROR)
        try:
            options = {"include_dashboard": False} if address == LOCAL else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError) as error:
            raise user_error("parts.no_cluster", address=address, reason=first_line(error)) from error
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise user_error("parts.worker", reason=first_line(getattr(error, "cause", None) or error)) from error
    finally:
        ray.shutdown()
