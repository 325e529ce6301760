"""The colours of explanations, on the pages and in notebooks. Colour-blind readers can tell blue from orange."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLUE, ORANGE = "33, 113, 181", "230, 97, 1"  # red, green and blue, to go inside `rgb()` or `rgba()`
SIGNED = ("#9a3f00", "#ee9440", "#f4f6f8", "#63a4d4", "#0b3d7a")
POSITIVE = SIGNED[2:]


@dataclass(frozen=True)
class Scale:
    """A colour scale, whose colours are spread evenly over the values from `low` to `high`."""

    colours: tuple[str, ...]
    low: float
    high: float

    def end_labels(self) -> tuple[str, str]:
        """Return `low` and `high` as a legend writes them, with two significant digits."""
        low, high = (f"{float(f'{end:.2g}'):g}".replace("-", "\u2212") for end in (self.low, self.high))
        return low, high

    def heatmap(self, values: Any, **settings: Any) -> dict[str, Any]:
        """Return a heatmap trace that shows a table of values on this scale."""
        stops = [[index / (len(self.colours) - 1), colour] for index, colour in enumerate(self.colours)]
        scale = {"colorscale": stops, "zmin": self.low, "zmax": self.high, "showscale": False}
        return {"type": "heatmap", "z": values, **scale, **settings}

    def channels_at(self, values: list[float]) -> NDArray[np.uint8]:
        """Return a row of red, green and blue for each value."""
        stops = np.linspace(self.low, self.high, len(self.colours))
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours]).T
        return np.column_stack([np.interp(values, stops, channel) for channel in channels]).round().astype(np.uint8)

    def colours_at(self, values: list[float]) -> list[str]:
        """Return the colour that the heatmap gives to each value."""
        return [f"rgb({red}, {green}, {blue})" for red, green, blue in self.channels_at(values).tolist()]


@lru_cache(maxsize=4096)
def text_colour_on(colour: str) -> str:
    """Choose black or white for text on this `rgb(…)`. The contrast, by WCAG's measure, is then never below 4.5."""
    channels = map(float, colour.removeprefix("rgb(").removesuffix(")").split(","))
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in channels)
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#fff"
