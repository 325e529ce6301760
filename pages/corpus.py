"""Corpus: many sentences under several methods, mapped, searched, compared and taken away."""

from functools import partial

import streamlit as st

from pages.parts import encodings, intake
from pages.parts.corpus import agreement, downloads, duplicates, maps, search
from pages.parts.corpus.desk import Desk, Settings
from pages.parts.frame import say
from pages.parts.state import workspace
from pages.parts.widgets import switch

VIEWS = {"maps": maps, "search": search, "duplicates": duplicates, "agreement": agreement, "downloads": downloads}

current = workspace()
settings = current.kept(Settings)
with st.container(gap="xsmall"):
    collection = intake.draw()
    ready = encodings.draw_heads(collection)
    if ready:
        names = {view: say(f"corpus.{view}") for view in VIEWS}
        switch(say("corpus.views"), names, settings.view, partial(setattr, settings, "view"))
        with st.container(gap="xsmall", key=f"view-{settings.view}"):
            VIEWS[settings.view].draw(Desk(collection, ready, settings))
