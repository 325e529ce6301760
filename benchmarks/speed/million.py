"""A million rows beside a tenth of them: the neighbours of all rows, and the Corpus page from a file to a search."""

import csv
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

import sentemb_core as se
from benchmarks.server_memory import resident_bytes
from benchmarks.speed.texts import many_rows
from benchmarks.speed.timing import Figure, seconds
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.corpus.duplicates import find_duplicates
from sentemb_core.corpus.tables import neighbours_to_write
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.workspace.parts.corpus import LEAST_THRESHOLD
from tools import chromium
from tools.local_server import app_command, free_port, serving

_MANY, _FEWER = 1_000_000, 100_000
_LEAST_RECALL, _MOST_GB = 0.95, 4
_PATIENCE = 900_000  # milliseconds
_ALL_DRAWN = """() => document.querySelector('.se-linked-maps')?.linked.data?.address
    && document.querySelector('.se-map-caption').textContent.startsWith('UMAP')"""


def measure(data: Path, device: str, runs: int) -> Iterator[Figure]:
    """Each side takes up to minutes, and so is run once."""
    rows = many_rows(data, _MANY)
    yield from _all_pairs([text for text, _ in rows], device)
    (many, peak), (fewer, _) = (_on_corpus(rows[:count]) for count in (_MANY, _FEWER))
    if peak > _MOST_GB * 1e9:
        raise AssertionError(f"the server took {peak / 1e9:.2f} GB")
    what = f"Corpus, file → a map of every point and a first search with `sif`: {_MANY:,} rows"
    yield Figure(what, f"the same with {_FEWER:,}", many, fewer, 12.0, False, f"peak {peak / 1e9:.2f} GB")


def _all_pairs(texts: list[str], device: str) -> Iterator[Figure]:
    def run(count: int, approximately: bool) -> tuple[float, list[float]]:
        encoded, recalls = encode_all(se.load("sif", device), texts[:count], Progress()), []

        def work() -> None:
            recalls.append(neighbours_to_write(encoded.index, Progress(), approximately).recall or 1)
            recalls.append(find_duplicates(encoded, LEAST_THRESHOLD, Progress(), approximately).recall or 1)

        taken = seconds(work)
        if min(recalls) < _LEAST_RECALL:
            raise AssertionError(f"with {count:,} rows, the recalls are {recalls}")
        return taken, recalls

    (many, recalls), (fewer, fewer_recalls), (exact, _) = run(_MANY, True), run(_FEWER, True), run(_FEWER, False)
    what = f"Ten neighbours of all rows, and near-duplicates, with `sif`: {_MANY:,} rows"
    detail = "recalls {:.3f} and {:.3f}, against {:.3f} and {:.3f}".format(*recalls, *fewer_recalls)
    yield Figure(what, f"the same with {_FEWER:,}, also approximate", many, fewer, 15.0, False, detail)
    yield Figure("The same", f"the exact search that {_FEWER:,} rows get by default", many, exact, 15.0, False)


def _on_corpus(rows: list[tuple[str, str]]) -> tuple[float, int]:
    """Return the seconds in Chromium, from the upload on, and the peak memory of a new server with its workers."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path, port = Path(scratch) / "corpus.csv", free_port()
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        with serving(app_command(port), port, Path(scratch) / "log") as server, _peak_memory(server.pid) as peak:
            page = playwright.chromium.launch(executable_path=chromium.find()).new_page(locale="en-GB")
            page.set_default_timeout(_PATIENCE)
            _open_with_sif(page, port)
            started = time.perf_counter()
            page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(path)
            page.wait_for_function(_ALL_DRAWN, polling=100)
            page.get_by_role("radio", name=str(Message("corpus.search")), exact=True).click()
            (box := page.locator(".st-key-corpus-query input")).fill("Where is my new card?")
            box.press("Enter")
            page.locator(".st-key-hits-sif li .text", has_text="card").first.wait_for()
            return time.perf_counter() - started, peak[0]


def _open_with_sif(page: Page, port: int) -> None:
    """Wait for the sample's map too, so that starting UMAP is no part of either side's time."""
    page.goto(f"http://127.0.0.1:{port}/corpus")
    page.locator(".se-map-caption").first.wait_for()
    page.locator(".st-key-methods .open").click()
    picker = page.locator(".st-key-methods dialog")
    picker.get_by_role("button", name=str(Message("picker.clear"))).click()
    picker.get_by_role("searchbox").fill("sif")
    picker.get_by_role("searchbox").press("Enter")
    picker.get_by_role("button", name=str(Message("picker.done"))).click()
    page.locator(".se-map-name", has_text="SIFUMAP").wait_for()


@contextmanager
def _peak_memory(pid: int) -> Iterator[list[int]]:
    """Yield a list whose one item is the peak so far. It counts the pages of the vectors' file that are in memory."""
    peak, has_ended, server = [0], threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not has_ended.wait(0.1):
            with suppress(psutil.Error):
                peak[0] = max(peak[0], resident_bytes(server))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        has_ended.set()
