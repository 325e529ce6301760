"""Step through a model: one sentence on its way through one method, then a transformer's attention and the formulas."""

from functools import partial

from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.formulas import step_formula
from sentemb_core.figures.sentences.attention_heads import has_attention
from sentemb_core.figures.steps.method_steps import method_steps
from sentemb_core.messages import catalogue
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.explaining.trace import Trace
from sentemb_core.models.recipe import Step
from sentemb_core.panels.attention import draw_attention
from sentemb_core.panels.comparison import Comparison
from sentemb_core.panels.registry import panel
from sentemb_core.panels.surface import Surface
from sentemb_core.workspace.parts.explain import ExplainPart
from sentemb_core.workspace.results import MethodResults

_FORMULAS_ACROSS = 3


@panel("inside")
def draw(surface: Surface, comparison: Comparison) -> None:
    surface.heading("inside")
    # A recording holds no layers, so a method that really runs comes first.
    entries = sorted(comparison.entries, key=lambda entry: entry.id in comparison.recorded)
    entry = choose_method(surface, entries, comparison.explain, labelled=True)
    if entry.id in comparison.results:
        draw_method(surface, comparison, comparison.results[entry.id], folds_formulas=True)


def choose_method(surface: Surface, entries: list[Entry], choices: ExplainPart, labelled: bool = False) -> Entry:
    by_id = {entry.id: entry for entry in entries}
    names = {entry.id: entry.text("name").render(surface.language) for entry in entries}
    chosen = choices.inspected if choices.inspected in by_id else entries[0].id
    label, choose = surface.say("inside.method"), partial(setattr, choices, "inspected")
    return by_id[surface.select("inspected", label, names, chosen, on_change=choose, labelled=labelled)]


def draw_method(surface: Surface, comparison: Comparison, results: MethodResults, folds_formulas: bool = False) -> None:
    """A lesson has a formula of its own, so there the formulas of the steps are folded away."""
    entry, focus, explanation, trace = results.entry, comparison.shown.focus, None, None
    with surface.attempt():
        explanation = comparison.result_cache.explain(results, focus)
        trace = comparison.explainer.trace(results, focus) if explanation.tokens else None
    if explanation and not explanation.tokens:
        surface.write(surface.say("meaning.none"), "note")
    if not (explanation and trace):
        return
    name, method = entry.text("name").render(surface.language), comparison.result_cache.method_of(results)
    if entry.id in comparison.recorded:
        surface.write(surface.say("inside.recorded"), "note")
    if isinstance(method, BlackBox):
        surface.write(surface.say("outside.no_steps"), "note")
        return
    steps = method_steps(results.sentences[focus], method, explanation, trace, name, surface.language)
    surface.illustration(steps, f"steps-{entry.id}")
    if has_attention(explanation):
        with surface.stack():
            surface.heading("inside_attention")
            draw_attention(surface, entry.id, explanation, name, place="inside")
            surface.write(surface.say("inside.attention_caveat"), "warning")
    if entry.id not in comparison.recorded:
        with surface.folded(surface.say("inside_formulas.title")) if folds_formulas else surface.stack():
            if folds_formulas:
                surface.write(surface.say("inside_formulas.help"), "small")
            else:
                surface.heading("inside_formulas")
            _draw_formulas(surface, _parts_of(trace))


def _parts_of(trace: Trace) -> list[Step]:
    """The parts that the sentence passes through, in order."""
    of_members = [part for member in trace.members for part in _parts_of(member.trace)]
    return [*of_members, *(stage.step for stage in (*trace.matrices, *trace.vectors))]


def _draw_formulas(surface: Surface, parts: list[Step]) -> None:
    numbers = {f"stage-{number}": number for number in range(len(parts))}
    for key in surface.columns(list(numbers), 2 if len(parts) in (2, 4) else _FORMULAS_ACROSS):
        number = numbers[key]
        name = parts[number].name
        surface.write(surface.say(f"part.{name}"), "label")
        surface.formula(step_formula(parts[number], parts[number - 1] if number else None))
        if f"letters.{name}" in catalogue(surface.language):
            surface.write(surface.say(f"letters.{name}"), "small")
