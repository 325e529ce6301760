"""Exporting an evaluation as JSON records and CSV files. The page and the command both use these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sentemb_core.evaluation.bootstrap import with_interval
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.mistakes import confusion, wrong_rows
from sentemb_core.evaluation.probes import ProbeOutcomes, probes
from sentemb_core.evaluation.ranking import Rankings
from sentemb_core.evaluation.retrieval.exports import queries_csv
from sentemb_core.evaluation.scoring import COSINE_DECIMALS
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.files.exports import spreadsheet_csv


def record(board: Leaderboard, entrant: Entrant) -> dict[str, Any]:
    """Return a method's JSON record, which is also its row in the CSV. A value that it does not have is None."""
    is_ranked = entrant in board.ranked
    fields: dict[str, Any] = {"method": entrant.id, "n": len(board.task.rows)}
    if board.task.kind == "retrieval":
        fields["documents"] = len(board.task.search.documents)
    for metric in board.task.metrics:
        fields |= with_interval(metric, entrant.result.estimates.get(metric))
    if entrant.result.threshold is not None:
        fields["threshold"] = entrant.result.threshold
    fields |= {
        "ranked_by": board.metric,
        "baseline": board.task.baseline(board.metric),
        "rank": board.rank(entrant) if is_ranked else None,
        **with_interval("gap", board.gap(entrant) if is_ranked else None),
        "verdict": board.verdict(entrant),
        "tied_with": [other.id for other in board.ties(entrant)] if is_ranked else [],
        "recommended": entrant is board.choice,
        "trained_rows": len(entrant.trained_rows),
        "sentences_per_second": entrant.speed,
    }
    if (thresholds := board.answers(entrant).fold_thresholds) is not None:
        fields |= {"fold_thresholds": thresholds.tolist(), "cosine_decimals": COSINE_DECIMALS}
    return fields


def rankings_of(entrants: Sequence[Entrant]) -> dict[str, Rankings]:
    """Return each method's rankings of a search task's documents, by the method's id."""
    return {entrant.id: entrant.result.rankings for entrant in entrants if entrant.result.rankings}


def board_csv(board: Leaderboard) -> bytes:
    """Export the leaderboard, with the best method first."""

    def cell(value: object) -> object:
        if isinstance(value, list):
            return "; ".join(map(str, value))
        return round(value, 4) if isinstance(value, float) else value

    rows = [{"name": entrant.name} | record(board, entrant) for entrant in board.ranked + board.unranked]
    return spreadsheet_csv(rows[0], [map(cell, row.values()) for row in rows])


def answers_csv(board: Leaderboard, only_errors: bool) -> bytes:
    """Export every method's answer for every row in the file's order, or its errors with the worst first."""
    task, sides = board.task, board.task.sides
    if task.kind == "retrieval":
        return queries_csv(task.search, rankings_of(board.entrants), only_errors)
    header = ["method", "row", *(["text"] if len(sides) == 1 else ["sentence1", "sentence2"])]
    header += ["label", "predicted"] if task.classes else ["score"]
    header += ["error", "measure", "value"]
    if task.kind == "labelled":
        header.append("nearest_of_predicted_class")
    if task.kind == "yes-no-pairs":
        header += ["fold", "fold_threshold"]

    def rows(entrant: Entrant) -> Iterator[list[object]]:
        answers = board.answers(entrant)
        wrong = wrong_rows(task, answers).tolist()
        is_wrong, measure = set(wrong), "probability" if answers.source == "linear" else "cosine"
        for row in wrong if only_errors else range(len(task.rows)):
            cells: list[object] = [entrant.id, task.collection.lines[task.rows[row]], *(side[row] for side in sides)]
            if answers.predicted is None:
                cells.append(float(task.truth[row]))
            else:
                cells += [task.classes[task.truth[row]], task.classes[answers.predicted[row]]]
            cells += [int(row in is_wrong), measure, round(float(answers.values[row]), 6)]
            if answers.nearest_row is not None:
                cells.append(sides[0][answers.nearest_row[row]] if answers.nearest_row[row] >= 0 else None)
            if answers.fold_thresholds is not None:
                cells += [int(task.fold_of_row[row]) + 1, float(answers.fold_thresholds[task.fold_of_row[row]])]
            yield cells

    return spreadsheet_csv(header, (cells for entrant in board.entrants for cells in rows(entrant)))


def confusion_csv(board: Leaderboard, entrants: Sequence[Entrant]) -> bytes:
    """Export the methods' confusion matrices, one below another, with a column for each predicted class."""
    classes = board.task.classes
    rows = (
        [entrant.id, label, *counts]
        for entrant in entrants
        for label, counts in zip(classes, confusion(board.task, board.answers(entrant)).tolist(), strict=True)
    )
    return spreadsheet_csv(["method", "label", *classes], rows)


def probe_records(outcomes: ProbeOutcomes) -> list[dict[str, Any]]:
    """Return one JSON record for each of a method's probes."""
    return [
        {"probe": probe.name, "language": probe.language, "score": outcome.score, **outcome.counts}
        for probe, outcome in outcomes.items()
    ]


def probes_csv(by_method: Mapping[str, ProbeOutcomes]) -> bytes:
    """Export one row for each method and probe item. The mean of `points` is the probe's score."""
    header = ["method", "probe", "language", "sentence", "same", "different", "cosine_same", "cosine_different"]
    rows = (
        [method, *probe, *item, float(same), float(different), 50 * (1 + int(sign))]
        for method, outcomes in by_method.items()
        for probe, outcome in outcomes.items()
        for item, same, different, sign in zip(
            probes()[probe], outcome.same, outcome.different, outcome.signs, strict=True
        )
    )
    return spreadsheet_csv([*header, "points"], rows)
