"""Score methods and print a Markdown table. With --write, score the whole catalogue and update the docs."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import sentemb_core as se
from benchmarks import probes
from benchmarks.conclusions import Scores, card, conclusions
from sentemb_core.analysis.sts import read_sts, spearman
from sentemb_core.methods.catalogue import BY_ID, find_entry

PAGE = Path(__file__).parents[1] / "docs" / "scores.md"
_MEASURES = {"en": "STS-B English", "zh": "Chinese", "en-zh": "English–Chinese", "sst2": "SST-2 probe"}


def measure(name: str, data: Path, split: str, device: str) -> dict[str, float]:
    """A model is scored only in its own languages. The probe would take the downloaded ones an hour on a CPU."""
    method, entry = se.load(name, device), find_entry(name)
    sets = {key: pairs for key, pairs in read_sts(data, split).items() if set(key.split("-")) <= set(entry.languages)}
    row = {key: spearman(method, pairs) for key, pairs in sets.items()}
    if split == "test" and entry.has_vector and not entry.needs_download:
        row["sst2"] = probes.sentiment(method, data)
    return row


def score_rows(names: Sequence[str], scores: Scores, arguments: argparse.Namespace) -> Iterator[str]:
    """The table, line by line as it is measured into `scores`."""
    yield _row("Method", *_MEASURES.values(), "Untrained twin, English", "Own task, untrained → trained")
    yield "|---|--:|--:|--:|--:|--:|---|"
    for name in names:
        row = scores[name] = measure(name, arguments.data, arguments.split, arguments.device)
        from_card = (
            _card_cells(name) if name in BY_ID and BY_ID[name].trained and arguments.split == "test" else ["", ""]
        )
        yield _row(f"`{name}`", *(f"{row[key]:.2f}" if key in row else "–" for key in _MEASURES), *from_card)


def _card_cells(name: str) -> list[str]:
    found = card(name)
    units = {"accuracy": "%", "perplexity": " perplexity"}
    tasks = [f"{task.objective} {task.before:.1f} → {task.after:.1f}{units[task.metric]}" for task in found.tasks]
    return [f"{found.stsb_before['en']:.2f}", "; ".join(tasks)]


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _fill(page: str, section: str, lines: list[str]) -> str:
    marks = rf"(<!-- generated: {section} -->\n).*?(<!-- end -->)"
    return re.sub(marks, lambda found: found[1] + "\n".join(lines) + "\n" + found[2], page, flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data folder that docs/data.md describes")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev only")
    parser.add_argument("--device", default="auto")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--method", nargs="+", help="default: the whole catalogue, which downloads its models")
    choice.add_argument("--write", action="store_true", help="also test the surveys' conclusions, and update the docs")
    arguments = parser.parse_args()
    if arguments.write and arguments.split != "test":
        parser.error("the docs record the test split")

    scores: Scores = {}
    table = []
    for line in score_rows(arguments.method or list(BY_ID), scores, arguments):
        print(line, flush=True)
        table.append(line)
    if arguments.write:
        rows = [
            _row(c.claim, "Holds" if c.holds else "**Does not hold**", c.evidence)
            for c in conclusions(scores, arguments.data)
        ]
        verdicts = [_row("Conclusion", "At this size", "Evidence"), "|---|---|---|", *rows]
        PAGE.write_text(_fill(_fill(PAGE.read_text("utf-8"), "scores", table), "conclusions", verdicts), "utf-8")


if __name__ == "__main__":
    try:
        main()
    except se.SentembError as error:
        sys.exit(str(error))
