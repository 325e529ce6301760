"""Colours and layout that all figures share. Scales are blue and orange, which colour-blind readers tell apart."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

from sentemb_core.figures.sketch import Sketch

BLUE, ORANGE = "33, 113, 181", "230, 97, 1"
FOCUS = "#e7298a"
_ZERO = "#f4f6f8"
SIGNED = ("#9a3f00", "#ee9440", _ZERO, "#63a4d4", "#0b3d7a")
POSITIVE = SIGNED[2:]
PALE = ("#f0a860", _ZERO, "#7db6e0")  # signed, and light enough for dark marks to stand out on it
MARK = "#14181d"
MARGIN = {"l": 2, "r": 2, "t": 2, "b": 2, "pad": 2}
_SENTENCE_RAMP = ("#5a3d9e", "#3b6fc4", "#1f9e9a", "#6cc04a", "#f2c71d", "#f08a24")


@dataclass(frozen=True)
class Scale:
    colours: tuple[str, ...]
    low: float
    high: float

    def for_heatmap(self) -> dict[str, Any]:
        stops = [[index / (len(self.colours) - 1), colour] for index, colour in enumerate(self.colours)]
        return {"type": "heatmap", "colorscale": stops, "zmin": self.low, "zmax": self.high, "showscale": False}

    def colours_at(self, values: list[float]) -> list[str]:
        stops, channels = (
            np.linspace(self.low, self.high, len(self.colours)),
            np.array([*map(hex_to_rgb, self.colours)]),
        )
        mixed = np.column_stack([np.interp(values, stops, channel) for channel in channels.T]).round().astype(int)
        return [f"rgb({red}, {green}, {blue})" for red, green, blue in mixed.tolist()]


COSINE = Scale(SIGNED, -1, 1)


@lru_cache(maxsize=32)
def sentence_colours(count: int) -> tuple[str, ...]:
    """One colour a sentence, by its place in the list: the same under every method, and owing nothing to any."""
    return tuple(sample_colorscale(list(_SENTENCE_RAMP), [index / max(1, count - 1) for index in range(count)]))


@lru_cache(maxsize=4096)
def ink_on(colour: str) -> str:
    """Black or white, whichever has the greater contrast by WCAG's measure. That is never below 4.5."""
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in unlabel_rgb(colour))
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#fff"


def axis(**settings: Any) -> dict[str, Any]:
    """Numeric, because repeated labels would merge the categories of a categorical axis."""
    plain = {"type": "linear", "showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True}
    return {**plain, "ticks": "", "tickfont": {"size": 12}, **settings}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    return go.Figure(traces, _layout(height, layout))


def sketch(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    """For the figures that every edit redraws."""
    return Sketch(traces, _layout(height, layout))


def _layout(height: int, own: dict[str, Any]) -> dict[str, Any]:
    shared = {
        "height": height,
        "margin": MARGIN,
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "font": {"size": 12}},
        "dragmode": False,
    }
    return shared | own
