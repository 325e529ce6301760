"""The leaderboard view: the advice, the table of scores, charts of the intervals and the speeds, downloads and code."""

import re
from functools import partial

import streamlit as st

from pages.panels.page_surface import PageSurface
from pages.state.visitor import visitor, workspace
from pages.ui.exports import csv_button, download_button
from pages.ui.text import literal, say, write
from pages.views.evaluate import controls, hybrids, offers, scores, trial
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.retrieval.exports import trec_qrels, trec_run
from sentemb_core.evaluation.tables import answers_csv, board_csv, rankings_of
from sentemb_core.panels.evaluation.leaderboard import draw_advice, draw_leaderboard, draw_usage
from sentemb_core.workspace.method_files import named_file
from sentemb_core.workspace.own_entries import OwnEntry


def draw(board: Leaderboard) -> None:
    surface, is_search = PageSurface(), board.task.kind == "retrieval"
    is_unfinished = scores.is_unfinished(board.entrants)
    draw_advice(surface, board, len(workspace().methods), is_unfinished)
    with offers.draw(board):
        if board.stronger_methods:
            trial.draw_start_button(board.task)
    with st.container(gap="xsmall"):
        draw_leaderboard(surface, board, is_unfinished)
    with st.container(horizontal=True):
        csv_button(say("evaluate.download.leaderboard"), partial(board_csv, board), "leaderboard")
        every_row = say("evaluate.download.queries" if is_search else "evaluate.download.predictions")
        csv_button(every_row, partial(answers_csv, board, only_errors=False), "predictions")
        st.button(say("leaderboard.time_again"), on_click=scores.forget_speeds)
    if is_search:
        hybrids.draw(board)
        _offer_trec_files(board)
    with st.container(gap="xsmall", key="usage"):
        if entrant := board.method_to_use:
            draw_usage(surface, board, entrant)
            _offer_own_methods({source.name for source in entrant.sources if source.is_download})


def _offer_own_methods(file_names: set[str]) -> None:
    """Offer the files that the code loads."""
    for entry in visitor().entries():
        if isinstance(entry, OwnEntry) and entry.file_name in file_names:
            label, make = say("usage.save", file=literal(entry.file_name)), partial(named_file, entry)
            download_button(
                label, make, entry.file_name, f"use-{entry.id}", "application/zip", icon=":material/download:"
            )


def _offer_trec_files(board: Leaderboard) -> None:
    choices, search = workspace().evaluate, board.task.search
    entrant, _ = board.picked(choices.method)
    write(say("trec.title"), "step")
    write(say("trec.about"), "small")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {each.id: each.name for each in board.ranked}
        controls.menu("method", names, entrant.id, partial(setattr, choices, "method"))
        run = partial(trec_run, search, rankings_of([entrant])[entrant.id], entrant.id)
        stem = "-".join(re.findall(r"[^\W_]+", entrant.name)) or "run"
        look = {"media_type": "text/plain", "icon": ":material/download:"}
        download_button(say("trec.run"), run, f"{stem}.run", "trec-run", **look)
        download_button(say("trec.qrels"), partial(trec_qrels, search), "qrels.txt", "trec-qrels", **look)
