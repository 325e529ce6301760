"""Navigation. The entry point is a callable, which keeps Streamlit from discovering `pages/` by itself."""

import streamlit as st

from pages.parts import frame, services


def main() -> None:
    frame.open_page()
    compare = st.Page("pages/compare.py", title=frame.say("page.compare"), default=True)
    st.navigation([compare], position="top").run()


app = st.App(main, lifespan=services.lifespan)
