"""What Learn draws of a lesson and of the overview, on the page and in its handout. The buttons are the page's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape

from sentemb_core.catalogue.entries import CATALOGUE
from sentemb_core.catalogue.entry import Entry
from sentemb_core.figures.illustration import Illustration
from sentemb_core.lessons.diagrams import diagram_svg
from sentemb_core.lessons.open_lesson import OpenLesson
from sentemb_core.lessons.overview import groups, supervision
from sentemb_core.lessons.schema import Lesson
from sentemb_core.messages import Message
from sentemb_core.panels.surface import Surface


def step_heading(text: str) -> str:
    """The heading of one step of a lesson, as HTML."""
    return f'<h2 class="se-lesson-step">{escape(text)}</h2>'


def part_heading(text: str) -> str:
    """The heading of a part of a step, as HTML."""
    return f'<h3 class="se-lesson-part">{escape(text)}</h3>'


def draw_idea(surface: Surface, opened: OpenLesson) -> None:
    lesson = opened.lesson
    with surface.group("lesson-idea"):
        surface.html(f'<h1 class="se-lesson-question">{escape(lesson.question)}</h1>')
        if opened.language != surface.language:
            surface.write(surface.say("learn.one_language", language=Message(f"language.{opened.language}")), "note")
        if lesson.diagram:
            words, picture = surface.split(1, 1)
            caption, data = " ".join(lesson.diagram.caption.split()), {"markup": diagram_svg(lesson.diagram)}
            with words:
                surface.markdown(lesson.idea)
            with picture:
                surface.illustration(Illustration("diagram", data, lesson.title, caption, caption), "lesson-diagram")
                surface.html(f'<div class="se-diagram-caption">{escape(caption)}</div>')
        else:
            surface.markdown(lesson.idea)
        if lesson.formula:
            surface.formula(lesson.formula)
        for number, formula in enumerate(lesson.formulas, 1):
            with surface.group(f"lesson-formula-{number}"):
                symbols, meaning = surface.split(2, 3)
                with symbols:
                    surface.formula(formula.latex)
                with meaning:
                    surface.markdown(formula.meaning)


@contextmanager
def asking(surface: Surface, opened: OpenLesson) -> Iterator[None]:
    """Draw the lesson's own sentences and its question. The block draws the choices under the question."""
    surface.html(step_heading(surface.say("learn.predict")))
    with surface.group("lesson-prediction"):
        sentences, question = surface.split(1, 1)
        with sentences:
            listed = "".join(f"<li>{escape(sentence)}</li>" for sentence in opened.lesson.sentences)
            surface.html(f'<ol class="se-lesson-sentences">{listed}</ol>')
        with question:
            surface.markdown(opened.lesson.prediction)
            yield


def draw_choices(surface: Surface, opened: OpenLesson) -> None:
    """The choices as text. After the prediction, they show which was picked and which is right, above the verdict."""
    lesson, progress = opened.lesson, opened.progress
    for number, choice in enumerate(lesson.choices, 1):
        marks = {"predicted": number == progress.guess, "correct": number == lesson.correct}
        shown = [mark for mark, applies in marks.items() if applies and progress.is_revealed]
        with surface.group("-".join(["lesson-option", str(number), *shown]), horizontal=True):
            surface.markdown(choice)
            if shown:
                surface.write(" · ".join(surface.say(f"learn.mark_{mark}") for mark in shown), "label")
    if not progress.is_revealed:
        return
    verdict = "skipped" if progress.guess is None else "right" if progress.guess == lesson.correct else "wrong"
    with surface.group("lesson-verdict"):
        if progress.guess_text and progress.guess is None:  # a revision of the lesson has removed the choice
            surface.write(surface.say("learn.former_choice", choice=progress.guess_text), "small")
        surface.markdown(surface.say(f"learn.{verdict}", choice=lesson.choices[lesson.correct - 1]))


def draw_try_it(surface: Surface, lesson: Lesson) -> None:
    """What to try, with each changed sentence written out so that it can also be typed by hand."""
    surface.html(part_heading(surface.say("learn.try_it")))
    if lesson.try_it:
        surface.markdown(lesson.try_it.task)
        items = []
        for number, sentence in sorted(lesson.try_it.change.items()):
            how = surface.say("learn.add" if number > len(lesson.sentences) else "learn.change", number=number)
            items.append(f"<li>{escape(how)} <b>{escape(sentence)}</b></li>")
        surface.html(f'<ul class="se-lesson-changes">{"".join(items)}</ul>')
    if lesson.further:
        surface.markdown(lesson.further)


def draw_papers(surface: Surface, lesson: Lesson) -> None:
    items = "".join(
        f"<li>{escape(each.authors)} ({each.year}). <cite>{escape(each.title)}</cite>. {escape(each.venue)}.</li>"
        for each in lesson.papers
    )
    if items:
        surface.html(f'{step_heading(surface.say("learn.papers"))}<ul class="se-lesson-papers">{items}</ul>')


def draw_overview_heading(surface: Surface) -> None:
    surface.html(f'<h1 class="se-lesson-question">{escape(surface.say("overview.heading", count=len(CATALOGUE)))}</h1>')


def draw_overview(surface: Surface, order: str, offer_card: Callable[[Entry], object] = lambda _: None) -> None:
    """Draw every method of the catalogue. `offer_card` is called under the text of each one that we trained."""
    surface.write(surface.say(f"overview.{order}_help"), "small")
    for heading, entries in groups(order):
        with surface.stack():
            surface.html(step_heading(heading.render(surface.language)))
            if order == "family":
                for key in dict.fromkeys(entry.symbols.key for entry in entries):
                    surface.write(surface.say(key), "small")
            for entry in entries:
                with surface.group(f"listed-{entry.id}", horizontal=True, gap="small"):
                    with surface.group(f"about-{entry.id}", gap=None):
                        surface.html(_description(surface, entry))
                        if entry.trained:
                            offer_card(entry)
                    surface.formula(entry.formula)


def _description(surface: Surface, entry: Entry) -> str:
    facts = surface.say(
        "overview.facts",
        family=Message(f"family.{entry.family}"),
        supervision=Message(f"supervision.{supervision(entry)}"),
        paper=entry.paper or Message("overview.no_paper"),
    )
    lines = [*((field, entry.text(field).render(surface.language)) for field in ("name", "about")), ("small", facts)]
    if not entry.trained and supervision(entry) != "none":  # say where its weights come from, since we made no card
        key = "overview.hub_card" if entry.needs_download else "overview.table_card"
        lines.append(("small", surface.say(key, model=entry.recipe.model)))
    return "".join(f'<div class="se-{tone}">{escape(text)}</div>' for tone, text in lines)
