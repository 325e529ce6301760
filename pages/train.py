"""Train: watch a small model learn, or fine-tune a pretrained model on your own data."""

import streamlit as st

from pages import sidebar
from pages.share import saved_methods
from pages.state.visitor import workspace
from pages.ui import assets
from pages.ui.text import write
from pages.views.train import pictures, run_list, runs, setup_form, tuning_form, tuning_run
from sentemb_core.workspace.training import setup

assets.style("train")
runs.collect()
is_tuning = workspace().train.shows_tuning
with st.sidebar:
    sidebar.draw_title()
    setup_form.draw_kinds()
    tuning_form.draw_choices() if is_tuning else setup_form.draw_choices()
if is_tuning:
    with st.container(gap="xsmall"):
        tuning_run.draw()
else:
    choice = setup.planned_run(workspace()).choice
    with st.container(gap="xsmall"):
        setup_form.introduce()
        if obstacle := choice.obstacle():
            write(obstacle, "warning")
        data = setup_form.load_data()
        refusal, runs.train_state().error = runs.train_state().error, None
        if refusal:
            write(refusal, "error")
    if data and not obstacle:
        with st.sidebar:
            watched = setup_form.draw_watched(data)
        pictures.draw(choice, data, watched)
    run_list.draw()
saved_methods.draw()
