"""Score methods and print Markdown tables. --write also tests the surveys' conclusions, and updates the docs."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import sentemb_core as se
from benchmarks import probes
from benchmarks.conclusions import Scores, card, conclusions
from benchmarks.search_scores import search_rows
from benchmarks.tables import KeptResults, argument_parser, printed, row, write_to_docs
from sentemb_core.catalogue.entries import BY_ID, find_entry
from sentemb_core.evaluation.sts import read_sts, spearman

_VERDICTS = {True: "Holds", False: "**Does not hold**", None: "Too close to call"}
_MEASURES = {"en": "STS-B English", "zh": "Chinese", "en-zh": "English–Chinese", "sst2": "SST-2 probe"}


def measure(name: str, data: Path, split: str, device: str) -> dict[str, float]:
    """Score a method in its own languages. Downloaded models skip the probe, which would take an hour on a CPU."""
    method, entry = se.load(name, device), find_entry(name)
    sets = {key: pairs for key, pairs in read_sts(data, split).items() if set(key.split("-")) <= set(entry.languages)}
    measured = {key: spearman(method, pairs) for key, pairs in sets.items()}
    if split == "test" and entry.has_vector and not entry.needs_download:
        measured["sst2"] = probes.sentiment(method, data)
    return measured


def score_rows(names: Sequence[str], scores: Scores, arguments: argparse.Namespace, kept: KeptResults) -> Iterator[str]:
    """Measure each method, add it to `scores`, and yield its line of the table."""
    yield row("Method", *_MEASURES.values(), "Untrained twin, English", "Own task, untrained → trained")
    yield "|---|--:|--:|--:|--:|--:|---|"
    for name in names:
        run = partial(measure, name, arguments.data, arguments.split, arguments.device)
        measured = scores[name] = kept.get(f"{arguments.split} {name}", run)
        has_card = name in BY_ID and BY_ID[name].trained and arguments.split == "test"
        from_card = _card_cells(name) if has_card else ["", ""]
        yield row(f"`{name}`", *(f"{measured[key]:.2f}" if key in measured else "–" for key in _MEASURES), *from_card)


def _card_cells(name: str) -> list[str]:
    trained = card(name)
    units = {"accuracy": "%", "perplexity": " perplexity", "correlation": " Spearman"}
    tasks = [f"{task.objective} {task.before:.1f} → {task.after:.1f}{units[task.metric]}" for task in trained.tasks]
    return [f"{trained.stsb_before['en']:.2f}", "; ".join(tasks)]


def conclusion_rows(scores: Scores, data: Path) -> Iterator[str]:
    yield row("Conclusion", "At this size", "Evidence")
    yield "|---|---|---|"
    for claim, holds, evidence in conclusions(scores, data):
        yield row(claim, _VERDICTS[holds], evidence)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev only")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", choices=["similarity", "retrieval"], help="default: both tables")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save each result here, and reuse those that it has")
    arguments = parser.parse_args()
    if arguments.write and arguments.split != "test":
        parser.error("the docs record the test split")

    names, kept = arguments.method or list(BY_ID), KeptResults(arguments.keep)
    if arguments.only != "retrieval":
        scores: Scores = {}
        table = printed(score_rows(names, scores, arguments, kept))
        if arguments.write:
            write_to_docs("scores.md", "scores", table)
            write_to_docs("scores.md", "conclusions", printed(conclusion_rows(scores, arguments.data)))
    if arguments.only != "similarity":
        table = printed(search_rows(names, arguments.data, arguments.device, kept))
        if arguments.write:
            write_to_docs("scores.md", "retrieval", table)


if __name__ == "__main__":
    try:
        main()
    except se.SentembError as error:
        sys.exit(str(error))
