"""Compare: one column for each method, one row for each panel, and one focus sentence for them all."""

from dataclasses import replace

import streamlit as st

from pages import sidebar
from pages.classwork import exercise
from pages.panels.focus import choose_focus
from pages.panels.heads import draw_heads
from pages.panels.page_surface import PageSurface
from pages.state.visitor import visitor, workspace
from pages.ui.text import say, write
from sentemb_core.analysis.notices import wordless_warning
from sentemb_core.panels.registry import compare_panels
from sentemb_core.text.examples import examples

has_something_to_show = sidebar.draw()
asked = exercise.draw_question()
if has_something_to_show:
    shown = workspace().compare
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
            choose_focus(shown)
            if shown.example:
                write(say(f"example.{examples()[shown.example].point}.point"), "note")
        if warning := wordless_warning(shown.sentences):
            write(warning, "warning")
        comparison = draw_heads(visitor().entries(), shown, workspace().explain)
        comparison = replace(comparison, links_to_explain=True, shows_verdicts=True)
    if asked:
        exercise.draw_progress(*asked, comparison.results)
    if comparison.results:
        places = {panel: st.container(gap="xsmall") for panel in compare_panels()}
        # The browser needs longest for the matrices, so it gets them first and draws while the rest is worked out.
        for panel in sorted(places, key=lambda panel: panel.name != "matrix"):
            with places[panel]:
                panel.draw(PageSurface(), comparison)
