"""A picture that the browser draws from numbers, so that pointing, paging and stepping need no server."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from sentemb_core.messages import catalogue

OnChoose = Callable[[dict[str, Any]], object]


@dataclass(frozen=True)
class Illustration:
    """`kind` names the function in `assets/page/illustrations/` that draws `data`.

    `data` is JSON, in which NumPy arrays are allowed. It holds every text already translated.
    """

    kind: str
    data: dict[str, Any]
    title: str  # names the picture and its method
    description: str  # the text alternative, which states the picture's finding with numbers
    scale: str = ""  # what the colours mean, if the drawing has no legend
    choice: dict[str, Any] | None = None  # the fields of the picture's state that the workspace keeps


def texts_under(table: str, language: str) -> dict[str, str]:
    """The texts of one table of the catalogue, by their keys in it. Their placeholders are left for the browser."""
    return dict(_texts_under(table, language))


@cache
def _texts_under(table: str, language: str) -> dict[str, str]:
    start = f"{table}."
    return {key.removeprefix(start): text for key, text in catalogue(language).items() if key.startswith(start)}
