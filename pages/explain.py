"""Explain: why a pair gets its score, what happens inside one sentence, and what an edit would change."""

from functools import partial

import streamlit as st

from pages.parts import columns, inside, pair, sidebar, what_if
from pages.parts.frame import say
from pages.parts.state import workspace
from pages.parts.widgets import switch

QUESTIONS = {"pair": pair, "inside": inside, "what_if": what_if}

current = workspace()
if sidebar.draw():
    with st.container(gap="xsmall"):
        names = {question: say(f"{question}.title") for question in QUESTIONS}
        switch(say("page.explain"), names, current.question, partial(setattr, current, "question"))
        question = QUESTIONS[current.question]
        entries = question.draw_controls()
        board = columns.draw_heads(entries)
    if board.ready:
        question.draw(board)
