"""A figure that skips Plotly's checks and copies on its way to the browser, where they took half of a rerun."""

import base64
from typing import Any

import numpy as np
import plotly.graph_objects as go


class Sketch(go.Figure):
    """Any use but `to_dict` makes it an ordinary, checked figure. Its settings must be spelt out, with no shorthand."""

    def __init__(self, traces: list[dict[str, Any]], layout: dict[str, Any]) -> None:
        self._unchecked = traces, layout

    def __getattr__(self, name: str) -> Any:
        if "_unchecked" not in vars(self):
            raise AttributeError(name)
        super().__init__(*self.__dict__.pop("_unchecked"))
        return getattr(self, name)

    def to_dict(self) -> dict[str, Any]:
        if "_unchecked" not in vars(self):
            return dict(super().to_dict())
        traces, layout = self._unchecked
        data = [{key: _packed(value) for key, value in trace.items()} for trace in traces]
        return {"data": data, "layout": dict(layout)}


def _packed(value: object) -> object:
    """plotly.js's typed array, which is a third as long as the numbers written out."""
    if not isinstance(value, np.ndarray):
        return value
    content = base64.b64encode(value.astype("<f4").tobytes()).decode()
    return {"dtype": "f4", "bdata": content, "shape": ", ".join(map(str, value.shape))}
