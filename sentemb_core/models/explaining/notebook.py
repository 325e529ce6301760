"""The pieces from which an explanation shows itself: HTML for a notebook, and a line of text for a terminal.

Jupyter strips scripts, style sheets and SVG from an untrusted notebook, and some viewers strip inline styles too. So a
heatmap is a table that is coloured by attributes. Other text takes the notebook's own colour, and suits any theme.
"""

from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray

from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message, first_few, number
from sentemb_core.models.explaining.colours import POSITIVE, SIGNED, Scale, text_colour_on
from sentemb_core.models.explaining.tints import TintedToken

_MOST_PRINTED, _MOST_TINTED = 8, 200  # tokens
_MOST_LABELLED = 20  # rows, and columns that have a heading and their numbers
_MOST_DIMENSIONS = 64  # columns that have only colours
_LONGEST_LABEL = 24  # characters


def words_line(tokens: Sequence[TintedToken]) -> str:
    """List the first tokens with their weights, as plain text."""
    return first_few([f"{_label(each.token.text)!r} {each.caption}" for each in tokens], _MOST_PRINTED)


def paragraph(text: Message, is_bold: bool = False) -> str:
    content = f"<b>{escape(str(text))}</b>" if is_bold else escape(str(text))
    return f'<div style="margin: 6px 0">{content}</div>'


def words_html(tokens: Sequence[TintedToken]) -> str:
    """Show each token on its tint, with its weight beneath it."""
    words = " ".join(map(_word, tokens[:_MOST_TINTED]))
    is_cut = len(tokens) > _MOST_TINTED
    note = paragraph(Message("notebook.first_tokens", most=_MOST_TINTED, count=len(tokens))) if is_cut else ""
    return f'<div style="margin: 6px 0">{words}</div>{note}'


def heatmap_html(
    values: Floats, rows: Sequence[str], columns: Sequence[str], marks: NDArray[np.bool_] | None = None
) -> str:
    """Draw the top left corner of a table, and say what its colours mean. The `marks` get a dot."""
    has_many_dimensions = len(columns) > _MOST_LABELLED and all(map(str.isdecimal, columns))
    shown = values[:_MOST_LABELLED, : _MOST_DIMENSIONS if has_many_dimensions else _MOST_LABELLED]
    largest, is_signed = float(np.abs(shown).max(initial=0)) or 1, bool((shown < 0).any())
    scale = Scale(SIGNED, -largest, largest) if is_signed else Scale(POSITIVE, 0, largest)
    lines = [] if has_many_dimensions else ["".join(map(_heading, ["", *columns[: shown.shape[1]]]))]
    for row, numbers in enumerate(shown.tolist()):
        dots = ["•" if marks is not None and marks[row, column] else "" for column in range(len(numbers))]
        texts = [dot + number(value, 3 if largest < 0.1 else 2) for dot, value in zip(dots, numbers, strict=True)]
        lines.append(_heading(rows[row]) + _cells(scale, numbers, dots if has_many_dimensions else texts))
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    look = 'cellpadding="5" style="border-collapse: collapse; font-size: 11px; margin: 0"'
    low, high = scale.end_labels()
    note = Message("notebook.signed" if is_signed else "notebook.positive", low=low, high=high)
    if has_many_dimensions:
        note = Message("notebook.dimensions", after=note)
    if shown.shape != values.shape:
        sizes = {"rows": len(shown), "columns": shown.shape[1], "height": len(rows), "width": len(columns)}
        note = Message("notebook.corner", before=note, **sizes)
    return f'<div style="overflow-x: auto"><table {look}>{table}</table></div>{paragraph(note)}'


def _cells(scale: Scale, numbers: list[float], texts: list[str]) -> str:
    cells = []
    for value, text, channels, colour in zip(
        numbers, texts, scale.channels_at(numbers), scale.colours_at(numbers), strict=True
    ):
        content = f'<font color="{text_colour_on(colour)}">{text}</font>' if text else ""
        cells.append(f'<td bgcolor="#{channels.tobytes().hex()}" title="{number(value, 3)}">{content}</td>')
    return "".join(cells)


def _heading(text: str) -> str:
    return f'<th style="white-space: nowrap">{_as_text(text)}</th>'


def _word(tinted: TintedToken) -> str:
    border = "1px dashed" if tinted.token.unread else "1px dotted" if tinted.token.pieces else "none"
    look = f"display: block; padding: 0 3px; border: {border}; background-color: {tinted.tint}"
    return (
        f'<span style="display: inline-block; text-align: center" title="{escape(tinted.tip("en"))}">'
        f'<span style="{look}">{_as_text(tinted.token.text)}</span> <small>{tinted.caption}</small></span>'
    )


def _as_text(text: str) -> str:
    """A notebook typesets whatever stands between two dollar signs, unless they are in different elements."""
    return escape(_label(text)).replace("$", "<span>$</span>")


def _label(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
