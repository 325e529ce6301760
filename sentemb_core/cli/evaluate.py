"""`sentemb evaluate`: methods scored on a file's ratings."""

import argparse
import json
from pathlib import Path

from sentemb_core.analysis.sts import RatedPairs, correlations
from sentemb_core.cli.console import METHOD_HELP, add_device, tell
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags
from sentemb_core.files.sentences import read_pairs
from sentemb_core.methods.loading import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)
    parser.add_argument("--method", required=True, nargs="+", action="extend", metavar="ID", help=METHOD_HELP)
    parser.add_argument("--columns", nargs=3, metavar=("LEFT", "RIGHT", "SCORE"), help="headings, or numbers from 1")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    add_reading_flags(parser)
    add_device(parser)


def run(arguments: argparse.Namespace) -> None:
    left, right, scores = map(
        list, zip(*read_pairs(arguments.file, arguments.columns, arguments.encoding, tell), strict=True)
    )
    pairs = RatedPairs(left, right, scores)
    found = {name: correlations(load(name, arguments.device), pairs) for name in arguments.method}
    if arguments.as_json:
        print(json.dumps([{"method": name, "n": len(scores), **metrics} for name, metrics in found.items()], indent=1))
        return
    width = max(map(len, ["method", *found]))
    print(f"{'method':{width}}  {'n':>7}  spearman  pearson")
    for name, metrics in found.items():
        print(f"{name:{width}}  {len(scores):7}  {metrics['spearman']:8.2f}  {metrics['pearson']:7.2f}")
