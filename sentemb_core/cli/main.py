"""The arguments of `sentemb`."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from sentemb_core.cli.serve import send_no_statistics, serve
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.methods.catalogue import CATALOGUE, FAMILIES

_FILE_HELP = "text, CSV or TSV, gzipped or not"
_METHOD_HELP = "a catalogue id, hf:<hub id or folder>, or a saved method's folder"


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's code page may lack our quotation marks
    send_no_statistics()
    arguments = vars(_parser().parse_args(argv))
    command, server = arguments.pop("command"), {name: arguments.pop(name) for name in ("host", "port", "browser")}
    try:
        if command is None:
            serve(**server)
        elif command == "methods":
            _list_methods()
        elif command == "train":
            from sentemb_core.cli.train import run_command  # brings in torch

            run_command(argparse.Namespace(**arguments))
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
    parser.add_argument("--port", type=_number(int, 1, 65535), help="default: 8501, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer only")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("methods", help="list the catalogue")

    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--encoding", help="default: detected")
    reading.add_argument("--device", default="auto", help="default: CUDA, then MPS, then the CPU")

    embed = commands.add_parser("embed", parents=[reading], help="write one vector for each non-blank sentence")
    embed.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    embed.add_argument("--method", required=True, metavar="ID", help=_METHOD_HELP)
    embed.add_argument("--column", metavar="NAME", help="a heading, or a number from 1")
    embed.add_argument("--out", required=True, type=Path, help=".npy, or .npz for sparse methods")

    evaluate = commands.add_parser("evaluate", parents=[reading], help="correlate cosines with rated pairs")
    evaluate.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    evaluate.add_argument("--method", required=True, nargs="+", action="extend", metavar="ID", help=_METHOD_HELP)
    evaluate.add_argument("--columns", nargs=3, metavar=("LEFT", "RIGHT", "SCORE"), help="headings, or numbers from 1")
    evaluate.add_argument("--json", dest="as_json", action="store_true", help="print JSON")

    _training_arguments(
        commands.add_parser("train", parents=[reading], help="train an encoder, or rebuild a shipped one")
    )
    return parser


def _training_arguments(train: argparse.ArgumentParser) -> None:
    train.epilog = "A part is NAME or NAME:setting=value,…; a wrong name lists the right ones. Run again to resume."
    train.add_argument("files", nargs="*", type=Path, metavar="FILE", help=f"{_FILE_HELP}; several make a mix of tasks")
    train.add_argument("--objective", nargs="+", metavar="PART", help="one for each file, such as nli or paraphrase")
    train.add_argument("--method", metavar="ID", help="start from this method's recipe, with fresh weights")
    train.add_argument("--encoder", nargs="+", metavar="PART", help="applied in order, such as word-updates bilstm")
    train.add_argument("--pooling", metavar="PART", help="default: the method's own, or mean")
    train.add_argument("--columns", nargs="+", metavar="NAME", help="headings, or numbers from 1")
    train.add_argument("--data", type=Path, metavar="FOLDER", help="rebuild --method from the public data sets")
    train.add_argument("--out", required=True, type=Path, metavar="FOLDER", help="for the method and its checkpoint")
    train.add_argument("--steps", type=_number(int, 1, 10_000_000), help="default: ten passes, within 200 to 5000")
    train.add_argument("--batch-size", type=_number(int, 4, 4096), help="default: the objective's own")
    train.add_argument("--learning-rate", type=_number(float, 1e-9, 1e9), help="default: 0.002")
    train.add_argument(
        "--word-learning-rate", type=_number(float, 0, 1e9), help="of word and bigram rows; default: 0.002"
    )
    train.add_argument("--seed", type=_number(int, 0, 2**31), help="default: 0")


def _number(kind: type[int | float], lowest: float, highest: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        with suppress(ValueError):
            if lowest <= kind(text) <= highest:
                return kind(text)
        raise argparse.ArgumentTypeError(f"expected a {'whole ' * (kind is int)}number from {lowest} to {highest}")

    return read


def _list_methods() -> None:
    id_width, family_width = max(len(entry.id) for entry in CATALOGUE), max(map(len, FAMILIES))
    for entry in CATALOGUE:
        download = f" {Message('file.downloads', size=entry.download_mb)}" if entry.needs_download else ""
        print(f"{entry.id:{id_width}}  {entry.family:{family_width}}  {entry.text('about')}{download}")


if __name__ == "__main__":
    sys.exit(main())
