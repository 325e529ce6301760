"""One view of an explanation as a heatmap, with a column for each token."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from sentemb_core.figures import labels, style
from sentemb_core.figures.style import Scale
from sentemb_core.messages import Message
from sentemb_core.methods.explanation import Explanation, View
from sentemb_core.text.tokens import is_chinese

_HEIGHT = 290
_LETTER = 6.5  # pixels
_TOKEN_PIXELS = 13  # the least that keeps upright labels apart
_MOST_NAMED_ROWS = 18


def token_windows(count: int, width: int) -> list[range]:
    """Equal stretches of a long sentence, each short enough for its labels to fit `width` pixels."""
    pages = max(1, -(-count // min(_MOST_NAMED_ROWS * 2, (width - 40) // _TOKEN_PIXELS)))
    return [range(count * page // pages, count * (page + 1) // pages) for page in range(pages)]


def view_scale(view: View) -> Scale:
    """The same for every window of a sentence."""
    largest = float(np.abs(view.values).max()) or 1
    if view.style == "signed":  # a few large values would leave the rest blank
        largest = float(np.quantile(np.abs(view.values), 0.99)) or largest
        return Scale(style.SIGNED, -largest, largest)
    if view.style == "selection":
        return Scale(style.MUTED, float(view.values.min()), float(view.values.max()))
    return Scale(style.POSITIVE, -1 if view.style == "bits" else 0, largest)


def token_heatmap(explanation: Explanation, view: View, window: range, width: int, language: str) -> go.Figure:
    if view.style == "bits":
        return _bit_grid(view, language)
    names = view.rows[window.start : window.stop]
    if view.style == "attention":
        return _attention(view, window, names, width, language)

    values, rows = view.values[window].T, view.columns  # (d, T)
    named = view.style == "entries"
    if named:  # a count method's vocabulary: only the entries that these tokens touch
        used = np.flatnonzero(values.any(1))
        values, rows = values[used], [rows[index] for index in used]
    token, row = (Message(f"hover.{key}").render(language) for key in ("token", "dimension"))
    cells = {
        "z": values,
        "xgap": 1,
        "ygap": 1 if len(rows) <= 40 else 0,
        "text": [[f"{token} {_hover(name)}<br>{row} {_hover(label)}" for name in names] for label in rows],
        "hovertemplate": f"%{{text}}<br>{Message('hover.value').render(language)} %{{z:.3f}}<extra></extra>",
    }
    traces = [{**view_scale(view).for_heatmap(), **cells}, _weight_bars(explanation, window, names, language)]
    if view.marks is not None:
        won = np.where(view.marks[window].T, 1.0, np.nan)
        marks = Scale((f"rgb({style.ORANGE})",) * 2, 0, 1).for_heatmap()
        traces.append({**marks, "z": won, "xgap": 1, "hoverinfo": "skip", "hoverongaps": False})
    return style.figure(
        traces,
        _HEIGHT,
        xaxis=_token_axis(names, width - (70 if named else 40)),
        yaxis={**(_named_rows(rows) if named else _numbered_rows(len(rows), language)), "domain": [0, 0.83]},
        yaxis2=style.axis(domain=[0.85, 1], showticklabels=False),
    )


def _weight_bars(explanation: Explanation, window: range, names: list[str], language: str) -> dict[str, Any]:
    weights, wins = explanation.weights[window], explanation.kind == "selection"
    meaning = Message("hover.wins" if wins else "hover.weight").render(language)
    colours = [f"rgb({style.ORANGE if wins or weight < 0 else style.BLUE})" for weight in weights]
    return {
        "type": "bar",
        "y": weights,
        "yaxis": "y2",
        "marker": {"color": colours},
        "hovertext": [_hover(name) for name in names],
        "hovertemplate": f"%{{hovertext}}<br>{meaning} %{{y:{'.1%' if wins else '.3f'}}}<extra></extra>",
    }


def _attention(view: View, window: range, names: list[str], width: int, language: str) -> go.Figure:
    shown = [_hover(name) for name in names]
    cells = {
        "z": view.values[window][:, window],
        "text": [[f"{source} → {target}" for target in shown] for source in shown],
        "hovertemplate": f"%{{text}}<br>{Message('hover.attention').render(language)} %{{z:.3f}}<extra></extra>",
    }
    traces = [{**view_scale(view).for_heatmap(), **cells}]
    height = max(_HEIGHT, 70 + _TOKEN_PIXELS * len(names))
    return style.figure(traces, height, xaxis=_token_axis(names, width - 70), yaxis=_named_rows(names, len(names)))


def _bit_grid(view: View, language: str) -> go.Figure:
    hover = f"{Message('hover.bit').render(language)} %{{z:+.0f}}<extra></extra>"
    cells = {"z": view.values, "xgap": 2, "ygap": 2, "hovertemplate": hover}
    return style.figure(
        [{**view_scale(view).for_heatmap(), **cells}],
        _HEIGHT,
        xaxis=style.axis(visible=False, constrain="domain"),
        yaxis=style.axis(visible=False, autorange="reversed", scaleanchor="x", constrain="domain"),
    )


def _token_axis(names: list[str], width: int) -> dict[str, Any]:
    short = [labels.shorten(name, 12) for name in names]
    lie_flat = max(map(labels.width, short)) * _LETTER <= width / len(short) - 2
    # Chinese is read downwards; it is never turned on its side.
    stacked = not lie_flat and all(is_chinese(name) or labels.width(name) <= 2 for name in short)
    text = ["<br>".join(map(labels.escape, name)) if stacked else labels.escape(name) for name in short]
    angle = 0 if lie_flat or stacked else -90
    size = 12 if width / len(short) >= _TOKEN_PIXELS else 10
    ticks = {"tickvals": list(range(len(text))), "ticktext": text, "tickangle": angle, "tickfont": {"size": size}}
    return style.axis(**ticks, range=[-0.5, len(text) - 0.5])


def _named_rows(rows: list[str], most: int = _MOST_NAMED_ROWS) -> dict[str, Any]:
    every = max(1, -(-len(rows) // most))
    text = [labels.escape(labels.shorten(row, 11)) for row in rows[::every]]
    ticks = {"tickvals": list(range(0, len(rows), every)), "ticktext": text, "tickfont": {"size": 11}}
    return style.axis(**ticks, range=[len(rows) - 0.5, -0.5])


def _numbered_rows(count: int, language: str) -> dict[str, Any]:
    title = {"text": Message("hover.dimensions", count=count).render(language), "standoff": 2, "font": {"size": 12}}
    return style.axis(showticklabels=False, title=title, range=[count - 0.5, -0.5])


def _hover(name: str) -> str:
    return labels.escape(labels.shorten(name, 20))
