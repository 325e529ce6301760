"""Showing a Plotly figure, and acting on a click on it."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from pages.parts.state import workspace

_CONFIG = {"displayModeBar": False, "doubleClick": False, "showTips": False}


def show(figure: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(figure, key=key, config=_CONFIG, alt=description)


def show_clickable(
    figure: go.Figure, key: str, description: str, on_click: Callable[..., object] | None = None
) -> None:
    """`on_click` gets the numbers that a point carries as its custom data. By default they move the focus."""
    # A chart remembers its selection and takes a second click on it as a deselection, so each click starts it afresh.
    current = workspace()
    key = f"{key}-{current.clicks}"

    def click() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if "customdata" in point:
                (on_click or current.move_focus)(*map(int, point["customdata"]))
        current.clicks += 1

    st.plotly_chart(figure, key=key, config=_CONFIG, alt=description, on_select=click, selection_mode="points")
