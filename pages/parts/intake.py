"""The data of Corpus and Evaluate."""

import streamlit as st

from pages.parts import picker, sidebar
from pages.parts.frame import write
from pages.parts.state import workspace
from sentemb_core.files.collection import Collection, Kind
from sentemb_core.files.samples import sample


def draw() -> Collection:
    current = workspace()
    with st.sidebar:
        sidebar.draw_title()
        names = [f"{name}-{language}" for name in ("tickets", "rated", "duplicates") for language in ("en", "zh")]
        st.selectbox(
            "Data", names, key="data", on_change=lambda: setattr(current, "collection", sample(st.session_state.data))
        )
        picker.draw()
    current.collection = current.collection or sample(f"tickets-{current.language}")
    write(current.collection.name, "small")
    return current.collection


def ask_for(slot: str, kind: Kind) -> Collection | None:
    return None
