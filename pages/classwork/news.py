"""Tells students on any page that the teacher has opened a vote. `assets/page/class_news.js` watches for it."""

from contextlib import suppress

import streamlit as st

from pages.classwork.roles import is_teacher
from pages.state import services
from pages.state.classroom import CLASS_PAGE, NEWS_PATH, news
from pages.state.visitor import workspace
from pages.ui.assets import read_assets
from pages.ui.text import literal, say
from sentemb_core.errors import SentembError

_watcher = st.components.v2.component("sentemb_class_news", js=read_assets("class_news.js"))


@st.fragment
def draw(page: str, seen: dict[str, str]) -> None:
    """`seen` is the news from before the page was drawn. Most pages need only this part drawn again when it changes."""
    now, watched = news(), ["poll", "exercises"] if page == CLASS_PAGE else ["poll"]
    if page in ("learn", CLASS_PAGE) and any(now.get(name) != seen.get(name) for name in watched):
        st.rerun()
    data = {"path": NEWS_PATH, "seen": {name: now.get(name) for name in watched}}
    _watcher(key="class_news", data=data, on_changed_change=lambda: None)
    if now.get("poll"):
        with suppress(SentembError):
            _offer_to_follow(page)


def _offer_to_follow(page: str) -> None:
    from sentemb_core.lessons.library import library  # it imports torch, which the first paint need not wait for

    poll = services.classroom().polls.current()
    if not poll or (page, workspace().learn.lesson) == ("learn", poll.lesson):
        return
    if file := library().lessons.get(poll.lesson):
        key = "class.back_to_vote" if is_teacher() else "class.follow"
        label = say(key, title=literal(file.version_for(workspace().language).title))
        with st.container(key="class-follow"):
            st.page_link("pages/learn.py", label=label, query_params={"lesson": poll.lesson})
