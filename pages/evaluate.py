"""Evaluate: which method is best on these sentences, and where it fails."""

import streamlit as st

from pages.parts import encodings, intake
from pages.parts.evaluate import board, common, confusions, errors, probes, scores
from pages.parts.frame import say, style, write
from pages.parts.state import workspace
from sentemb_core.evaluation.board import Leaderboard

VIEWS = {"board": board, "errors": errors, "confusions": confusions}

style("evaluate")
with st.container(gap="xsmall"):
    collection = intake.draw()
    with st.container(gap="xsmall"):
        task = scores.task_of(collection)
    if not workspace().methods:
        write(say("page.no_methods"), "note")
    elif task:
        ready = encodings.draw_heads(collection, task.sentences if task.is_sampled else None)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            offered = [view for view in (*VIEWS, "probes") if task.classes or view != "confusions"]
            view = common.switch("view", {view: say(f"evaluate.view.{view}") for view in offered})
            if view in VIEWS:
                with st.container(key="rank-by"):
                    write(say("evaluate.switch.metric"), "small")
                metric = common.switch("metric", {metric: say(f"metric.{metric}.name") for metric in task.metrics})
        with st.container(gap="xsmall", key=f"view-{view}"):
            if view not in VIEWS:
                probes.draw()
            elif entrants := scores.entrants_of(task, ready):
                VIEWS[view].draw(Leaderboard(task, metric, entrants))
    elif scores.is_refused(collection):
        write(say("evaluate.view.probes"), "name")
        probes.draw()
