"""`make bench`: each speed as a ratio to a peer that is measured in the same run."""

import argparse
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks import tables
from benchmarks.speed import back_ends
from benchmarks.speed.report import speed_table
from benchmarks.speed.timing import Figure
from sentemb_core import SentembWarning
from sentemb_core.cli.console import add_device_argument, number
from sentemb_core.runtime.devices import choose_device

# Each part has a table of its own in docs/speed.md, with the versions of these packages under it.
_PEERS = {
    "precision": ["sentence-transformers"],
    "encoders": ["sentence-transformers", "model2vec"],
    "million": ["faiss-cpu", "umap-learn"],
    "corpus": ["umap-learn", "scikit-learn"],
    "retrieval": ["sentence-transformers", "bm25s"],
    "browser": ["streamlit"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that docs/data.md describes")
    parser.add_argument("--runs", type=number(int, 1, 9), default=5)
    parser.add_argument("--only", nargs="+", choices=list(_PEERS), default=list(_PEERS))
    about_back_ends = "the Python of an environment that has sentence-transformers[onnx,openvino]"
    parser.add_argument("--back-ends", type=Path, metavar="PYTHON", help=about_back_ends)
    parser.add_argument("--write", action="store_true", help="put the tables into docs/speed.md")
    add_device_argument(parser)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SentembWarning)  # the checks still run and are timed, but print nothing
    device = choose_device(arguments.device)
    for part in arguments.only:
        runs = 1 if part == "million" else arguments.runs
        lines = tables.printed(speed_table(_figures(part, arguments, str(device)), device, runs, _PEERS[part]))
        if arguments.write:
            tables.write_to_docs("speed.md", part, lines)


def _figures(part: str, arguments: argparse.Namespace, device: str) -> Iterator[Figure]:
    yield from import_module(f"benchmarks.speed.{part}").measure(arguments.data, device, arguments.runs)
    if part == "precision" and arguments.back_ends:
        yield from back_ends.measure(arguments.back_ends, arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
