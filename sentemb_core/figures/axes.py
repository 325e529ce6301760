"""The labels along a token heatmap's sides, fitted to a narrow column."""

from typing import Any

from sentemb_core.figures import labels, style
from sentemb_core.text.tokens import is_chinese

ROW_PIXELS = 14
NAMES_PIXELS = 70  # beside the cells, for the rows' names
TITLE_PIXELS = 22
_LETTER = 6.5


def pixels_per_token(names: list[str]) -> int:
    """The least that keeps upright labels apart. Columns of Chinese that touch would be read across."""
    return 14 if any(len(name) > 1 and is_chinese(name) for name in names) else 11


def token_columns(names: list[str], width: int) -> dict[str, Any]:
    """Layout settings. Labels lie flat if they can, stand upright if not, and are thinned out as a last resort."""
    every = max(1, -(-len(names) * pixels_per_token(names) // width))
    short = {place: labels.shorten(names[place], 12) for place in range(0, len(names), every)}
    room = every * width / len(names)
    flat = every == 1 and max(map(labels.width, short.values())) * _LETTER <= room - 2
    font = {"size": 12 if room >= 13 else 11}
    # Chinese is read downwards, never turned on its side. An axis has one angle only, so it is written apart.
    stacked = {place: name for place, name in short.items() if not flat and is_chinese(names[place])}
    below = {"yref": "paper", "y": 0, "yanchor": "top", "showarrow": False, "font": font, "borderpad": 0}
    ticks = {place: labels.escape(name) for place, name in short.items() if place not in stacked}
    return {
        "xaxis": style.axis(
            tickvals=list(ticks),
            ticktext=list(ticks.values()),
            showticklabels=bool(ticks),
            tickangle=0 if flat else -90,
            tickfont=font,
            range=[-0.5, len(names) - 0.5],
        ),
        "annotations": [
            {**below, "x": x, "text": "<br>".join(map(labels.escape, name))} for x, name in stacked.items()
        ],
        "margin": {
            **style.MARGIN,
            "r": 2 if every == 1 else 8,
            "b": 4 + 16 * max(map(len, stacked.values()), default=0),
        },
    }


def named_rows(rows: list[str], most: int, first: int = 0) -> dict[str, Any]:
    every = max(1, -(-len(rows) // most))
    text = [labels.escape(labels.shorten(row, 11)) for row in rows[::every]]
    ticks = {"tickvals": list(range(first, first + len(rows), every)), "ticktext": text, "tickfont": {"size": 11}}
    return style.axis(**ticks, range=[first + len(rows) - 0.5, first - 0.5])


def with_side_title(layout: dict[str, Any], title: str, middle: float) -> dict[str, Any]:
    """In a margin of its own: Plotly leaves no room for the title of an axis without tick labels."""
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": middle, "xanchor": "right", "yanchor": "middle"}
    note = {**place, "text": title, "textangle": -90, "showarrow": False, "font": {"size": 12}}
    return {**layout, "annotations": [*layout["annotations"], note], "margin": {**layout["margin"], "l": TITLE_PIXELS}}
