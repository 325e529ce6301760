"""Shows linked maps of a corpus, on which the user selects sentences."""

from collections.abc import Callable, Iterable
from typing import Any

from pages.ui import charts
from sentemb_core.figures.serialisation import plain_json


def draw(
    maps: dict[str, Any], rows: list[int], selected: Iterable[int], on_select: Callable[[tuple[int, ...]], object]
) -> None:
    """`maps` comes from `linked_maps`, for the sampled `rows`. `selected` and what `on_select` gets are such rows."""

    def select(selection: dict[str, Any]) -> None:
        if selection["sampleSize"] == len(rows):  # otherwise it was made on an earlier sample
            on_select(tuple(sorted({rows[index] for index in selection["indices"] if index in range(len(rows))})))

    chosen = set(selected)
    indices = [index for index, row in enumerate(rows) if row in chosen]
    charts.mount("maps", plain_json(maps), "corpus-maps", select, selected=indices)
