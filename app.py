"""Navigation. The entry point is a callable, which keeps Streamlit from discovering `pages/` by itself."""

import streamlit as st

from pages.parts import arrivals, charts, frame, language, services, share, state, trainings, widgets

PAGES = ("compare", "explain", "build", "corpus", "evaluate", "train", "learn")


def main() -> None:
    state.stand_in(None)
    current = state.own_workspace()
    frame.open_page()
    trainings.collect()
    above = st.container(key="above", gap=None)
    with above:
        language.announce()
        charts.preload()
        with st.container():
            arrivals.receive()
    pages = {n: st.Page(f"pages/{n}.py", title=frame.say(f"page.{n}"), default=n == PAGES[0]) for n in PAGES}
    page = st.navigation(list(pages.values()), position="top")
    current.page, wanted, current.going_to = page.url_path or PAGES[0], current.going_to, None
    if wanted not in (None, current.page):
        st.switch_page(pages[wanted])
    with widgets.delivering(current.page):
        with above:
            share.draw()
            arrivals.draw()
        with st.container(key=f"page-{current.page}"):
            page.run()


app = st.App(main, lifespan=services.lifespan, routes=[charts.SCRIPT_ROUTE])
