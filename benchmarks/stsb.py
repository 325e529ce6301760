"""Print STS-B Spearman correlations as a Markdown table: `python benchmarks/stsb.py --data FOLDER`."""

import argparse
import sys
from pathlib import Path

import sentemb_core as se
from sentemb_core.analysis.sts import read_sts, spearman
from sentemb_core.methods.catalogue import find_entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds stsb_en/ and stsb_zh/")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev only")
    parser.add_argument("--method", nargs="+", help="default: the whole catalogue, which downloads its models")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()

    sets = read_sts(arguments.data, arguments.split)
    print("| Method | English | Chinese | English–Chinese |\n|---|--:|--:|--:|")
    for name in arguments.method or [entry.id for entry in se.methods()]:
        method, languages = se.load(name, arguments.device), set(find_entry(name).languages)
        cells = [f"{spearman(method, p):.2f}" if set(k.split("-")) <= languages else "–" for k, p in sets.items()]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except se.SentembError as error:
        sys.exit(str(error))
