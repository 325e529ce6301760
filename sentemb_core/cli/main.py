"""The `sentemb` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from sentemb_core.errors import SentembError

_COMMANDS = {
    "methods": "list the catalogue",
    "embed": "write one vector for each non-blank sentence",
    "evaluate": "score methods on rated pairs, yes/no pairs, labelled sentences or a search",
    "train": "fine-tune a pretrained model, train an encoder, or rebuild a shipped one",
    "report": "write a comparison as one HTML file",
    "download": "fetch pretrained models ahead of time",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's code page may lack our quotation marks
    if sys.stderr is None:  # it has been closed, as by `2>&-`, and notes and progress bars need somewhere to go
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    words = sys.argv[1:] if argv is None else argv
    try:
        arguments = _parser(words).parse_args(words)  # most of the start is spent here, importing torch
        arguments.run(arguments)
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


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    from sentemb_core.cli import serve

    serve.send_no_statistics()
    # With abbreviations, a subcommand's --all would be taken for the start of --allow-paths.
    parser = argparse.ArgumentParser("sentemb", description="Without a command, starts the app.", allow_abbrev=False)
    serve.add_arguments(parser)
    parser.set_defaults(run=serve.run)
    commands = parser.add_subparsers()
    for name, about in _COMMANDS.items():
        command = commands.add_parser(name, help=about)
        if name in words:  # most bring in torch, which `--help` and the server's start need not wait for
            module = import_module(f"sentemb_core.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


if __name__ == "__main__":
    sys.exit(main())
