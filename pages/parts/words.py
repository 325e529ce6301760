"""The focus sentence, and each method's token heatmap of it."""

import streamlit as st

from pages.parts import charts, services
from pages.parts.columns import Board
from pages.parts.frame import say, section, write
from pages.parts.state import mirror, workspace
from sentemb_core.analysis.cache import digest
from sentemb_core.figures.heatmap import token_heatmap, token_windows, view_scale
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.markup import legend, tinted_sentence
from sentemb_core.methods.explanation import Explanation, View


def draw_focus() -> None:
    current = workspace()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="focus"):
        with st.container(width="content"):
            write(say("focus.label"), "name")
        st.selectbox(
            say("focus.label"),
            range(len(current.sentences)),
            format_func=lambda index: f"{index + 1}. {shorten(current.sentences[index], 200)}",
            label_visibility="collapsed",
            **mirror(f"focus-{digest(current.sentences)[:12]}", current.focus, current.move_focus),
        )


def draw(board: Board) -> None:
    current = workspace()
    section("words")
    explained = {}
    for column in board.row("words"):
        with st.spinner(say("column.working")):
            explanation = explained[column.entry.id] = services.workbench().explain(column, current.focus)
        st.html(tinted_sentence(current.sentences[current.focus], explanation, current.language))
        write(explanation.meaning, "small")
    # A row of their own, so that the heatmaps line up however the sentences above them wrap.
    for column in board.row("heatmap", labelled=board.wraps):
        if any(not token.unread for token in explained[column.entry.id].tokens):
            _heatmap(column.entry.id, explained[column.entry.id], board.pixels)
        elif explained[column.entry.id].tokens:
            write(say("words.all_unknown"), "small")


def _heatmap(method: str, explanation: Explanation, pixels: int) -> None:
    language = workspace().language
    picture = st.container(gap="xsmall")
    view = _choose_view(method, explanation.views)
    windows = token_windows(len(explanation.tokens), pixels)
    window = windows[0]
    if len(windows) > 1 and view.style != "bits":
        names = {w: say("words.window", first=w.start + 1, last=w.stop, count=len(explanation.tokens)) for w in windows}
        key = f"window-{method}-{language}-{len(explanation.tokens)}-{len(windows)}"
        label = say("words.window_label")
        window = st.selectbox(label, windows, format_func=names.__getitem__, key=key, label_visibility="collapsed")
    with picture:
        caption = view.title.render(language)
        charts.show(token_heatmap(explanation, view, window, pixels, language), f"tokens-{method}", caption)
        if view.style == "bits":
            write(say("caption.bits"), "small")
        else:
            st.html(legend(view_scale(view), say("caption.attention") if view.style == "attention" else caption))


def _choose_view(method: str, views: dict[str, View]) -> View:
    if len(views) == 1:
        return next(iter(views.values()))
    language = workspace().language
    names = {
        name: say(f"view_name.{name}") if name.isalpha() else v.title.render(language) for name, v in views.items()
    }
    name = st.selectbox(
        say("words.view_label"),
        list(views),
        format_func=names.__getitem__,
        key=f"view-{method}-{language}",
        label_visibility="collapsed",
        persist_state="session",
    )
    return views[name]
