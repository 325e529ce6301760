import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from sentemb_core.analysis.maps import umap_service
from sentemb_core.analysis.maps.pipeline import await_umap
from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.errors import SentembError
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.examples import examples

PATIENCE = 300  # seconds, for a loaded machine

# Speaks the worker's protocol, without UMAP's slow start.
STAND_IN = """
import os, time
from sentemb_core.runtime.workers import Packet

def main(server):
    server.send(Packet("ready"))
    for served in range(1000):
        request = server.receive().values
        if "busy" in request:
            open(request["busy"], "w").close()
            while not os.path.exists(request["until"]):
                time.sleep(0.01)
        if request.get("crash"):
            os._exit(1)
        server.send(Packet("map", request.get("answer", {"coordinates": [[os.getpid(), served]]})))
"""


@pytest.fixture
def service(monkeypatch, tmp_path):
    (tmp_path / "stand_in_umap_worker.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(umap_service, "_WORKER", "stand_in_umap_worker")
    monkeypatch.setattr(umap_service, "_MOST_WAITING", 4)
    with closing(UmapService()) as started:
        yield started


def result(job):
    assert job.wait(PATIENCE)
    if job.error:
        raise job.error
    return job.result


def keep_busy(service, folder):
    """Start a job that lasts until the file `go` is in the folder."""
    job = service.job_for({"busy": str(folder / "busy"), "until": str(folder / "go")})
    deadline = time.monotonic() + PATIENCE
    while not (folder / "busy").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return job


def test_umap_is_seeded_and_keeps_topics_together_without_shrinking_them_to_dots(column):
    request = column("sif", examples()["topics.en"].sentences).umap_request
    with closing(UmapService()) as service:
        # An unread field makes a new job of the same work.
        jobs = [service.job_for(request | change) for change in ({}, {"again": True}, {"seed": 1})]
        first, again, reseeded = (result(job) for job in jobs)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, reseeded)
    distances = squareform(pdist(first)) + np.diag([np.inf] * 16)
    assert (distances.argmin(1) // 4 == np.arange(16) // 4).sum() >= 13
    assert np.median(distances.min(1)) > 0.05 * np.ptp(first, axis=0).max()


def test_the_same_request_is_worked_out_once(service):
    assert service.job_for({"map": 1}) is service.job_for({"map": 1}) is not service.job_for({"map": 2})


def test_a_worker_killed_at_work_is_replaced_and_the_job_is_finished(service, tmp_path):
    killed = result(service.job_for({}))[0, 0]
    job = keep_busy(service, tmp_path)
    assert not job.is_over
    service._worker._process.kill()
    (tmp_path / "go").touch()
    assert result(job)[0, 0] != killed


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ({"crash": True}, "the worker process ended"),
        ({"answer": {"error": "ValueError: no"}}, "ValueError: no"),
        ({"answer": {"coordinates": [[float("nan"), 0]]}}, "NaN"),
    ],
)
def test_a_failed_map_says_why_and_does_not_cost_the_next(service, bad, reason):
    with pytest.raises(SentembError, match=reason):
        result(service.job_for(bad))
    assert result(service.job_for({"answer": {"coordinates": [[1, 2]]}})).tolist() == [[1, 2]]


def test_closing_ends_the_worker(service):
    result(service.job_for({}))
    service.close()
    assert service._worker._process.wait(PATIENCE) != 0


def test_small_maps_go_first_and_newest_first_and_the_last_in_a_full_queue_is_dropped(service, tmp_path):
    keep_busy(service, tmp_path)
    small, large = np.zeros((5, 2)), np.zeros((2000, 2))
    requests = [{"start": start + number} for number, start in enumerate([large, small, large, large, small])]
    *jobs, dropped, newest = (service.job_for(request) for request in requests)
    assert dropped.wait(PATIENCE)
    assert (dropped.state, [job.position for job in (*jobs, newest)]) == ("cancelled", [3, 2, 4, 1])
    (tmp_path / "go").touch()
    assert [result(job)[0, 1] for job in (*jobs, newest)] == [3, 2, 4, 1]
    assert result(service.job_for(requests[3]))[0, 1] == 5


def test_waiting_for_a_map_gives_it_or_raises_its_error(service):
    pca, request = MapLayout([[0]], np.zeros((1, 2)), "pca"), {"neighbours": np.zeros((1, 1))}
    found = await_umap(pca, request | {"answer": {"coordinates": [[1, 2]]}}, service, Progress())
    assert (found.kind, found.coordinates.tolist()) == ("umap", [[1, 2]])
    with pytest.raises(SentembError, match="ValueError: no"):
        await_umap(pca, request | {"answer": {"error": "ValueError: no"}}, service, Progress())


@pytest.mark.parametrize(
    ("modules", "slow"), [("umap_service, umap_worker, tsne_worker", "torch"), ("pipeline", "sklearn")]
)
def test_slow_libraries_are_not_imported_where_they_are_not_needed(modules, slow):
    script = f"import sys; from sentemb_core.analysis.maps import {modules}; assert {slow!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


COMPILING = """
import numpy as np
from numba.core import event
from sentemb_core.analysis.maps import umap_import, umap_requests, umap_worker
from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.layers.neighbours import Neighbours

def compiled_by(work):
    with event.install_recorder("numba:compile") as record:
        work()
    functions = [happened.data["dispatcher"].py_func for _, happened in record.buffer]
    return {f"{f.__module__}.{f.__name__}" for f in functions if f.__module__.startswith(("umap", "pynndescent"))}

def map_ring(size):
    ring = np.arange(size)
    neighbours = Neighbours((ring[:, None] + [1, -1, 2]) % size, np.tile([0.9, 0.8, 0.5], (size, 1)))
    start = MapLayout([[point] for point in ring], np.column_stack([np.cos(ring), np.sin(ring)]), "pca")
    umap_worker._project(umap_requests.from_neighbours(neighbours, start))

inlined = {"umap.layouts.clip"}
assert compiled_by(umap_worker.warm_up) | inlined == set(umap_import.COMPILED)
assert compiled_by(lambda: (map_ring(20), map_ring(1200))) == set()
"""


def test_a_folder_for_compiled_loops_spares_the_next_start_from_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTEMB_COMPILED", str(tmp_path))
    script = COMPILING.partition("inlined =")[0] + "print(len(compiled_by(umap_worker.warm_up)))"
    assert [int(subprocess.check_output([sys.executable, "-c", script])) > 0 for _ in range(2)] == [True, False]


def test_the_worker_compiles_its_few_loops_once_and_nothing_else():
    subprocess.run([sys.executable, "-c", COMPILING], check=True)
