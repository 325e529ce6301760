"""The load test: `python -m benchmarks.load`. It starts its own shared server on 127.0.0.1, and reaches no other."""

import argparse
import asyncio
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import psutil

from benchmarks import tables
from benchmarks.load.edit_cost import EditCost, lone_edits
from benchmarks.load.teacher import find_losses, secret_in, teach
from benchmarks.load.visitors import Log, Visitor
from benchmarks.server_memory import resident_bytes
from sentemb_core.cli.console import number
from sentemb_core.messages import LANGUAGES
from tools.local_server import app_command, free_port, serving

_MOST_GB = 3
_MOST_GROWTH = 1.1  # from the run's third fifth to its last
_ROWS = {
    "open": "Open Compare → panels",
    "edit": "Edit a sentence → panels",
    "switch": "Choose four other methods → panels",
    "compare_maps": "Edit a sentence → four UMAP maps",
    "corpus_maps": "Open Corpus on its sample → four UMAP maps",
    "vote": "Vote → confirmed",
    "hand_in": "Hand in → confirmed",
    "train": "Train the demonstration → finished",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=number(int, 2, 10**6), default=100)
    parser.add_argument("--seconds", type=number(int, 60, 3600), default=300)
    parser.add_argument("--beside", type=Path, metavar="SENTEMB", help="another version's command, to time its edits")
    parser.add_argument("--write", action="store_true", help="put the table into docs/speed.md")
    arguments, port, log, peer = parser.parse_args(), free_port(), Log(), None
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "server.log"
        if arguments.beside:
            with serving([arguments.beside, *app_command(port, "--shared")[1:]], port, output) as server:
                peer, port = asyncio.run(lone_edits(port, psutil.Process(server.pid))), free_port()
        with serving(app_command(port, "--shared", "--allow-board", "--store", folder), port, output) as server:
            process = psutil.Process(server.pid)
            alone = asyncio.run(lone_edits(port, process))
            memory = asyncio.run(_hold_class(port, process, secret_in(output), arguments, log))
            log.faults += ["the server stopped"] * (server.poll() is not None)
        log.faults += [text] if "Traceback" in (text := output.read_text()) else []
        log.faults += find_losses(Path(folder), log)
    fifths = [float(np.median(part)) for part in np.array_split(memory, 5)]
    log.faults += ["some visitor never saw their own text"] * (len(log.saw_own_text) < arguments.users)
    log.faults += [f"memory passed {_MOST_GB} GB"] * (max(memory) >= _MOST_GB)
    log.faults += ["memory was still growing"] * (fifths[4] > _MOST_GROWTH * fifths[2])
    lines = tables.printed(chain(_report(log, fifths, max(memory), arguments), _costs(log, alone, peer)))
    if arguments.write:
        tables.write_to_docs("speed.md", "load", lines)
    sys.exit("\n".join(log.faults) or None)


async def _hold_class(
    port: int, server: psutil.Process, secret: str, arguments: argparse.Namespace, log: Log
) -> list[float]:
    """The server's memory in GB, second by second."""
    until, memory = time.monotonic() + arguments.seconds, []
    visitors = [Visitor(place, LANGUAGES[place % 2], log) for place in range(arguments.users)]
    visits = (visitor.visit(port, until, trains=visitor is visitors[0]) for visitor in visitors)
    everyone = asyncio.gather(teach(port, secret, until, log), *visits)
    while time.monotonic() < until:
        memory.append(resident_bytes(server) / 1e9)
        await asyncio.sleep(1)
    await everyone
    return memory


def _report(log: Log, fifths: list[float], peak: float, arguments: argparse.Namespace) -> Iterator[str]:
    yield tables.row("Action", "Times", "Median", "95th percentile")
    yield "|---|--:|--:|--:|"
    for action, title in _ROWS.items():
        if taken := log.seconds[action]:
            yield tables.row(title, str(len(taken)), *(f"{value:.2f} s" for value in np.percentile(taken, [50, 95])))
    yield ""
    yield (
        f"{arguments.users} visitors for {arguments.seconds} s, with {sum(map(len, log.votes.values()))} votes and "
        f"{len(log.submissions)} submissions; faults: {len(log.faults)}. Memory, fifth by fifth: "
        f"{', '.join(f'{value:.2f}' for value in fifths)} GB; peak {peak:.2f} GB."
    )


def _costs(log: Log, alone: EditCost, peer: EditCost | None) -> Iterator[str]:
    def judged(ratio: float, most: float) -> str:
        return f"{ratio:.2f}× (target ≤ {most:g}×, {'met' if ratio <= most else '**missed**'})"

    slowing = float(np.median(log.seconds["edit"])) / alone.seconds
    yield ""
    yield f"- A lone visitor’s edit takes {alone.seconds:.3f} s. The class’s median is {judged(slowing, 5)}."
    yield f"- It costs the server {alone.cpu:.3f} CPU seconds, and the UMAP worker {alone.workers_cpu:.3f}."
    if peer:
        yield (
            f"- In the other version it costs {peer.cpu:.3f} and {peer.workers_cpu:.3f}. "
            f"The server’s own cost is now {judged(alone.cpu / peer.cpu, 0.5)}."
        )


if __name__ == "__main__":
    main()
