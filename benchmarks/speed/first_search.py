"""One run of the Corpus page's path from a file to a first search, in a process whose peak memory is its own."""

import json
import resource
import sys
import time
from pathlib import Path

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.corpus.search import search
from sentemb_core.files.layout import Choices
from sentemb_core.files.reader import collect
from sentemb_core.files.source import Source
from sentemb_core.files.table import Table
from sentemb_core.jobs import Progress


def main(path: str, device: str) -> None:
    method = se.load("sif", device)
    method.encode(["Warming up."])
    started = time.perf_counter()
    table = Table(Source.at(Path(path)), Choices())
    table.survey()
    collection = collect(table)
    hits = search(encode_all(method, collection.sentences, Progress()), "Where is my new card?", 10, None, Progress())
    taken = time.perf_counter() - started
    assert len(hits) == 10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"seconds": taken, "peak": peak, "sentences": len(collection.sentences)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
