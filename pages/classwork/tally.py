"""Draws a poll's votes as one bar for each of the lesson's choices."""

from collections.abc import Sequence
from html import escape

from pages.state.visitor import workspace
from sentemb_core.classroom.polls import Poll
from sentemb_core.lessons.library import LessonFile
from sentemb_core.lessons.schema import Lesson
from sentemb_core.panels.surface import Surface


def lesson_of(file: LessonFile, poll: Poll) -> Lesson | None:
    """The lesson in the visitor's language if its choices correspond to the teacher's, and otherwise the teacher's.

    It is None if the lesson has been given another number of choices since the poll.
    """
    asked, own = file.version_for(poll.language), file.version_for(workspace().language)
    if len(asked.choices) != poll.choices:
        return None
    return own if (len(own.choices), own.correct) == (poll.choices, asked.correct) else asked


def draw_tally(surface: Surface, lesson: Lesson, counts: Sequence[int], key: str, shows_answer: bool) -> None:
    total = sum(counts)
    for number, (choice, count) in enumerate(zip(lesson.choices, counts, strict=True), 1):
        is_right, share = shows_answer and number == lesson.correct, count / (total or 1)
        said = surface.say("class.vote.share", count=count, share=share)
        said += f" · {surface.say('learn.mark_correct')}" if is_right else ""
        with surface.group(f"tally-{key}-{number}{'-correct' if is_right else ''}", gap=None):
            surface.markdown(choice)
            bar = f'<span class="se-track"><span style="width: {share:.1%}"></span></span>'
            surface.html(f'<div class="se-tally">{bar}<b>{escape(said)}</b></div>')
