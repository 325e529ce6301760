"""`minilm` in fast precision, beside the ONNX and OpenVINO back ends of sentence-transformers.

They need an older transformers than ours, so each runs in another environment, through `back_end_peer.py`.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed.precision import FastMinilm
from benchmarks.speed.timing import Figure, alternate

_BACK_ENDS = {"onnx": "ONNX", "onnx-int8": "ONNX in int8", "openvino": "OpenVINO", "openvino-int8": "OpenVINO in int8"}
_OFFLINE = {"HF_HUB_OFFLINE": "1", "CI": "true"}  # OpenVINO sends no usage statistics if CI is set


def measure(python: Path, data: Path, runs: int) -> Iterator[Figure]:
    ours = FastMinilm(data, "cpu")
    ours.check()
    for back_end in _BACK_ENDS:
        with tempfile.TemporaryDirectory() as scratch:
            yield _beside(ours, python, back_end, Path(scratch), runs)


def _beside(ours: FastMinilm, python: Path, back_end: str, scratch: Path, runs: int) -> Figure:
    (scratch / "texts.json").write_text(json.dumps({"timed": ours.sentences, "others": ours.warm_up}))
    command = [python, "-P", Path(__file__).with_name("back_end_peer.py"), back_end, ours.folder, scratch]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | _OFFLINE) as peer:  # type: ignore[arg-type]

        def run_peer(_: int) -> float:
            assert peer.stdin
            assert peer.stdout
            print(file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        run_peer(0)
        times = alternate(ours.run, run_peer, runs)
    cosine, score = ours.accuracy(np.load(scratch / "vectors.npy"))
    beside = f"{_BACK_ENDS[back_end]} ({(scratch / 'versions.txt').read_text()})"
    return Figure("The same", beside, *times, None, True, f"its lowest cosine {cosine:.5f}, STS-B {score:.2f}")
