"""How fast `sentemb embed` writes Parquet parts, in one process and on a local Ray: `python -m benchmarks.parts`."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks import tables
from benchmarks.speed.timing import seconds
from sentemb_core.files.data_folder import read_split

_ROWS = {"static-distilled": 1_000_000, "pocket-transformer": 100_000}
_FILES = 4
_GOAL = 100_000_000  # sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that docs/data.md describes")
    parser.add_argument("--write", action="store_true", help="put the table into docs/many-files.md")
    arguments = parser.parse_args()
    lines = tables.printed(_table(list(read_split(arguments.data, "wikitext2", "test").sentence)))
    if arguments.write:
        tables.write_to_docs("many-files.md", "parts", lines)


def _table(sentences: list[str]) -> Iterator[str]:
    yield tables.row("Method", "Run", "Sentences", "Seconds", "A second", "100 million would take", "and fill")
    yield "|---|---|--:|--:|--:|--:|--:|"
    for method, rows in _ROWS.items():
        for name, flags in {"One process": [], "`--ray local`": ["--ray", "local"]}.items():
            taken, size = _time_one_run(sentences, rows, ["--method", method, *flags])
            whole = f"{taken * _GOAL / rows / 3600:.1f} hours", f"{size * _GOAL / rows / 1e9:.0f} GB"
            yield tables.row(f"`{method}`", name, f"{rows:,}", f"{taken:.0f}", f"{rows / taken:,.0f}", *whole)


def _time_one_run(sentences: list[str], rows: int, flags: list[str]) -> tuple[float, int]:
    """The command's seconds, and its parts' bytes. Each row starts with its number, so that none is repeated."""
    numbered = (f"{number} {text}\n" for number, text in enumerate(cycle(sentences)))
    with tempfile.TemporaryDirectory() as scratch:
        given, out = Path(scratch, "in"), Path(scratch, "out")
        given.mkdir()
        for number in range(_FILES):
            (given / f"{number}.txt").write_text("".join(islice(numbered, rows // _FILES)), "utf-8")
        command = [sys.executable, "-m", "sentemb_core.cli.main", "embed", str(given), f"--out={out}", *flags]
        taken = seconds(lambda: subprocess.run([*command, "--separator=none"], check=True, stderr=subprocess.DEVNULL))
        return taken, sum(path.stat().st_size for path in out.glob("*.parquet"))


if __name__ == "__main__":
    main()
