"""The two bare Streamlit pages that the app is timed against. `BARE_FIGURES` names the first one's figures."""

import json
import os
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def precomputed(path: str) -> dict[str, list[go.Figure]]:
    """By the text that they were made from."""
    return {text: [go.Figure(spec) for spec in specs] for text, specs in json.loads(Path(path).read_bytes()).items()}


def redraw(figures: dict[str, list[go.Figure]]) -> None:
    st.set_page_config(layout="wide")
    text = st.sidebar.text_area("Sentences", next(iter(figures)), height=240)
    for start in range(0, len(figures[text]), 4):
        for column, figure in zip(st.columns(4), figures[text][start:], strict=False):
            column.plotly_chart(figure, config={"displayModeBar": False})


def one_chart() -> None:
    import torch

    st.plotly_chart(go.Figure(go.Heatmap(z=torch.rand(12, 12).numpy())))


if path := os.environ.get("BARE_FIGURES"):
    redraw(precomputed(path))
else:
    one_chart()
