"""HTML for tinted sentences, colour scales' legends and tables. `assets/page/page.css` styles it."""

from collections.abc import Iterable
from html import escape

from sentemb_core.analysis.emphasis import length_shares
from sentemb_core.figures.style import Scale
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.messages import number as number
from sentemb_core.models.explaining.explanation import Explanation
from sentemb_core.models.explaining.tints import TintedToken, tinted_tokens
from sentemb_core.text.tokens import Token

_PUNCTUATION = ".,;:?!。，、；：？！"


def tinted_sentence(sentence: str, explanation: Explanation, language: str, link: str = "") -> str:
    """Show the sentence as it was typed, with each token tinted by its emphasis and its weight beneath it.

    Pointing at a token lights up its row in the table that has the same `link`.
    """
    tokens = tinted_tokens(explanation.tokens, explanation.weights, explanation.kind, length_shares(explanation))
    parts, position = [], 0
    next_starts = [token.start for token in explanation.tokens[1:]] + [len(sentence)]
    for index, (tinted, next_start) in enumerate(zip(tokens, next_starts, strict=False)):
        token, word = tinted.token, _token(tinted, language, index)
        parts.append(_plain_text(sentence[position : token.start]))
        position = max(position, token.end)
        stop = sentence[position:next_start][:1]  # punctuation stays with its word, so that it never starts a line
        stop = stop if stop and stop in _PUNCTUATION and explanation.cut_at != position else ""
        parts.append(f'<span class="se-unit">{word}{_plain_text(stop)}</span>')
        position += len(stop)
    rest = sentence[position:]
    parts.append(_plain_text(rest) if explanation.cut_at is None else f'<span class="se-cut">✂ {escape(rest)}</span>')
    linked = f' data-sentence="{escape(link)}"' if link else ""
    return f'<div class="se-sentence"{linked}>{"".join(parts)}</div>'


def tinted_score_drops(sentence: str, tokens: list[Token], drops: Floats, language: str) -> str:
    """Tint each word by how far a pair's score drops when that word is left out."""
    explanation = Explanation(tokens, drops, "leave-one-out", {}, Message("pair.not_exact"))
    return tinted_sentence(sentence, explanation, language)


def tint_meaning(explanation: Explanation) -> Message:
    """Say what the tints of `tinted_sentence` stand for."""
    return explanation.meaning if length_shares(explanation) is None else Message("meaning.equal_weights")


def mark_meanings(tokens: list[Token]) -> list[Message]:
    """Explain the marks that `tinted_sentence` puts on these tokens, if it puts any."""
    marks = {"pieces": any(token.pieces for token in tokens), "unknown": any(token.unread for token in tokens)}
    return [Message(f"words.{name}") for name, is_used in marks.items() if is_used]


def legend(scale: Scale, label: str) -> str:
    """Show a colour scale as a bar between its lowest and its highest value."""
    bar = f'<span class="se-bar" style="background: linear-gradient(90deg, {", ".join(scale.colours)})"></span>'
    low, high = scale.end_labels()
    return f'<div class="se-legend"><span class="se-scale">{low}{bar}{high}</span> <span>{escape(label)}</span></div>'


def html_table(headings: Iterable[str], rows: Iterable[Iterable[str]], classes: str = "se-table") -> str:
    """Return a table, with a first row of headings if there are any. The headings and the cells are already HTML."""
    lines = ["".join(f"<th>{heading}</th>" for heading in headings)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return f'<table class="{classes}">{"".join(f"<tr>{line}</tr>" for line in lines if line)}</table>'


def _plain_text(text: str) -> str:
    return f'<span class="se-between">{escape(text)}</span>' if text else ""


def _token(tinted: TintedToken, language: str, index: int) -> str:
    classes, pieces = " ".join(["se-token", *(f"se-{name}" for name in tinted.marks)]), "·".join(tinted.token.pieces)
    spelling = f'<span class="se-spelling">{escape(pieces)}</span>' if pieces else ""
    return (
        f'<span class="{classes}" title="{escape(tinted.tip(language))}" data-token="{index}">'
        f'<span class="se-word" style="background: {tinted.tint}">{escape(tinted.token.text)}</span>'
        f'<span class="se-weight">{tinted.caption}</span>{spelling}</span>'
    )
