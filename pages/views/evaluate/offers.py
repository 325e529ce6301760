"""The buttons under the advice, each of which acts on it in one click."""

from collections.abc import Sequence

import streamlit as st

from pages.state import services
from pages.state.visitor import method_name, visitor, workspace
from pages.ui.text import say, write
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.evaluation.advice import can_read
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.standings import listed
from sentemb_core.evaluation.stronger import search_preset, with_downloads, with_room_for
from sentemb_core.messages import Message
from sentemb_core.panels.surface import Place


def draw(board: Leaderboard) -> Place:
    """Returns the row of buttons, so that another can be added to it."""
    chosen = workspace().methods
    preset = search_preset(board) if board.task.kind == "retrieval" else []
    offers_preset = not {*preset} <= {*chosen}
    with st.container(gap="xsmall", key="offers"):
        with (row := st.container(horizontal=True, gap="xsmall")):
            if stronger := [entry.id for entry in board.stronger_methods if entry.id not in chosen]:
                label, methods = say("offer.stronger", count=len(stronger)), with_room_for(stronger, chosen, board)
                st.button(label, type="primary", key="add-stronger", on_click=choose, args=(methods,))
            if unable := [each.id for each in board.entrants if each.id in chosen and not can_read(each)]:
                able = [name for name in chosen if name not in unable]
                st.button(say("offer.remove", count=len(unable)), key="remove-unable", on_click=choose, args=(able,))
            if offers_preset:
                st.button(say("offer.preset"), key="search-preset", on_click=choose, args=(preset,))
        if offers_preset:
            names, entries = [method_name(name) for name in preset], [BY_ID[name] for name in preset]
            write(with_downloads(Message("offer.about_preset", methods=listed(names)), entries, names), "small")
    return row


def choose(methods: Sequence[str]) -> None:
    """Compare these methods. If that drops one that was chosen, the page says which, and offers Undo."""
    for name in {*methods} - {*workspace().methods}:
        services.downloads().retry(visitor().entry(name))
    if dropped := [method_name(name) for name in workspace().methods if name not in methods]:
        with visitor().undoable(Message("offer.dropped", methods=listed(dropped))):
            workspace().set_methods(methods)
    else:
        workspace().set_methods(methods)
