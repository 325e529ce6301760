"""Reads a file, encodes it and searches it once. It is its own process, so its peak memory can be measured."""

import json
import re
import resource
import sys
import time
from pathlib import Path

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.corpus.search import search
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.layout import Choices
from sentemb_core.files.tables.reader import collect
from sentemb_core.files.tables.table import Table
from sentemb_core.runtime.jobs import Progress


def main(path: str, device: str) -> None:
    method = se.load("sif", device)
    method.encode(["Warming up."] * 5000)  # so many sentences load the compiled loops
    started = time.perf_counter()
    table = Table(InputFile.at(Path(path)), Choices())
    table.detect_layout()
    collection = collect(table)
    hits = search(encode_all(method, collection.sentences, Progress()), "Where is my new card?", 10, None, Progress())
    taken = time.perf_counter() - started
    assert len(hits) == 10
    print(json.dumps({"seconds": taken, "peak": _peak_bytes(), "sentences": len(collection.sentences)}))


def _peak_bytes() -> int:
    """Return the peak memory. On Linux, `ru_maxrss` would also count the process that started this one."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024 * int(found[1]) if found else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    main(*sys.argv[1:])
