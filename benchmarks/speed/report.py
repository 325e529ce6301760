"""Writes measured figures as a Markdown table, and says what they were measured on."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import torch

from benchmarks import tables
from benchmarks.speed.timing import Figure
from sentemb_core.runtime.devices import gpu_name


def speed_table(figures: Iterable[Figure], device: torch.device, runs: int, packages: Sequence[str]) -> Iterator[str]:
    yield tables.row("What", "Ours", "Beside", "Its time", "Ratio", "Target", "Notes")
    yield "|---|--:|---|--:|--:|---|---|"
    yield from map(_row, figures)
    yield ""
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", *packages))
    yield f"{f'Medians of {runs} runs' if runs > 1 else 'One run'} on {_hardware(device)}, with {versions}."


def _row(figure: Figure) -> str:
    ours, peer = (f"{s:.2f} s" if s >= 0.1 else f"{1000 * s:.1f} ms" for s in (figure.ours, figure.peer))
    ratio, target = f"{figure.ratio:.2f}× the {'speed' if figure.faster else 'time'}", ""
    if figure.target is not None:
        target = f"{'≥' if figure.faster else '≤'} {figure.target:g}×, {'met' if figure.met else '**missed**'}"
    return tables.row(figure.what, ours, figure.beside, peer, ratio, target, figure.detail)


def _hardware(device: torch.device) -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{torch.get_num_threads()} cores of {processor} ({platform.system()}, {gpu_name(device) or 'no GPU'})"
