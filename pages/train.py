"""Train: pick parts, an objective and data, and watch the model learn."""

import streamlit as st

from pages.parts import frame, shelf, sidebar, train_setup, train_watch, trainings
from pages.parts.state import workspace

frame.style("train")
trainings.collect()
current = workspace()
with st.sidebar:
    sidebar.draw_title()
    train_setup.draw_choices()
choice, latest = current.kept(train_setup.Setup).choice, current.kept(trainings.Trainings).latest
with st.container(gap="xsmall"):
    if obstacle := choice.why_not():
        frame.write(obstacle, "warning")
    material = train_setup.material()
if material and not obstacle:
    with st.sidebar:
        watched = train_setup.draw_watched(material)
    is_current = latest and (latest.choice, latest.material) == (choice, material)
    train_watch.draw(choice, material, watched, latest if is_current else None)
shelf.draw()
