"""The focus sentence's tinted words under each method, and a picture of how the method makes its vector from them."""

from contextlib import nullcontext
from dataclasses import replace
from html import escape

from sentemb_core.catalogue.members import member_names
from sentemb_core.figures.illustration import Illustration
from sentemb_core.figures.markup import mark_meanings, tint_meaning, tinted_sentence
from sentemb_core.figures.sentences.attention_heads import has_attention
from sentemb_core.figures.sentences.counts import count_table
from sentemb_core.figures.sentences.pooling import pooling_illustration
from sentemb_core.figures.sentences.word_table import TableSetting
from sentemb_core.models.counts import Counts
from sentemb_core.models.explaining.explanation import Explanation
from sentemb_core.panels.attention import draw_attention
from sentemb_core.panels.comparison import Comparison
from sentemb_core.panels.registry import panel
from sentemb_core.panels.surface import Surface
from sentemb_core.panels.verdict import verdict_html
from sentemb_core.workspace.results import MethodResults, is_quick


@panel("words", compare_order=10)
def draw(surface: Surface, comparison: Comparison) -> None:
    surface.heading("words")
    for line in comparison.lines():
        with surface.stack():
            explanations = {}
            for results in line.columns(surface, "words", comparison.needs_names(surface)):
                method_id = results.entry.id
                place, words = surface.stack() if results.entry.recipe.is_black_box else nullcontext(), ""
                with surface.attempt(is_quick(results.entry, [results.sentences[comparison.shown.focus]])):
                    explanations[method_id] = comparison.result_cache.explain(results, comparison.shown.focus)
                    words = _weights_html(surface, comparison, explanations[method_id], _link(comparison, results))
                with place:  # the verdict stands above the reason why there are no tinted words
                    surface.html(verdict_html(surface, comparison, results) + words)
            # The pictures have a row of their own, so that they line up however the sentences above them wrap.
            for results in line.columns(surface, "heatmap", "continued"):
                if (explanation := explanations.get(results.entry.id)) and explanation.tokens:
                    _draw_picture(surface, comparison, results, explanation)


def illustrations_of(
    results: MethodResults, explanation: Explanation, focus: int, language: str, setting: TableSetting | None = None
) -> dict[str, Illustration]:
    """The pictures of how a method makes sentence `focus`'s vector, named by their keys under `picture_name`.

    LSA has two. There are none if the method knows none of the words, or has no numbers to show, as in a recording.
    """
    if all(token.unread for token in explanation.tokens):
        return {}
    name = results.entry.text("name").render(language)
    setting = setting or TableSetting()
    pooling = pooling_illustration(explanation, name, language, setting)
    pictures = {"pooling": pooling} if pooling else {}
    if isinstance(results.fitted, Counts):
        pictures["counts"] = count_table(results, focus, explanation.tokens, language, setting.link)
    return pictures


def _weights_html(surface: Surface, comparison: Comparison, explanation: Explanation, link: str) -> str:
    sentence = comparison.shown.sentences[comparison.shown.focus]
    meanings = [tint_meaning(explanation), *mark_meanings(explanation.tokens)]
    meaning = escape(" ".join(message.render(surface.language) for message in meanings))
    return f'{tinted_sentence(sentence, explanation, surface.language, link)}<div class="se-small">{meaning}</div>'


def _link(comparison: Comparison, results: MethodResults) -> str:
    """Tie a column's tinted words to its picture. The id of a visitor's own method must not get into a handout."""
    return f"column-{list(comparison.results).index(results.entry.id)}"


def _draw_picture(surface: Surface, comparison: Comparison, results: MethodResults, explanation: Explanation) -> None:
    method_id = results.entry.id
    if all(token.unread for token in explanation.tokens):
        surface.write(surface.say("words.all_unknown"), "small")
        return
    opening, setting = _opening(surface, method_id, explanation, _link(comparison, results))
    if results.entry.recipe.members:
        setting = replace(setting, members=member_names(comparison.result_cache.method_of(results), surface.language))
    pictures = illustrations_of(results, explanation, comparison.shown.focus, surface.language, setting)
    names = ["attention"] * has_attention(explanation) + list(pictures)
    if not names:
        if explanation.pooling is None and explanation.kind == "leave-one-out" and not results.entry.recipe.members:
            surface.write(surface.say("outside.no_picture"), "small")
        return
    place, chosen = surface.stack(), opening if opening in names else names[0]
    if len(names) > 1:
        labels = {name: surface.say(f"picture_name.{name}") for name in names}
        chosen = surface.select(f"view-{method_id}", surface.say("words.picture_label"), labels, chosen)
    with place:
        if chosen == "attention":
            draw_attention(surface, method_id, explanation, results.entry.text("name").render(surface.language))
        else:
            surface.illustration(pictures[chosen], f"tokens-{method_id}")


def _opening(surface: Surface, method_id: str, explanation: Explanation, link: str) -> tuple[str, TableSetting]:
    """Choose the picture that opens, and where. It is the one that the tinted words come from, unless an older link
    or workspace names a view of the explanation, such as "layer 2", or a part of a long sentence.
    """
    name, window = (surface.picks.get(f"{pick}-{method_id}", "") for pick in ("view", "window"))
    view = explanation.views.get(name)
    is_attention = view.style == "attention" if view else explanation.kind == "attention"
    selections = [each for each, view in explanation.views.items() if view.style == "selection"]
    block = selections.index(name) if name in selections else 0
    word = int(window) if window.isdecimal() and len(window) < 6 else None
    return "attention" if is_attention else "pooling", TableSetting(link, block, word)
