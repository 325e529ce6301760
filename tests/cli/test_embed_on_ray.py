"""`sentemb embed --ray`, on real clusters that listen on loopback."""

import ipaddress
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil
import pytest

import sentemb_core as se
from sentemb_core.text.reference import reference_sentences

_TWO_NODES = """
import sys
from sentemb_core.cli.ray_workers import keeping_ray_local

with keeping_ray_local():
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    cluster.add_node(**node)
print("address", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Ray keeps a token in the home folder."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    (tmp_path / "in").mkdir()
    for language in ("en", "zh"):
        (tmp_path / "in" / f"{language}.txt").write_text("\n".join(reference_sentences(language)[:600]), "utf-8")
    return tmp_path


@contextmanager
def embedding(folder, method, address, rows):
    flags = ["--method", method, "--out", folder / "out", "--ray", address, f"--part-rows={rows}", "--separator=none"]
    with subprocess.Popen([sys.executable, "-m", "sentemb_core.cli.main", "embed", folder / "in", *flags]) as run:
        try:
            deadline = time.monotonic() + 300
            while not count_parts(folder):
                assert run.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.01)
            yield psutil.Process(run.pid)
            assert run.wait(300) == 0
        finally:
            run.terminate()


def count_parts(folder):
    return len(list((folder / "out").glob("part-*")))


def check_rows(folder, method):
    table = pd.read_parquet(folder / "out").sort_values(["source", "line"])
    assert list(zip(table.source, table.line, strict=True)) == [
        (f"{language}.txt", line) for language in ("en", "zh") for line in range(1, 601)
    ]
    np.testing.assert_allclose(np.stack(table.vector), se.load(method, "cpu").encode(table.text), atol=1e-5)


def test_every_row_is_written_once_although_a_worker_of_two_nodes_is_killed(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _TWO_NODES], **pipes) as cluster:
        address = next(line for line in cluster.stdout if line.startswith("address ")).split()[1]
        with embedding(folder, "pocket-transformer", address, rows=12):
            nodes = [each for each in psutil.Process(cluster.pid).children() if each.name() == "raylet"]
            workers = [each for node in nodes for each in node.children() if "MapWorker" in "".join(each.cmdline())]
            busiest = max(workers, key=lambda each: each.memory_info().rss)
            busiest.kill()
            assert (len(nodes), len(workers), count_parts(folder) < 90) == (2, 2, True)
    check_rows(folder, "pocket-transformer")


def test_a_local_ray_stays_on_loopback_and_runs_a_saved_method(folder, monkeypatch):
    monkeypatch.delenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER")
    se.build(pooling="max").save(folder / "mine")
    with embedding(folder, str(folder / "mine"), "local", rows=6) as run:
        commands, hosts = [], []
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                commands.append(" ".join(process.cmdline()))
                hosts += [end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end]
    assert [any(name in command for command in commands) for name in ("gcs_server", "dashboard.py")] == [True, False]
    assert {ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts} == {True}
    check_rows(folder, folder / "mine")
