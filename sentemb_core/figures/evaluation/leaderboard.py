"""Shows the leaderboard as a table, as scores with their intervals, and as quality against speed."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from sentemb_core.evaluation.bootstrap import Estimate
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.standings import Entrant, Standings, listed
from sentemb_core.figures import axes, labels, style, traces
from sentemb_core.figures.markup import html_table, number
from sentemb_core.files.tables.reader import CUT
from sentemb_core.messages import Message

# The markers differ in shape as well as in colour, for print and for colour-blind readers.
_BEST_OR_TIED, _BEHIND = (style.SOLID_BLUE, "circle"), (style.SOLID_ORANGE, "square")
_LINE_PIXELS = 16
_NAME_WIDTH = 24


def leaderboard_table(board: Leaderboard, language: str) -> str:
    """Return the leaderboard as an HTML table, which `assets/page/evaluate.css` styles."""
    metrics = [f"metric.{metric}.name" for metric in board.task.metrics]
    is_search = board.task.kind == "retrieval"
    costs = ["leaderboard.cut", "leaderboard.document_speed"] if is_search else ["leaderboard.speed"]
    heads = [Message(key).render(language) for key in ("leaderboard.method", *metrics, *costs, "leaderboard.ties")]
    cut_on_reading = board.task.collection.noted(CUT)  # the page cut these texts before any method saw them
    rows = []
    for entrant in board.ranked + board.unranked:
        is_ranked = entrant in board.ranked
        name = escape(f"{board.rank(entrant)}. {entrant.name}" if is_ranked else entrant.name)
        cells = [score_cell(entrant.result.estimates.get(each), each == board.metric) for each in board.task.metrics]
        if is_search:
            cells.append(f"{max(entrant.cut_texts, cut_on_reading):,}" if entrant.knows_its_cuts else "—")
        cells.append(format_speed(entrant.speed) if entrant.speed else "—")
        ties = [other.name for other in board.ties(entrant)] if is_ranked else []
        words = listed(ties) if ties else Message("leaderboard.no_ties" if is_ranked else "leaderboard.no_rank")
        heading = f'<span class="se-column-name">{Message("leaderboard.ties_inline").render(language)}</span>'
        tie_cell = (heading if is_ranked else "") + escape(words.render(language)) if len(board.entrants) > 1 else ""
        figures = named_cells(heads[1:], cells) if is_search else cells
        rows.append([f"<b>{name}</b>" if entrant is board.choice else name, *figures, tie_cell])
    baselines = [number(board.task.baseline(metric), 1) for metric in board.task.metrics]
    figures = named_cells(heads[1:], baselines) if is_search else baselines
    rows.append([Message("leaderboard.baseline").render(language), *figures, *[""] * len(costs), ""])
    return html_table(heads, rows, "se-table se-board se-many-columns" if is_search else "se-table se-board")


def named_cells(names: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Put a plain name before each cell's HTML. It shows only on a phone, where many columns wrap to several lines."""
    return [f'<span class="se-cell-name">{escape(name)}</span>{cell}' for name, cell in zip(names, cells, strict=False)]


def ranking_table(standings: Standings, entrants: list[Entrant], language: str) -> str:
    """Return a shorter table of some ranked methods: the ranking metric, and how each compares with the best."""
    heads = ["leaderboard.method", f"metric.{standings.metric}.name", "leaderboard.against_best"]
    rows = [
        [
            escape(f"{standings.rank(entrant)}. {entrant.name}"),
            score_cell(standings.estimate(entrant), is_bold=True),
            _verdict(standings, entrant).render(language),
        ]
        for entrant in entrants
    ]
    return html_table([Message(key).render(language) for key in heads], rows, "se-table se-ranking")


def leaderboard_figure(board: Leaderboard, language: str) -> style.Figure:
    """Draw each ranked method's score with its interval, the best at the top."""
    ranked = board.ranked
    values, rows = [board.estimate(entrant).value for entrant in ranked], list(range(len(ranked)))
    points = _points(board, ranked, values, rows, language) | {"error_x": _error_bars(board, ranked)}
    points |= {"mode": "markers+text", "text": [number(value, 1) for value in values], "textposition": "top center"}
    metric = Message(f"metric.{board.metric}.name")
    title = Message("leaderboard.quality_axis", metric=metric) if board.has_intervals else metric
    across = axes.titled_axis(title.render(language), range=_score_range(board, ranked))
    down = axes.axis(**axes.ticks([_name(entrant) for entrant in ranked]), range=[len(ranked) - 0.5, -0.8])
    return style.figure([points], _height(board), xaxis=across, yaxis=down, margin={"r": 12})


def speed_figure(board: Leaderboard, language: str) -> style.Figure:
    """Draw quality against speed. The names stand on the right, joined to their points, so that they never overlap."""
    timed = [entrant for entrant in board.ranked if entrant.speed]
    speeds, values = [entrant.speed or 0 for entrant in timed], [board.estimate(entrant).value for entrant in timed]
    (low, high), height = _score_range(board, timed), _height(board)
    slowest, fastest = np.log10(min(speeds)) - 0.2, np.log10(max(speeds)) + 0.2
    room = _LINE_PIXELS * (high - low) / (height - 55)
    heights = _spread_out(values, room, low + room / 2, high - room / 2)
    leaders = traces.scatter(
        "lines",
        [x for speed in speeds for x in (speed, 10 ** (fastest - 0.08), 10**fastest, None)],
        [y for value, end in zip(values, heights, strict=True) for y in (value, value, end, None)],
        line={"color": "rgba(128, 128, 128, 0.7)", "width": 1, "dash": "dot"},
    )
    points = _points(board, timed, speeds, values, language) | {"error_y": _error_bars(board, timed)}
    on_right = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False, "font": {"size": 12}}
    names = [{**on_right, "y": y, "text": _name(entrant)} for entrant, y in zip(timed, heights, strict=True)]
    # The wider the logarithmic axis reaches, the fewer ticks each power of ten gets.
    steps = (1, 2, 5) if fastest - slowest < 1.3 else (1, 3) if fastest - slowest < 2 else (1,)
    ticks = [step * 10.0**power for power in range(-2, 8) for step in steps]
    marks = {"tickvals": ticks, "ticktext": [format_speed(tick) for tick in ticks], "tickangle": 0}
    title = Message(
        "leaderboard.document_speed_axis" if board.task.kind == "retrieval" else "leaderboard.speed_axis"
    ).render(language)
    across = axes.titled_axis(title, type="log", range=[slowest, fastest], **marks)
    widest = min(_NAME_WIDTH, max(labels.width(entrant.name) for entrant in timed))
    up = axes.titled_axis(Message(f"metric.{board.metric}.name").render(language), range=[low, high])
    margin = {"t": 8, "r": 7 * widest + 14}
    return style.figure([leaders, points], height, xaxis=across, yaxis=up, annotations=names, margin=margin)


def _points(board: Leaderboard, entrants: list[Entrant], x: list, y: list, language: str) -> dict[str, Any]:
    verdicts = [board.verdict(entrant) for entrant in entrants]
    colours, symbols = zip(*(_BEHIND if verdict == "behind" else _BEST_OR_TIED for verdict in verdicts), strict=True)
    hovers = [
        f"<b>{_name(entrant)}</b> {number(board.estimate(entrant).value)}<br>"
        + _verdict(board, entrant).render(language)
        for entrant in entrants
    ]
    return traces.scatter("markers", x, y, marker={"color": colours, "symbol": symbols, "size": 10}, hovertext=hovers)


def _verdict(standings: Standings, entrant: Entrant) -> Message:
    return Message(f"leaderboard.verdict.{standings.verdict(entrant)}", gap=-standings.gap(entrant).value)


def _intervals(board: Leaderboard, entrants: list[Entrant]) -> np.ndarray:
    """Return a row for each method, with its score and the two ends of its interval."""
    estimates = map(board.estimate, entrants)
    return np.array([[each.value, *(each.interval or [each.value] * 2)] for each in estimates])


def _error_bars(board: Leaderboard, entrants: list[Entrant]) -> dict[str, Any]:
    value, low, high = _intervals(board, entrants).T
    lengths = {"array": (high - value).tolist(), "arrayminus": (value - low).tolist()}
    return {"type": "data", **lengths, "color": "#8a8f98", "thickness": 1.5, "visible": board.has_intervals}


def _score_range(board: Leaderboard, entrants: list[Entrant]) -> list[float]:
    ends = _intervals(board, entrants)
    margin = max(0.5, 0.08 * float(np.ptp(ends)))
    return [ends.min() - margin, ends.max() + margin]


def _spread_out(descending: list[float], room: float, low: float, high: float) -> list[float]:
    """Return heights that are as near the values as they can be while `room` apart and within the bounds."""
    steps = room * np.arange(len(descending))
    return list((np.minimum.accumulate(np.minimum(descending + steps, high)).clip(low + steps[-1]) - steps).tolist())


def score_cell(estimate: Estimate | None, is_bold: bool) -> str:
    """Return a score with its interval, as HTML."""
    if estimate is None:
        return "—"
    value = f"<b>{number(estimate.value, 1)}</b>" if is_bold else number(estimate.value, 1)
    ends = ", ".join(number(end, 1) for end in estimate.interval or ())
    return f"{value} <small>[{ends}]</small>" if ends else value


def format_speed(speed: float) -> str:
    """Format a speed to two significant figures, since a timing is no more exact than that."""
    return f"{float(f'{speed:.2g}'):,.10g}"


def _name(entrant: Entrant) -> str:
    return labels.short_label(entrant.name, _NAME_WIDTH)


def _height(board: Leaderboard) -> int:
    return max(230, 70 + 38 * len(board.ranked))
