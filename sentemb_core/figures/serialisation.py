"""Turns a figure or an illustration into the JSON that the browser draws."""

import base64

import numpy as np
from plotly.io.json import to_json_plotly
from pydantic_core import PydanticSerializationError, to_json

from sentemb_core.figures.caption import Caption
from sentemb_core.figures.illustration import Illustration
from sentemb_core.figures.style import Figure


def plain_json(value: object) -> str:
    """Every `<` is escaped, so that no user's text can end a `<script>` that holds the JSON."""
    try:
        text = to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist()).decode()
    except PydanticSerializationError:  # only Plotly's slower encoder can write half of a surrogate pair
        text = to_json_plotly(value)
    return text.replace("<", "\\u003c")


def figure_json(figure: Figure, caption: Caption | None = None) -> str:
    packed = {"data": [_pack_arrays(trace) for trace in figure["data"]], "layout": figure["layout"]}
    return plain_json(packed | {"caption": caption.as_json()} if caption else packed)


def illustration_json(illustration: Illustration) -> str:
    """An array becomes a list, rounded to six places."""
    return plain_json(_round_arrays(vars(illustration)))


def _round_arrays(value: object) -> object:
    if isinstance(value, dict):
        return {key: _round_arrays(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_round_arrays, value)]
    if isinstance(value, np.ndarray):
        return (value.astype(float).round(6) if value.dtype.kind == "f" else value).tolist()
    return value


def _pack_arrays(value: object) -> object:
    """Write NumPy arrays as plotly.js's typed arrays, which are a third as long as the numbers written out."""
    if isinstance(value, dict):
        return {key: _pack_arrays(item) for key, item in value.items()}
    if not isinstance(value, np.ndarray) or value.size == 0:
        return value
    dtype = "f8" if value.dtype == np.float64 else "f4"
    content = base64.b64encode(value.astype(f"<{dtype}").tobytes()).decode()
    return {"dtype": dtype, "bdata": content, "shape": ", ".join(map(str, value.shape))}
