"""Shows a trained method's card in a dialog."""

import streamlit as st

from pages.panels.page_surface import PageSurface
from pages.ui.text import say, write
from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.published import published_scores
from sentemb_core.models.cards import Card
from sentemb_core.panels.training.card import draw_card


def draw_button(entry: Entry, card: Card) -> None:
    """Draw the button that opens the card."""
    if st.button(say("card.open"), key=f"card-{entry.id}", type="tertiary"):
        show(entry, card)


def show(entry: Entry, card: Card) -> None:
    """Open the card's dialog."""
    st.dialog(say("card.title"), width="large")(_draw_unless_damaged)(entry, card)


def _draw_unless_damaged(entry: Entry, card: Card) -> None:
    try:
        _draw(entry, card)
    except (LookupError, ValueError, TypeError):  # the card of an uploaded method may hold any values
        write(say("card.damaged"), "error")


def _draw(entry: Entry, card: Card) -> None:
    with st.container(gap="xsmall"):
        write(entry.text("name"), "name")
        tuning = card.fine_tuning
        origin = say("card.distilled" if card.tasks[0].objective == "distillation" else "card.origin")
        write(say("tuning.card_origin", name=tuning.original) if tuning else origin, "note")
        if tuning:
            write(say(f"tuning.verdict.{tuning.gains[0].verdict}"), "note")
        elif card.languages == {"en"}:
            write(say("card.zero_shot"), "note")
    draw_card(PageSurface(), entry.text("name"), card, published_scores(entry.id))
