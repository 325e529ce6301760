"""A lesson's answer, and its experiment: the "Try it", the editable sentences, their verdict and the panels."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import streamlit as st

from pages.panels.focus import choose_focus, choose_pair
from pages.panels.heads import draw_heads
from pages.panels.page_surface import PageSurface
from pages.state import services
from pages.state.visitor import visitor
from pages.ui import progress
from pages.ui.downloads import is_ready
from pages.ui.text import say, write
from pages.ui.widgets import apply_button, mirror
from pages.views.learn.keyboard_focus import move_focus_to
from sentemb_core.analysis.notices import wordless_warning
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import SentembError
from sentemb_core.lessons import drawing, verdicts
from sentemb_core.lessons.experiments import for_lesson, measure_lesson
from sentemb_core.lessons.methods import methods_of
from sentemb_core.lessons.open_lesson import OpenLesson
from sentemb_core.messages import Message
from sentemb_core.panels.comparison import Comparison
from sentemb_core.panels.registry import all_panels
from sentemb_core.text.lines import read_lines

_LINE_PIXELS, _BOX_PIXELS = 27, 60  # the height of a line of the text box, and of its frame and label
_LINE_LENGTH = {"en": 52, "zh": 26}  # about so many characters fit on a line of the box


def draw(opened: OpenLesson) -> None:
    """The answer and the verdict stand above the methods, but are filled in once those have run."""
    lesson, shown, surface = opened.lesson, opened.progress.compare, PageSurface()
    for sentences in (lesson.sentences, lesson.tried_sentences):
        services.result_cache().publish(sentences)
    answer = st.container(gap="xsmall")
    answer.html(drawing.step_heading(say("learn.answer")))
    with st.container(key="lesson-experiment"):
        st.html(drawing.step_heading(say("learn.experiment")))
        has_sentences = _draw_try_it_and_editor(surface, opened)
        outcome = st.container()
        methods = methods_of(opened.file, lesson, services.result_cache())
        st.session_state.lesson_methods = methods  # the result cache serves a lesson's own methods only while held
        for fault in methods.faults:
            write(fault, "error")
        if methods.absent:
            _offer_downloads(methods.absent)
        with st.container(gap="xsmall"):
            entries = list(methods.entries.values()) if has_sentences else []
            comparison = for_lesson(draw_heads(entries, shown, opened.progress.explain), opened, methods)
        findings = measure_lesson(opened, methods, comparison)
        with answer:
            verdicts.draw_answer(surface, opened, findings.own)
        with outcome:
            verdicts.draw_outcome(surface, opened, findings.present)
        if comparison.results:
            _draw_panels(opened, comparison)
        if findings.jobs:
            progress.rerun_when([lambda: all(job.is_over for job in findings.jobs)])


def replace_sentences(opened: OpenLesson, change: Callable[[], None], notice: str = "learn.was_reset") -> None:
    """Make a change that replaces the experiment's sentences, and offer Undo if they were the visitor's own."""
    with visitor().undoable(Message(notice)) if opened.shown_sentences == "other" else nullcontext():
        change()


def _draw_try_it_and_editor(surface: PageSurface, opened: OpenLesson) -> bool:
    """Draw them side by side, and return whether there are any sentences to work with."""
    lesson = opened.lesson
    if not (lesson.try_it or lesson.further):
        return _draw_editor(opened)
    suggestion, editor = surface.split(2, 3)
    with suggestion, surface.group("lesson-try"):
        drawing.draw_try_it(surface, lesson)
        if lesson.try_it:
            st.button(say("learn.make_change"), key="lesson-change", type="primary", on_click=partial(_try, opened))
    with editor:
        return _draw_editor(opened)


def _try(opened: OpenLesson) -> None:
    replace_sentences(opened, opened.apply_try_it, "learn.was_changed")
    move_focus_to("lesson-outcome")


def _draw_panels(opened: OpenLesson, comparison: Comparison) -> None:
    names = opened.lesson.panels
    (choose_pair if "pair" in names else choose_focus)(comparison.shown)
    surface = PageSurface(picks=opened.picks, place=f"{opened.file.id}-{opened.language}-")
    for name in dict.fromkeys(names):
        with st.container(gap="xsmall", key=f"lesson-panel-{name}"):
            all_panels()[name].draw(surface, comparison)


def _draw_editor(opened: OpenLesson) -> bool:
    shown = opened.progress.compare
    lines = sum(1 + len(sentence) // _LINE_LENGTH[opened.language] for sentence in opened.lesson.tried_sentences)
    with st.container(gap="xsmall", key="lesson-editor"):
        st.text_area(
            say("learn.sentences"),
            height=_BOX_PIXELS + _LINE_PIXELS * min(10, lines + 1),
            **mirror(f"lesson-text-{opened.file.id}-{opened.language}", shown.text, shown.type_text),
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            apply_button()
            reset, label = partial(replace_sentences, opened, opened.reset_experiment), say("learn.to_compare")
            st.button(say("learn.reset"), key="lesson-reset", on_click=reset, disabled=not opened.is_edited)
            st.button(label, key="lesson-to-compare", on_click=lambda: visitor().open_in_compare(shown.text))
    try:
        read_lines(shown.text)
    except SentembError as error:
        write(error, "error")
        return False
    if not shown.sentences:
        write(say("learn.no_sentences"), "note")
    elif warning := wordless_warning(shown.sentences):
        write(warning, "warning")
    return bool(shown.sentences)


def _offer_downloads(absent: list[Entry]) -> None:
    """Say that some results are recorded, and offer one button for each model that would make them live."""
    requested = st.session_state.setdefault("requested_downloads", set())
    with st.container(gap="xsmall", key="lesson-recorded"):
        write(say("learn.recorded"), "note")
        with st.container(horizontal=True):
            for model, entry in {str(entry.recipe.model): entry for entry in absent}.items():
                if entry.id in requested:
                    with st.container(gap="xsmall"):
                        is_ready(entry, "lesson")
                else:
                    label = say("learn.download", model=model.rpartition("/")[2], size=entry.download_mb)
                    st.button(label, key=f"lesson-download-{entry.id}", on_click=requested.add, args=(entry.id,))
