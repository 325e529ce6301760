"""The real app in a process of its own, on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

from sentemb_core.paths import APP_FOLDER

_START_SECONDS = 300

# Python imports this at start-up. It keeps the UMAP worker's requests waiting for as long as a file exists.
_GATE = """
import os, sys, time

def _gated(lines):
    for line in lines:
        while os.path.exists({gate!r}):
            time.sleep(0.05)
        yield line

if sys.orig_argv[-1].endswith("umap_worker.py"):
    sys.stdin = _gated(sys.stdin)
"""


class Server:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.log, self._gate = f"http://127.0.0.1:{self.port}", folder / "server.log", folder / "gate"
        self._folder = folder
        (folder / "sitecustomize.py").write_text(_GATE.format(gate=str(self._gate)))

    @contextmanager
    def running(self, command, hub_url):
        """With an empty model cache, and no hub but the given one."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": hub_url,
            "HF_HOME": str(self._folder / "models"),
            "HF_HUB_DOWNLOAD_TIMEOUT": "600",
            "no_proxy": "127.0.0.1",
            "OMP_NUM_THREADS": "1",
            "PYTHONPATH": str(self._folder),
        }
        with self.log.open("w") as log:
            process = subprocess.Popen(command, cwd=APP_FOLDER, env=environment, stdout=log, stderr=log)
        try:
            self._wait_for_port(process)
            yield self
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()

    @contextmanager
    def umap_held_back(self):
        self._gate.touch()
        try:
            yield
        finally:
            self._gate.unlink()

    def _wait_for_port(self, process):
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        raise AssertionError(f"The app did not start:\n{self.log.read_text()}")
