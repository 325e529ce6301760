"""A layout as a scatter plot of numbered sentences. Each point carries `[sentence]` for clicks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sentemb_core.analysis.projection import Layout
from sentemb_core.figures import labels, style
from sentemb_core.messages import Message

_REACH = 1.22  # aligned layouts lie within the unit circle; the rest is room for labels
_MOST_LABELLED = 60
_MOST_ON_HOVER = 3
_SIDES = {
    "top center": (0, 1),
    "middle right": (1, 0),
    "bottom center": (0, -1),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom left": (-1, -1),
    "bottom right": (1, -1),
    "top left": (-1, 1),
}


def sentence_map(layout: Layout, sentences: Sequence[str], focus: int, width: int, language: str) -> go.Figure:
    side = min(width + 20, 420)
    colours = style.sentence_colours(len(sentences))
    faces = [focus if focus in point else point[0] for point in layout.points]  # who stands for each point
    size = 12 if len(faces) <= _MOST_LABELLED else 7
    names = [_label(point) if len(faces) <= _MOST_LABELLED or focus in point else "" for point in layout.points]
    pixels = layout.coordinates * min(width, side) / (2 * _REACH)
    sides = place_labels(pixels, names, size, first=faces.index(focus) if focus in faces else 0)
    fully_shown = {"marker": {"opacity": 1}}
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": layout.coordinates[:, 0].tolist(),
        "y": layout.coordinates[:, 1].tolist(),
        "customdata": [[face] for face in faces],
        "text": [name if place else "" for name, place in zip(names, sides, strict=True)],
        "textposition": [place or "top center" for place in sides],
        "textfont": {"size": 12},
        "cliponaxis": False,
        "hovertext": [_hover(point, sentences, language) for point in layout.points],
        "hoverinfo": "text",
        "marker": {
            "size": [15 if face == focus else size for face in faces],
            "color": [colours[point[0]] for point in layout.points],
            "opacity": 1,
            "line": {
                "width": [3 if face == focus else 0.5 for face in faces],
                "color": [style.FOCUS if face == focus else "#888" for face in faces],
            },
        },
        "selected": fully_shown,
        "unselected": fully_shown,
    }
    hidden: dict[str, Any] = {"visible": False, "range": [-_REACH, _REACH]}
    frame = {"type": "rect", "xref": "paper", "yref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 1, "layer": "below"}
    return style.figure(
        [points],
        side,
        xaxis=style.axis(**hidden),
        yaxis=style.axis(**hidden, scaleanchor="x"),
        shapes=[{**frame, "line": {"color": "rgba(128, 128, 128, 0.35)", "width": 1}}],
    )


def place_labels(pixels: np.ndarray, names: list[str], marker: int, first: int) -> list[str | None]:
    """A side for each label on which it covers no point and no other label, or None if there is none."""
    boxes = np.column_stack([pixels, np.full((len(pixels), 2), marker / 2)])  # centre and half size
    sides: list[str | None] = [None] * len(names)
    for index in sorted((i for i, name in enumerate(names) if name), key=lambda i: i != first):
        half = np.array([3.3 * len(names[index]) + 0.5, 5.5])
        for name, direction in _SIDES.items():
            centre = pixels[index] + np.array(direction) * (half + marker / 2 + 1)
            if not (np.abs(boxes[:, :2] - centre) < boxes[:, 2:] + half).all(1).any():
                sides[index], boxes = name, np.vstack([boxes, [*centre, *half]])
                break
    return sides


def _label(point: list[int]) -> str:
    return ",".join(str(index + 1) for index in point) if len(point) <= 3 else f"{point[0] + 1} (×{len(point)})"


def _hover(point: list[int], sentences: Sequence[str], language: str) -> str:
    lines = [f"<b>{index + 1}</b> {labels.hover_text(sentences[index])}" for index in point[:_MOST_ON_HOVER]]
    if len(point) > 1:
        lines.append(Message("hover.shared_point", count=len(point)).render(language))
    return "<br>".join(lines)
