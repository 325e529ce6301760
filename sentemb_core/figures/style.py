"""Colours and layout that all figures share. Scales are blue and orange, which colour-blind readers tell apart."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import plotly.graph_objects as go
from plotly.colors import sample_colorscale, unlabel_rgb

BLUE, ORANGE = "33, 113, 181", "230, 97, 1"
FOCUS = "#e7298a"
_ZERO = "#f4f6f8"
SIGNED = ("#9a3f00", "#ee9440", _ZERO, "#63a4d4", "#0b3d7a")
POSITIVE = SIGNED[2:]
MUTED = ("#ffffff", "#8b949e")
_SENTENCE_RAMP = ("#5a3d9e", "#3b6fc4", "#1f9e9a", "#6cc04a", "#f2c71d", "#f08a24")


@dataclass(frozen=True)
class Scale:
    colours: tuple[str, ...]
    low: float
    high: float

    def for_heatmap(self) -> dict[str, Any]:
        stops = [[index / (len(self.colours) - 1), colour] for index, colour in enumerate(self.colours)]
        return {"type": "heatmap", "colorscale": stops, "zmin": self.low, "zmax": self.high, "showscale": False}


COSINE = Scale(SIGNED, -1, 1)


@lru_cache(maxsize=32)
def sentence_colours(count: int) -> tuple[str, ...]:
    """One colour a sentence, by its place in the list: the same under every method, and owing nothing to any."""
    return tuple(sample_colorscale(list(_SENTENCE_RAMP), [index / max(1, count - 1) for index in range(count)]))


def ink_on(colour: str) -> str:
    red, green, blue = unlabel_rgb(colour)
    return "#111" if 0.299 * red + 0.587 * green + 0.114 * blue > 140 else "#fff"


def axis(**settings: Any) -> dict[str, Any]:
    """Numeric, because repeated labels would merge the categories of a categorical axis."""
    plain = {"type": "linear", "showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True}
    return {**plain, "ticks": "", "tickfont": {"size": 12}, **settings}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    shared = {
        "height": height,
        "margin": {"l": 2, "r": 2, "t": 2, "b": 2, "pad": 2},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "font": {"size": 12}},
        "dragmode": False,
    }
    return go.Figure(traces, {**shared, **layout})
