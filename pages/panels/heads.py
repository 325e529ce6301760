"""The head of each method's column, where the method is loaded and run. A failure stays in its own column."""

import streamlit as st

from pages.panels import cards, encoding
from pages.state import services
from pages.ui.layout import head_columns
from pages.ui.text import say, write, write_lines
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import SentembError
from sentemb_core.panels.comparison import Comparison
from sentemb_core.panels.surface import Place, columns_for
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.explain import ExplainPart

_UMAP_WAIT = 0.6  # seconds; a running worker maps a few sentences sooner, so PCA need not flash up first


def draw_heads(entries: list[Entry], shown: ComparePart, explain: ExplainPart) -> Comparison:
    """Introduce the methods, run them on the sentences, and return what the panels need."""
    services.result_cache().loaded.keep_together(entries)
    across, links, notices = columns_for(len(entries)), {}, {}
    for entry in head_columns(entries):
        links[entry.id] = introduce(entry)
        notices[entry.id] = st.container(gap="xsmall")
    encoding.cancel_all_but(list(notices))
    results = {}
    for entry in entries:
        with notices[entry.id]:
            try:
                if found := encoding.encode(entry, shown.sentences):
                    results[entry.id] = found
            except SentembError as error:
                write(error, "error")
    for method_id, found in results.items():
        if found.card:
            with links[method_id]:
                cards.draw_button(found.entry, found.card)
    server = services.result_cache(), services.explainer(), services.umap()
    return Comparison(entries, results, across, shown, *server, _UMAP_WAIT, explain)


def introduce(entry: Entry) -> Place:
    """Draw a method's name, description and formula. Returns its line of links, where the card's link goes later."""
    write_lines((entry.text("name"), "name"), (entry.text("about"), "small"))
    links = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with links, st.popover(say("column.formula"), type="tertiary"):
        st.latex(entry.formula)
        method_id = None if entry.family == "built" else entry.id  # a built method's id is a random string
        source = " · ".join(filter(None, [method_id, entry.recipe.model, entry.paper]))
        write_lines((entry.symbols, "small"), (source, "small"))
    return links
