"""The frame around every page. It is a callable, which keeps Streamlit from discovering `pages/` by itself."""

import streamlit as st
from starlette.middleware import Middleware

from pages.classwork import news, roles
from pages.share import button, incoming, notices
from pages.state import classroom, services, tab
from pages.state.classroom import CLASS_PAGE
from pages.state.cookie import CookieMiddleware
from pages.state.hosting import PublicNameMiddleware
from pages.state.lifespan import lifespan
from pages.state.visitor import take_place_in_line, visitor, workspace
from pages.ui import charts, corpus_maps, page_controls, quick_widgets, typed_text, widgets
from pages.ui.assets import style
from pages.ui.text import say, write_lines
from pages.views.train import runs
from pages.workspaces import actions, browser, late_edits, menu
from pages.workspaces import notices as saving_notices
from sentemb_core.paths import APP_FOLDER, ASSETS
from sentemb_core.workspace.data import PAGES

_LANGUAGE_TAGS = {"en": "en", "zh": "zh-CN"}  # without its tag, Chinese may be drawn in a Japanese font


def main() -> None:
    take_place_in_line()
    if tab.is_private_on_shared_server():
        return write_lines((say("hosting.became_shared"), "error"))
    late_edits.note()
    actions.start_afresh_if_asked()
    if is_restored := tab.restore():
        roles.sign_in_if_asked()
        actions.carry_out_requests()
    st.set_page_config(page_title=say("page.title"), page_icon=str(ASSETS / "page" / "icon.svg"), layout="wide")
    style("page", "workspaces", "keyboard", "phone")
    runs.collect()
    above = st.container(key="above", gap=None)
    with above:
        _set_language(workspace().language)
        charts.preload()
        memory = st.container(gap=None)
        with st.container():
            if is_restored:
                incoming.receive(actions.open_as_new)
    pages = {n: st.Page(APP_FOLDER / "pages" / f"{n}.py", title=say(f"page.{n}"), default=n == PAGES[0]) for n in PAGES}
    class_file = APP_FOLDER / "pages" / "classroom.py"
    pages[CLASS_PAGE] = st.Page(class_file, title=say("page.class"), url_path=CLASS_PAGE)
    page = st.navigation(list(pages.values()), position="top" if is_restored else "hidden")
    with memory:
        if not is_restored:
            return browser.ask()
        browser.tell()
        typed_text.draw()
    page_name, seen_news = page.url_path or PAGES[0], classroom.news()
    if has_work := page_name != CLASS_PAGE:  # the Class page shows nothing of a workspace, so none opens on it
        workspace().page = page_name
    wanted, visitor().going_to = visitor().going_to, None
    if wanted not in (None, page_name):
        st.switch_page(pages[wanted])
    if page_name != "learn":
        st.query_params.pop("lesson", None)
    with widgets.delivering(page_name):
        with above:
            page_controls.draw(page_name)
            menu.draw()
            button.draw(is_offered=has_work)
            saving_notices.draw()
            notices.draw()
        with st.container(key=f"page-{page_name}"):
            page.run()
    with memory:
        if services.access().board:
            news.draw(page_name, seen_news)
        late_edits.take_in()
        browser.watch_saving()


def _set_language(language: str) -> None:
    """Set the page's `lang` attribute. In Chinese, also translate Streamlit's own words."""
    with st.container(key="page_language"):
        script = f'<script>document.documentElement.lang = "{_LANGUAGE_TAGS[language]}"</script>'
        st.html(script, unsafe_allow_javascript=True)
        if language == "zh":
            style("chinese")


quick_widgets.install()
app = st.App(
    main,
    lifespan=lifespan,
    routes=[*charts.SCRIPT_ROUTES, classroom.NEWS_ROUTE, corpus_maps.POINTS_ROUTE],
    middleware=[Middleware(PublicNameMiddleware), Middleware(CookieMiddleware)],
)
