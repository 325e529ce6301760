"""The text that `sentemb evaluate` prints without `--json`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sentemb_core.catalogue.hybrids import members_named
from sentemb_core.evaluation.bootstrap import Estimate
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.mistakes import wrong_rows
from sentemb_core.evaluation.outcome import EvaluationOutcome
from sentemb_core.evaluation.probes import ProbeOutcomes, probes
from sentemb_core.evaluation.retrieval.breakdowns import groupings
from sentemb_core.evaluation.retrieval.failures import describe_query, failed_queries, rows_won
from sentemb_core.evaluation.standings import Entrant, listed
from sentemb_core.evaluation.tables import rankings_of
from sentemb_core.evaluation.trained_rows import trained_warnings
from sentemb_core.evaluation.usage import python_using
from sentemb_core.figures.evaluation.leaderboard import format_speed
from sentemb_core.figures.evaluation.probes import format_probe_score
from sentemb_core.figures.labels import shorten, width
from sentemb_core.messages import Message, first_few

ERRORS_SHOWN = 5  # for each method
_LONGEST_SENTENCE, _LONGEST_LABEL = 110, 40
_ROWS_LISTED = 10


def report(outcome: EvaluationOutcome | None, probed: Mapping[str, ProbeOutcomes], with_errors: bool) -> str:
    """Lay out the leaderboard, its verdicts, and whatever else was asked for, with a blank line between them."""
    blocks = []
    if outcome:
        blocks = [_table(outcome.board), _verdicts(outcome.board), _prompts(outcome), *_breakdowns(outcome)]
        blocks += _errors(outcome.board) if with_errors else []
        blocks.append(_usage(outcome.board))
    return "\n\n".join("\n".join(lines) for lines in [*blocks, _probes(probed) if probed else []] if lines)


def _table(board: Leaderboard) -> list[str]:
    task = board.task
    threshold = ["threshold"] if task.kind == "yes-no-pairs" else []
    cut = ["cut short"] if task.kind == "retrieval" else []
    rows = [["method", "n", *task.metrics, *threshold, *cut, "sentences/s", "verdict"]]
    for entrant in board.ranked + board.unranked:
        cells = [estimate_cell(entrant.result.estimates.get(metric)) for metric in task.metrics]
        cells += [f"{entrant.result.threshold:z.3f}"] if threshold else []
        cells += [str(entrant.cut_texts) if entrant.knows_its_cuts else "-"] if cut else []
        speed = format_speed(entrant.speed) if entrant.speed else "-"
        rows.append([entrant.id, str(len(task.rows)), *cells, speed, board.verdict(entrant)])
    return aligned(rows)


def _verdicts(board: Leaderboard) -> list[str]:
    messages, ranked = [board.recommendation(), board.threshold_rule(), board.suggestion(by_id=True)], board.ranked
    messages += trained_warnings(board)
    for place, entrant in enumerate(ranked if board.has_intervals else ()):
        if below := [other.name for other in board.ties(entrant) if other in ranked[place:]]:
            messages.append(Message("leaderboard.tie_line", method=entrant.name, others=listed(below)))
    collection = board.task.collection
    facts = {"metric": Message(f"metric.{board.metric}.inline"), "baseline": board.task.baseline(board.metric)}
    task, size = Message(f"task.{collection.task}"), collection.describe_size()
    messages.append(Message("evaluate.scored_as", task=task, size=size, **facts))
    if board.has_intervals:
        messages.append(Message("evaluate.brackets"))
    return [str(message) for message in messages if message]


def _usage(board: Leaderboard) -> list[str]:
    if (entrant := board.method_to_use) is None:
        return []
    if names := members_named(entrant.id):  # a saved method has an id of its own, but only its path loads it
        sources = (replace(source, name=name) for source, name in zip(entrant.sources, names, strict=True))
        entrant = replace(entrant, sources=tuple(sources))
    code = python_using(board, entrant).split("\n")
    return [_one_line(f"{Message('usage.title', method=entrant.name)}:"), *(line and f"    {line}" for line in code)]


def _prompts(outcome: EvaluationOutcome) -> list[str]:
    used = {name: details.get("prompts") or {} for name, details in outcome.details.items()}
    return [
        _one_line(str(Message("search.prompts_used", method=name, **own)))
        for name, own in used.items()
        if any(own.values())
    ]


def _breakdowns(outcome: EvaluationOutcome) -> list[list[str]]:
    board, blocks = outcome.board, []
    for key, groups in outcome.breakdowns.items():
        title = f"{groupings(board.task.search)[key]} ({board.metric})"
        rows = [[_one_line(title), "n", *(entrant.id for entrant in board.ranked)]]
        for label, queries, estimates in groups:
            cells = (estimate_cell(estimates[entrant.id]) for entrant in board.ranked)
            rows.append([shorten(_one_line(str(label)), _LONGEST_LABEL), str(len(queries)), *cells])
        blocks.append(aligned(rows))
    return blocks


def _errors(board: Leaderboard) -> list[list[str]]:
    blocks, task = [], board.task
    for entrant in board.ranked + board.unranked:
        wrong = wrong_rows(task, board.answers(entrant))
        lines = [str(Message("mistake.count", method=entrant.name, count=len(wrong), total=len(task.rows)))]
        for line, reason, texts in _worst(board, entrant):
            lines.append("  " + _one_line(str(Message("mistake.row", line=line, account=reason))))
            lines += [f"    {shorten(_one_line(text), _LONGEST_SENTENCE)}" for text in texts if text]
        blocks.append([*lines, *_wins(board, entrant)])
    return blocks


def _wins(board: Leaderboard, entrant: Entrant) -> Iterator[str]:
    """In a search, say which queries the method gets that each of the others misses."""
    if entrant.result.rankings:
        for loser, rows in rows_won(board.task.search, rankings_of(board.entrants), entrant.id).items():
            said = Message("failures.only", winner=entrant.name, loser=loser, count=len(rows))
            first = first_few(rows, _ROWS_LISTED)
            yield f"  {Message('failures.in_rows', said=said, rows=first) if rows else said}"


def _worst(board: Leaderboard, entrant: Entrant) -> Iterator[tuple[int, Message, list[str | None]]]:
    """Yield the row, the account and the texts of each of the method's worst errors."""
    if (rankings := entrant.result.rankings) is None:
        for line, text, other, reason in board.worst_mistakes(entrant, ERRORS_SHOWN):
            yield line, reason, [text, other]
        return
    for number in failed_queries(rankings)[:ERRORS_SHOWN].tolist():
        line, query, answer, _, rival, reason = describe_query(board.task.search, rankings, number)
        documents = {"right": answer, "first": rival}
        yield (
            line,
            reason,
            [query, *(text and str(Message(f"search.line.{key}", text=text)) for key, text in documents.items())],
        )


def _probes(probed: Mapping[str, ProbeOutcomes]) -> list[str]:
    rows = [[" ".join(probe), *(format_probe_score(method[probe]) for method in probed.values())] for probe in probes()]
    scale = Message("probe.scale", count=min(map(len, probes().values())))
    return [*aligned([["probe", *probed], *rows]), str(scale)]


def estimate_cell(estimate: Estimate | None, decimals: int = 1) -> str:
    if estimate is None:
        return "-"
    ends = ", ".join(f"{end:z.{decimals}f}" for end in estimate.interval or ())
    return f"{estimate.value:z.2f} [{ends}]" if ends else f"{estimate.value:z.2f}"


def aligned(rows: list[list[str]]) -> list[str]:
    """Align the first column to the left and the others to the right. Chinese characters are two cells wide."""
    widths, lines = [max(map(width, column)) for column in zip(*rows, strict=True)], []
    for row in rows:
        padded = [" " * (room - width(cell)) + cell for cell, room in zip(row, widths, strict=True)]
        lines.append("  ".join([row[0] + " " * (widths[0] - width(row[0])), *padded[1:]]))
    return lines


def _one_line(text: str) -> str:
    """Replace control characters from the user's file with spaces, because a terminal would act on them."""
    return "".join(character if character.isprintable() else " " for character in text)
