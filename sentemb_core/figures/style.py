"""The colours and layout that all figures share. Those that a notebook needs too are defined with the explanations."""

from functools import lru_cache
from typing import Any

from plotly.colors import sample_colorscale

from sentemb_core.models.explaining.colours import BLUE, ORANGE, SIGNED, Scale
from sentemb_core.models.explaining.colours import POSITIVE as POSITIVE
from sentemb_core.models.explaining.colours import text_colour_on as text_colour_on

# `{"data": traces, "layout": settings}`, as plotly.js reads it. Plotly's own Figure class is not used, because its
# checks and copies took half of a rerun. Its shorthands, such as `marker_size`, therefore do not work here.
Figure = dict[str, Any]

SOLID_BLUE, SOLID_ORANGE = f"rgb({BLUE})", f"rgb({ORANGE})"
FOCUS = "#e7298a"  # highlights what the user has chosen
MARK = "#14181d"  # for marks drawn over a heatmap
_MARGIN = {"l": 2, "r": 2, "t": 2, "b": 2, "pad": 2}
_SENTENCE_RAMP = ("#5a3d9e", "#3b6fc4", "#1f9e9a", "#6cc04a", "#f2c71d", "#f08a24")
COSINE = Scale(SIGNED, -1, 1)


@lru_cache(maxsize=32)
def sentence_colours(count: int) -> tuple[str, ...]:
    """Give each sentence a colour by its position in the list, so that it has the same colour under every method."""
    return tuple(sample_colorscale(list(_SENTENCE_RAMP), [index / max(1, count - 1) for index in range(count)]))


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> Figure:
    """Make a figure. `layout` replaces the default settings, and its `margin` only the sides that it names."""
    hover = {"hovermode": "closest", "hoverlabel": {"align": "left", "font": {"size": 12}}}
    defaults = {"height": height, "showlegend": False, "dragmode": False, **hover}
    return {"data": traces, "layout": defaults | layout | {"margin": _MARGIN | layout.get("margin", {})}}
