"""The leaderboard: the recommendation, the table of scores, charts of the intervals and the speeds, and the code."""

from sentemb_core.evaluation.advice import facts_of_best
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.speed import trial_sentences
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.trained_rows import trained_warnings
from sentemb_core.evaluation.usage import python_using
from sentemb_core.figures.evaluation.captions import leaderboard_caption, speed_caption
from sentemb_core.figures.evaluation.leaderboard import leaderboard_figure, leaderboard_table, speed_figure
from sentemb_core.files.tables.reader import LEFT_OUT
from sentemb_core.messages import Message
from sentemb_core.panels.evaluation.charts import draw_chart
from sentemb_core.panels.surface import Surface

_FOOTNOTES = ("evaluate.repeats", "evaluate.clashes")  # the notes about rows that were left out stay in view


def draw_advice(surface: Surface, board: Leaderboard, method_count: int, is_unfinished: bool) -> None:
    """`method_count` methods were chosen. The board `is_unfinished` while a score or a speed is still to come."""
    with surface.group("advice"):
        surface.write(_advice(board, method_count, is_unfinished), "note")
        if rule := board.threshold_rule():
            surface.write(rule, "label")
        if suggestion := board.suggestion(language=surface.language):
            surface.write(suggestion, "pair")
        for warning in trained_warnings(board):
            surface.write(warning, "warning")


def draw_usage(surface: Surface, board: Leaderboard, entrant: Entrant) -> None:
    """Show the Python that uses this method for the task."""
    surface.write(surface.say("usage.title", method=entrant.name), "step")
    surface.python(python_using(board, entrant, surface.language))


def draw_leaderboard(surface: Surface, board: Leaderboard, is_unfinished: bool) -> None:
    task = board.task
    surface.html(leaderboard_table(board, surface.language))
    if task.kind == "retrieval":
        _explain_search_scores(surface, board)
    for note in (*task.collection.notes, *task.notes):
        if note.key in LEFT_OUT or (note in task.notes and note.key not in _FOOTNOTES):
            surface.write(note, "small")
    if board.ranked:
        _draw_figures(surface, board, is_unfinished)
    _draw_footnotes(surface, board)


def _explain_search_scores(surface: Surface, board: Leaderboard) -> None:
    """Say what each column means. These names tell a newcomer nothing, so their meanings are not folded away."""
    meanings = {f"metric.{metric}.name": f"leaderboard.meaning.{metric}" for metric in board.task.metrics}
    meanings["leaderboard.cut"] = "leaderboard.meaning.cut"
    items = (f"<li><b>{surface.say(name)}</b> {surface.say(meaning)}</li>" for name, meaning in meanings.items())
    surface.html(f'<ul class="se-list">{"".join(items)}</ul>')


def _draw_footnotes(surface: Surface, board: Leaderboard) -> None:
    say, task = surface.say, board.task
    with surface.folded(say("leaderboard.footnotes")):
        sizes = {"count": len(task.rows), "classes": len(task.classes), "documents": len(task.sentences)}
        surface.write(say(f"evaluate.about.{task.kind}", **sizes), "small")
        if task.kind in ("rated-pairs", "yes-no-pairs"):
            surface.write(say("leaderboard.rounding"), "small")
        if task.kind == "yes-no-pairs":
            surface.write(say("leaderboard.fold_thresholds"), "small")
        if board.has_intervals:
            surface.write(say("leaderboard.intervals"), "small")
        for note in task.notes:
            if note.key in _FOOTNOTES:
                surface.write(note, "small")
        if any(entrant.speed for entrant in board.ranked):
            timed = trial_sentences(task.sentences if task.kind == "retrieval" else task.collection.sentences)
            surface.write(say("leaderboard.speed_help", count=len(timed)), "small")


def _advice(board: Leaderboard, method_count: int, is_unfinished: bool) -> Message:
    is_one_of_several = len(board.entrants) == 1 < method_count
    if is_one_of_several and is_unfinished:
        return Message("advice.waiting")
    if is_one_of_several and board.recommendation().key == "advice.alone":
        return Message("advice.others_unscored", **facts_of_best(board))
    if not is_unfinished:
        return board.recommendation()
    return Message("advice.so_far", advice=board.recommendation())


def _draw_figures(surface: Surface, board: Leaderboard, is_unfinished: bool) -> None:
    say, (left, right) = surface.say, surface.split(1, 1)
    with left:
        draw_chart(surface, leaderboard_figure(board, surface.language), "leaderboard", leaderboard_caption(say, board))
        surface.write(say("leaderboard.legend"), "small")
    with right:
        if any(entrant.speed for entrant in board.ranked):
            draw_chart(surface, speed_figure(board, surface.language), "speed", speed_caption(say, board))
            surface.write(say("leaderboard.speed_legend"), "small")
        else:
            surface.write(say("leaderboard.timing" if is_unfinished else "leaderboard.no_speed"), "small")
