"""The flags that say how a file is to be read."""

import argparse

FILE_HELP = "text, CSV or TSV, gzipped or not"


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="default: detected")
