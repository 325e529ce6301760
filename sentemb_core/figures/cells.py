"""Traces and axes that the figures of an evaluation share. Cells are `(row, column)`, counted from 0."""

from collections.abc import Sequence
from typing import Any

from sentemb_core.figures import style

Cell = tuple[int, int]


def titled_axis(title: str, **settings: Any) -> dict[str, Any]:
    grid = {"showgrid": True, "gridcolor": "rgba(128, 128, 128, 0.2)"}
    return style.axis(**{"title": {"text": title, "font": {"size": 13}, "standoff": 12}, **grid, **settings})


def written(cells: Sequence[Cell], texts: Sequence[str], colours: Sequence[str], size: int) -> dict[str, Any]:
    """Text in black or white, to suit the colour of each cell."""
    font = {"size": size, "color": [style.ink_on(colour) for colour in colours]}
    return {**_at(cells), "mode": "text", "text": list(texts), "textfont": font, "hoverinfo": "skip"}


def targets(cells: Sequence[Cell], carried: Sequence[Cell], hovers: Sequence[str]) -> dict[str, Any]:
    """A heatmap returns no clicks, so unseen markers lie over it."""
    unseen = {"marker": {"opacity": 0}}
    tips = {"hovertext": list(hovers), "hoverinfo": "text", "customdata": [list(each) for each in carried]}
    return {**_at(cells), **tips, **unseen, "mode": "markers"}


def outline(cell: Cell) -> dict[str, Any]:
    row, column = cell
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return {"type": "rect", **corners, "line": {"color": style.FOCUS, "width": 3}}


def _at(cells: Sequence[Cell]) -> dict[str, Any]:
    return {"type": "scatter", "x": [column for _, column in cells], "y": [row for row, _ in cells]}
