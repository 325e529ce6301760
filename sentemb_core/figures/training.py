"""A run's curves, and its token shares at one step and over all of them."""

from collections.abc import Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go

from sentemb_core.figures import axes, labels, style
from sentemb_core.messages import Message
from sentemb_core.training.film import Shares

FULL_SHARE = 0.6  # the deepest colour, at every step and for every sentence
SHARE_SCALE = style.Scale(style.POSITIVE, 0, FULL_SHARE)
_CURVE_HEIGHT = 150
_MOST_TOKENS = 60


def curve(
    points: Sequence[tuple[int, float]], steps: int, shown: int, kept: int | None, percent: bool, language: str
) -> go.Figure:
    """Over the whole planned run, with a line at the step that is shown and a ring on the one that was kept."""
    step = Message("card.step").render(language)
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [at for at, _ in points],
        "y": [value for _, value in points],
        "line": {"color": "#3f8fd2"},
        "marker": {"size": 5},
        "cliponaxis": False,
        "hovertemplate": f"{step} %{{x:,}}: %{{y:.3~f}}<extra></extra>",
    }
    ring = {
        "type": "scatter",
        "mode": "markers",
        "x": [at for at, _ in points if at == kept],
        "y": [value for at, value in points if at == kept],
        "marker": {"symbol": "circle-open", "size": 13, "color": style.FOCUS, "line": {"width": 2}},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    cursor = {"type": "line", "x0": shown, "x1": shown, "yref": "paper", "y0": 0, "y1": 1}
    heights = {"range": [0, 105], "dtick": 25} if percent else {"rangemode": "tozero"} if points else {"range": [0, 1]}
    return style.figure(
        [line, ring],
        _CURVE_HEIGHT,
        xaxis=style.axis(range=[-0.02 * steps, 1.03 * steps], title={"text": step, "standoff": 2}),
        yaxis=style.axis(showgrid=True, **heights),
        shapes=[{**cursor, "line": {"color": "#888", "width": 1.5, "dash": "dot"}}],
        margin={**style.MARGIN, "t": 8, "r": 10},
    )


def tinted_lines(sentences: Sequence[str], shares: Sequence[Shares]) -> str:
    """Each sentence as typed, with its tokens coloured on the fixed scale and its largest share written out."""
    rows = []
    for number, (sentence, found) in enumerate(zip(sentences, shares, strict=True), 1):
        parts, position = [], 0
        values = found.values.tolist()
        for token, share, colour in zip(found.tokens, values, SHARE_SCALE.colours_at(values), strict=True):
            paint = f"background: {colour}; color: {style.ink_on(colour)}"
            kind = "se-share se-unread" if token.unread else "se-share"
            parts.append(escape(sentence[position : token.start]))
            parts.append(f'<span class="{kind}" style="{paint}" title="{share:.0%}">{escape(token.text)}</span>')
            position = max(position, token.end)
        text, top = "".join(parts) + escape(sentence[position:]), f"{max(values):.0%}" if any(values) else "–"
        rows.append(f'<b>{number}</b><span class="se-tinted">{text}</span><span class="se-top">{top}</span>')
    return f'<div class="se-shares">{"".join(rows)}</div>'


def share_history(steps: Sequence[int], shares: Sequence[Shares], width: int, language: str) -> go.Figure:
    """One sentence: a column for each token, and a row for each recorded step."""
    names = [token.text for token in shares[0].tokens[:_MOST_TOKENS]]
    step = Message("card.step").render(language)
    cells = {
        "z": np.stack([found.values[: len(names)] for found in shares]),
        "xgap": 1,
        "text": [[f"{labels.hover_word(name)}<br>{step} {at}" for name in names] for at in steps],
        "hovertemplate": "%{text}: %{z:.0%}<extra></extra>",
    }
    rows = axes.named_rows(list(map(str, steps)), 8) | {"title": {"text": step, "standoff": 4}}
    layout = axes.token_columns(names, width - axes.NAMES_PIXELS)
    return style.figure([{**SHARE_SCALE.for_heatmap(), **cells}], 260, **layout, yaxis=rows)
