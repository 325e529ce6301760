"""Learn: short lessons, each with a prediction and a live experiment, and an overview of every method."""

import streamlit as st

from pages.state.visitor import workspace
from pages.ui.assets import style
from pages.views.learn import keyboard_focus, lesson, navigation, overview, voting
from sentemb_core.lessons.library import OVERVIEW, library
from sentemb_core.lessons.open_lesson import open_lesson

style("learn")
lessons = library()
chosen = navigation.choose(lessons)
page = st.container(key="lesson-page")
opened = None if chosen == OVERVIEW else open_lesson(lessons.lessons[chosen], workspace().learn, workspace().language)
poll = voting.poll_on(opened) if opened else None
keyboard_focus.draw_script()
with page:
    if opened is None:
        overview.draw()
    else:
        lesson.draw(opened, poll)
    navigation.draw_previous_and_next(lessons, chosen)
