"""Navigation. The entry point is a callable, which keeps Streamlit from discovering `pages/` by itself."""

import streamlit as st

from pages.parts import frame, services


def main() -> None:
    frame.open_page()
    compare = st.Page("pages/compare.py", title=frame.say("page.compare"), default=True)
    others = [st.Page(f"pages/{name}.py", title=frame.say(f"page.{name}")) for name in ("explain", "build")]
    st.navigation([compare, *others], position="top").run()


app = st.App(main, lifespan=services.lifespan)
