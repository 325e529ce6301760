"""Where methods disagree: two tables of method against method, and the sentences that they see most differently."""

from functools import partial

import streamlit as st

from pages.parts import charts, images, tasks
from pages.parts.corpus.desk import Desk, offer_csv
from pages.parts.frame import say, section, side_by_side, write
from pages.parts.state import workspace
from sentemb_core.corpus import tables
from sentemb_core.corpus.agreement import FEWEST, Agreement, agreement
from sentemb_core.corpus.index import NOBODY
from sentemb_core.figures.corpus_tables import method_table
from sentemb_core.figures.labels import shorten

_MOST_LISTED = 8


def draw(desk: Desk) -> None:
    if len(desk.with_vectors) < 2:
        write(say("agreement.need_two"), "note")
        return
    if (clouds := desk.clouds()) is None:
        return
    compared = tuple(clouds.values())
    job = tasks.start(("agreement", ""), compared, partial(agreement, compared), any(map(desk.is_heavy, clouds)))
    if found := tasks.outcome(("agreement", ""), job):
        _tables(desk, found)
        _changing(desk, found)
    elif job.state == "done":
        write(say("agreement.too_few", least=FEWEST), "note")


def _tables(desk: Desk, found: Agreement) -> None:
    names, values = list(map(desk.name, desk.with_vectors)), {"overlap": found.overlap, "cka": found.cka}
    for kind in side_by_side(list(values), [f"table-{kind}" for kind in values], 2):
        title = say(f"agreement.{kind}")
        write(title, "label")
        charts.show(method_table(names, values[kind], as_share=kind == "overlap"), kind, title)
        write(say(f"agreement.{kind}_help", count=found.count), "small")
        with st.container(horizontal=True, vertical_alignment="center"):
            offer_csv(partial(tables.method_table_csv, names, values[kind]), kind, f"{kind}-csv")
            images.offer(kind, title, kind)
    write(say("agreement.sample", count=len(desk.sample.rows)), "small")


def _changing(desk: Desk, found: Agreement) -> None:
    sentences, rows, methods = desk.collection.sentences, desk.sample.rows, desk.with_vectors
    section("changing")
    for place in found.changing[:_MOST_LISTED].tolist():
        text = sentences[rows[place]]
        nearest = [None if other == NOBODY else sentences[rows[other]] for other in found.nearest[:, place]]
        with st.container(gap="xsmall", border=True, key=f"changing-{place}"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                write(f"{rows[place] + 1}. {shorten(text, 300)}", "label")
                with st.container(width="content"):
                    write(say("agreement.shared", share=found.shared[place]), "small")
                sent = [text, *dict.fromkeys(filter(None, nearest))]
                st.button(say("corpus.explain"), key=f"explain-{place}", on_click=workspace().explain, args=(sent,))
            keys = [f"nearest-{place}-{method}" for method in methods]
            for method, other in side_by_side(list(zip(methods, nearest, strict=True)), keys, desk.across):
                write(f"{desk.name(method)} → {shorten(other, 200) if other else say('changing.none')}", "small")
    desk.warn_of_refits()
