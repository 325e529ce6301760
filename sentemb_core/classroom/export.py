"""The teacher's table of all submissions."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sentemb_core.classroom.hand_ins import HandIn
from sentemb_core.files.exports import spreadsheet_csv

_HEADER = (
    *("handed_in_utc", "name", "exercise", "attempt", "comment", "goal_reached"),
    *("sentence_1", "sentence_2", "scores", "methods", "sentences", "browser"),
)


def submissions_csv(submissions: Sequence[HandIn]) -> bytes:
    """One row for each submission, the oldest first."""
    return spreadsheet_csv(_HEADER, map(_row, sorted(submissions, key=lambda each: each.sent_at)))


def _row(submission: HandIn) -> list[object]:
    work, when = submission.summary, datetime.fromtimestamp(submission.sent_at, UTC)
    return [
        *(f"{when:%Y-%m-%d %H:%M:%S}", submission.name, work.title_in("en"), submission.attempt, submission.comment),
        {True: "yes", False: "no", None: ""}[work.reached_goal],
        *(work.pair or ("", "")),
        *(work.scores, " ".join(work.methods), "\n".join(work.sentences), f"b{submission.browser}"),
    ]
