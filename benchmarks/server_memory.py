"""Measures the memory that a running server takes."""

from contextlib import suppress

import psutil


def resident_bytes(server: psutil.Process) -> int:
    """Add up the server and its workers. Memory that they share is counted once for each of them."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
