"""The class's votes on a lesson's prediction. One poll is current at a time, and each browser has one vote in it."""

import time
from dataclasses import dataclass
from typing import Literal

from sentemb_core.classroom.records import ClassRecords
from sentemb_core.errors import user_error
from sentemb_core.runtime.digest import digest

PollState = Literal["open", "revealed", "closed"]


@dataclass(frozen=True)
class Poll:
    id: int
    lesson: str
    language: str  # in which the teacher had the lesson
    choices: int  # how many there are
    opened_at: float
    state: PollState


class Polls:
    """Choices are counted from 1. The caller makes sure that only a teacher opens, reveals or closes a poll."""

    def __init__(self, records: ClassRecords) -> None:
        self._records = records

    def current(self) -> Poll | None:
        with self._records.reading() as tables:
            found = tables.execute("SELECT * FROM polls WHERE state != 'closed'").fetchone()
        return Poll(*found) if found else None

    def earlier(self, most: int) -> list[Poll]:
        """The closed polls that had votes, the latest first."""
        query = "SELECT * FROM polls WHERE state = 'closed' AND id IN (SELECT poll FROM votes) ORDER BY id DESC LIMIT ?"
        with self._records.reading() as tables:
            return [Poll(*row) for row in tables.execute(query, [most])]

    def open(self, lesson: str, language: str, choices: int) -> None:
        """Ask the class, in place of the current poll. A second click on the same lesson keeps its votes."""
        with self._records.writing() as tables:
            if not tables.execute("SELECT 1 FROM polls WHERE state = 'open' AND lesson = ?", [lesson]).fetchone():
                tables.execute("UPDATE polls SET state = 'closed' WHERE state != 'closed'")
                tables.execute(
                    "INSERT INTO polls VALUES (NULL, ?, ?, ?, ?, 'open')", [lesson, language, choices, time.time()]
                )

    def reveal(self, poll_id: int) -> None:
        """End the voting, and let the students see the tally and the answer."""
        with self._records.writing() as tables:
            tables.execute("UPDATE polls SET state = 'revealed' WHERE id = ? AND state = 'open'", [poll_id])

    def close(self, poll_id: int) -> None:
        with self._records.writing() as tables:
            tables.execute("UPDATE polls SET state = 'closed' WHERE id = ?", [poll_id])

    def vote(self, poll_id: int, owner: str, choice: int) -> None:
        """Count a browser's vote in place of its earlier one. Raises `SentembError` if the voting is over."""
        with self._records.writing() as tables:
            found = tables.execute("SELECT choices FROM polls WHERE id = ? AND state = 'open'", [poll_id]).fetchone()
            if not found or not 1 <= choice <= found[0]:
                raise user_error("class.vote_over")
            tables.execute("INSERT OR REPLACE INTO votes VALUES (?, ?, ?)", [poll_id, _voter(poll_id, owner), choice])

    def vote_of(self, poll_id: int, owner: str) -> int | None:
        with self._records.reading() as tables:
            query = "SELECT choice FROM votes WHERE poll = ? AND voter = ?"
            found = tables.execute(query, [poll_id, _voter(poll_id, owner)]).fetchone()
        return found[0] if found else None

    def tally(self, poll: Poll) -> list[int]:
        """The number of votes for each choice."""
        with self._records.reading() as tables:
            query = "SELECT choice, count(*) FROM votes WHERE poll = ? GROUP BY choice"
            counts = dict(tables.execute(query, [poll.id]).fetchall())
        return [counts.get(choice, 0) for choice in range(1, poll.choices + 1)]


def _voter(poll_id: int, owner: str) -> str:
    """A browser has another name in each poll."""
    return digest(["voter", str(poll_id), owner])
