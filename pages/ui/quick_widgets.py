"""Spares menus and text boxes from copying the whole of the session's state, which took a twentieth of each run.

Streamlit makes that copy only to look at the widget's own key. `tests/pages/test_quick_widgets.py` fails if a new
version of it does anything else with the copy.
"""

from types import SimpleNamespace

import streamlit as st
from streamlit.elements.widgets import selectbox, text_widgets

PATCHED = selectbox, text_widgets


def install() -> None:
    for module in PATCHED:
        vars(module)["get_session_state"] = lambda: SimpleNamespace(filtered_state=st.session_state)
