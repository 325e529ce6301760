"""The teacher's list of what students have handed in."""

from contextlib import suppress
from functools import partial

import streamlit as st

from pages.classwork.handing_in import title_of
from pages.classwork.roles import carry_out_as_teacher
from pages.share.class_board import open_work
from pages.state import services
from pages.state.visitor import visitor
from pages.ui.exports import csv_button
from pages.ui.text import ago, say, write, write_lines
from pages.ui.widgets import choose
from pages.views.classroom.state import ClassView
from sentemb_core.classroom.export import submissions_csv
from sentemb_core.classroom.hand_ins import HandIn
from sentemb_core.errors import SentembError
from sentemb_core.runtime.digest import digest

_ALL = ""


def draw() -> None:
    hand_ins, state = services.classroom().hand_ins, visitor().state_of(ClassView)
    everything = hand_ins.submissions()
    _watch(len(everything))
    if not services.access().store and services.access().shared:
        write(say("class.submissions.not_kept"), "warning")
    if not everything:
        write(say("class.submissions.none"), "note")
        return
    titles = {_ALL: say("class.submissions.all")} | {title: title for title in map(title_of, everything)}
    title = state.listed if state.listed in titles else _ALL
    listed = [each for each in everything if title in (_ALL, title_of(each))]
    with st.container(horizontal=True, vertical_alignment="center"):
        label = say("class.submissions.which")
        choose(st.selectbox, "listed", label, titles, title, partial(setattr, state, "listed"), width=320)
        csv_button(say("class.submissions.export"), lambda: submissions_csv(hand_ins.submissions()), "submissions")
        # The keys change with the list, which closes the question. No click deletes what it was not asked about.
        mark = digest(each.id for each in listed)[:16]
        with st.popover(say("class.submissions.delete"), key=mark, on_change="rerun"):
            write(say("class.submissions.delete_about", count=len(listed)), "small")
            delete = partial(carry_out_as_teacher, hand_ins.remove, [each.id for each in listed], "", True)
            st.button(say("class.submissions.delete_yes"), key=f"delete-{mark}", on_click=delete)
    names = {each.name for each in listed}
    write(say("class.submissions.count", count=len(listed), names=len(names)), "small")
    for submission in listed[: state.rows]:
        _draw_row(submission)
    if len(listed) > state.rows:
        more = partial(setattr, state, "rows", state.rows + 2 * ClassView.rows)
        st.button(say("class.submissions.more"), key="more-submissions", on_click=more)


def _draw_row(submission: HandIn) -> None:
    work = submission.summary
    facts = [
        title_of(submission),
        say("class.submissions.attempt", number=submission.attempt, when=ago(submission.sent_at)),
    ]
    if work.reached_goal is not None:
        facts.append(say(f"class.submissions.{'reached' if work.reached_goal else 'not_reached'}"))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"submission-{submission.id}"):
        write_lines((submission.name, "label"), (" · ".join(facts), "small"), (submission.comment, "typed"))
        st.button(say("share.open"), key=f"open-{submission.id}", on_click=open_work, args=(submission,))


@st.fragment(run_every=3)
def _watch(count: int) -> None:
    with suppress(SentembError):
        if services.classroom().hand_ins.count_submissions() != count:
            st.rerun()
