"""What one edit costs a server that has a single visitor."""

import time
from statistics import mean, median
from typing import NamedTuple

import psutil

from benchmarks.load.tab import PATIENCE, Tab, connect_as_new_browser
from benchmarks.load.visitors import Log, Visitor
from sentemb_core.messages import LANGUAGES

_EDITS = 20  # in each language, after three that warm the server up


class EditCost(NamedTuple):
    seconds: float  # the median wait for the panels
    cpu: float  # the mean CPU seconds of the server's own process, until the maps are drawn too
    workers_cpu: float  # and of its worker processes


async def lone_edits(port: int, server: psutil.Process) -> EditCost:
    """The first visit also waits until UMAP is ready."""
    waits, own, workers = [], [], []
    for language in LANGUAGES:
        async with connect_as_new_browser(port) as socket:
            visitor, tab = Visitor(0, language, Log()), Tab(socket, language, lambda _: None)
            await visitor.enter(tab)
            await tab.idle(900, until_done=True)
            for number in range(-3, _EDITS):
                time.sleep(0.1)  # the server is still tidying up after the last answer
                before, wait = _cpu_seconds(server), await visitor.edit()
                await tab.idle(PATIENCE, until_done=True)
                time.sleep(0.1)
                if number >= 0:
                    after = _cpu_seconds(server)
                    waits.append(wait)
                    own.append(after[0] - before[0])
                    workers.append(after[1] - before[1])
    return EditCost(median(waits), mean(own), mean(workers))


def _cpu_seconds(server: psutil.Process) -> tuple[float, float]:
    used = [sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True))]
    return used[0], sum(used[1:])
