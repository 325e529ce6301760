"""The Evaluate page, which shows the best method for the loaded file, and where each method fails."""

import streamlit as st

from pages import upload
from pages.panels import collection_heads, prompts
from pages.state.visitor import visitor, workspace
from pages.ui.assets import style
from pages.ui.text import say, write
from pages.views.evaluate import probes, scores, views
from sentemb_core.workspace.evaluation_steps import with_edited_prompts

style("evaluate")
with st.container(gap="xsmall"):
    collection = upload.draw()
    with st.container(gap="xsmall"):
        task = scores.prepared_task(collection) if collection else None
    if not workspace().methods:
        write(say("page.no_methods"), "note")
    elif collection and task:
        is_search, entries = task.kind == "retrieval", visitor().entries()
        enough = task.sentences if task.is_sampled or is_search else None
        ready = collection_heads.draw_heads(collection, enough, is_search, task.search.queries if is_search else ())
        with st.container(gap="xsmall"):
            prompts.draw(entries if is_search else [])
        views.draw(task, with_edited_prompts(task, entries, ready))
    elif collection and scores.cannot_be_scored(collection):
        write(say("evaluate.view.probes"), "name")
        probes.draw()
