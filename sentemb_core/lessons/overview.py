"""What the overview says of each method of the catalogue: what it learned from, and its paper's year."""

import re
from collections.abc import Callable

from sentemb_core.catalogue.entries import CATALOGUE, FAMILIES
from sentemb_core.catalogue.entry import Entry
from sentemb_core.messages import Message

SUPERVISIONS = ("none", "text", "labels", "mixed", "teacher")

# What the step from tokens to a sentence learned from. The word table that most methods read is not counted.
_BY_FAMILY = {
    "counts": "none",
    "pooling": "none",
    "weighted": "none",
    "hashes": "none",
    "learned-weights": "labels",
    "sequence": "labels",
    "context": "text",
    "paraphrase": "labels",
    "infersent": "labels",
    "multi-task": "mixed",
}
_BY_METHOD = {
    **dict.fromkeys(("bert-cls", "bert-mean", "bert-zh-cls", "bert-zh-mean", "elmo", "conversation", "cmow"), "text"),
    **dict.fromkeys(("minilm", "mpnet", "e5-small"), "mixed"),
    **dict.fromkeys(("static-distilled", "pocket-transformer", "multilingual-minilm"), "teacher"),
    "maxsim": "none",
}


def supervision(entry: Entry) -> str:
    return _BY_METHOD.get(entry.id) or _BY_FAMILY[entry.family]


def year(entry: Entry) -> int | None:
    """The year at the end of the entry's citation, if it cites a paper."""
    found = re.search(r"\d{4}$", entry.paper)
    return int(found[0]) if found else None


def _by_year(entry: Entry) -> tuple[float, Message]:
    when = year(entry)
    return (when, Message("overview.of_year", year=when)) if when else (float("inf"), Message("overview.no_paper"))


ORDERS: dict[str, Callable[[Entry], tuple[float, Message]]] = {
    "family": lambda entry: (FAMILIES.index(entry.family), Message(f"family.{entry.family}")),
    "supervision": lambda entry: (SUPERVISIONS.index(supervision(entry)), Message(f"supervision.{supervision(entry)}")),
    "year": _by_year,
}


def groups(order: str) -> list[tuple[Message, list[Entry]]]:
    """The whole catalogue in groups, each with its heading. `order` is a key of `ORDERS`."""
    found: dict[float, tuple[Message, list[Entry]]] = {}
    for entry in CATALOGUE:
        place, heading = ORDERS[order](entry)
        found.setdefault(place, (heading, []))[1].append(entry)
    return [found[place] for place in sorted(found)]
