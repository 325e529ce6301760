"""Showing a Plotly figure, and turning a click on it into a new focus."""

import plotly.graph_objects as go
import streamlit as st

from pages.parts.state import workspace

_CONFIG = {"displayModeBar": False, "doubleClick": False, "showTips": False}


def show(figure: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(figure, key=key, config=_CONFIG, alt=description)


def show_clickable(figure: go.Figure, key: str, description: str) -> None:
    """Points carry `[focus]` or `[focus, partner]` as their custom data."""
    # A chart remembers its selection and takes a second click on it as a deselection, so each click starts it afresh.
    key = f"{key}-{workspace().clicks}"

    def move() -> None:
        for point in st.session_state[key].selection.points[:1]:
            workspace().move_focus(*map(int, point["customdata"]))

    st.plotly_chart(figure, key=key, config=_CONFIG, alt=description, on_select=move, selection_mode="points")
