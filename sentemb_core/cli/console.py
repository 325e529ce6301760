"""Helpers that the subcommands share. Results go to standard output; guesses and progress go to standard error."""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.precision import PRECISIONS

METHOD_HELP = (
    "a catalogue id, hf:<hub id or folder>, api:MODEL@BASE_URL, vectors:FILE, python:MODULE:FUNCTION, "
    "or a saved method's folder"
)


def print_note(message: Message | str) -> None:
    print(message, file=sys.stderr)


def require_folders(*outputs: Path) -> None:
    """Refuse an output whose folder does not exist. Commands call this before their slow work."""
    for path in outputs:
        if not path.parent.is_dir():
            raise user_error("no_folder", folder=path.parent)


def number(kind: type[int | float], lowest: float, highest: float) -> Callable[[str], float]:
    """Return an argparse `type` that accepts a number of this kind from `lowest` to `highest`."""
    expected = "a whole number" if kind is int else "a number"

    def read(text: str) -> float:
        with suppress(ValueError):
            if lowest <= kind(text) <= highest:
                return kind(text)
        raise argparse.ArgumentTypeError(f"expected {expected} from {lowest} to {highest}")

    return read


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="default: CUDA, then MPS, then the CPU")


def add_precision_argument(parser: argparse.ArgumentParser) -> None:
    about = "fast lets a pretrained model compute with 16 bits where that pays; default: exact"
    parser.add_argument("--precision", choices=PRECISIONS, default="exact", help=about)
