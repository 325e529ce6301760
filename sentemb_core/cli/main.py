"""The arguments of `sentemb`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from sentemb_core.cli.serve import serve
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.methods.catalogue import CATALOGUE, FAMILIES

_METHOD_HELP = "a catalogue id, hf:<hub id or folder>, or a saved method's folder"


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's code page may lack our quotation marks
    arguments = vars(_parser().parse_args(argv))
    command, server = arguments.pop("command"), {name: arguments.pop(name) for name in ("host", "port", "browser")}
    try:
        if command is None:
            serve(**server)
        elif command == "methods":
            _list_methods()
        else:
            from sentemb_core.cli import commands  # brings in torch

            {"embed": commands.embed, "evaluate": commands.evaluate}[command](**arguments)  # type: ignore[operator]
        sys.stdout.flush()
    except BrokenPipeError:  # as in `sentemb methods | head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except SentembError as error:
        print(f"sentemb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sentemb", description="Without a command, starts the app.")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer only")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("methods", help="list the catalogue")

    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("file", type=Path, metavar="FILE", help="text, CSV or TSV, gzipped or not")
    reading.add_argument("--encoding", help="default: detected")
    reading.add_argument("--device", default="auto", help="default: CUDA, then MPS, then the CPU")

    embed = commands.add_parser("embed", parents=[reading], help="write one vector for each non-blank sentence")
    embed.add_argument("--method", required=True, metavar="ID", help=_METHOD_HELP)
    embed.add_argument("--column", metavar="NAME", help="a heading, or a number from 1")
    embed.add_argument("--out", required=True, type=Path, help=".npy, or .npz for sparse methods")

    evaluate = commands.add_parser("evaluate", parents=[reading], help="correlate cosines with rated pairs")
    evaluate.add_argument("--method", required=True, nargs="+", action="extend", metavar="ID", help=_METHOD_HELP)
    evaluate.add_argument("--columns", nargs=3, metavar=("LEFT", "RIGHT", "SCORE"), help="headings, or numbers from 1")
    evaluate.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def _list_methods() -> None:
    id_width, family_width = max(len(entry.id) for entry in CATALOGUE), max(map(len, FAMILIES))
    for entry in CATALOGUE:
        download = f" {Message('file.downloads', size=entry.download_mb)}" if entry.needs_download else ""
        print(f"{entry.id:{id_width}}  {entry.family:{family_width}}  {entry.text('about')}{download}")


if __name__ == "__main__":
    sys.exit(main())
