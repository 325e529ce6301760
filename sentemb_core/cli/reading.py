"""The flags that say how a file is to be read."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sentemb_core.cli.console import tell
from sentemb_core.files.collection import Collection, Kind
from sentemb_core.files.sentences import read_pairs

FILE_HELP = "text, CSV or TSV, gzipped or not"


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="default: detected")


def read_file(
    arguments: argparse.Namespace, path: Path | str, columns: Sequence[str] | None, wanted: Kind | None = None
) -> Collection:
    left, right, scores = zip(*read_pairs(Path(path), columns, arguments.encoding, tell), strict=True)
    return Collection(str(path), left, tuple(range(1, len(left) + 1)), right, scores=scores)
