"""Work that visitors hand in. Only the teacher sees a submission, and everyone sees a post on the board."""

import math
import sqlite3
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter

from sentemb_core.classroom.records import ClassRecords
from sentemb_core.classroom.typed import checked_line, checked_text
from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.digest import digest

Audience = Literal["teacher", "class"]

LONGEST_NAME, LONGEST_COMMENT = 80, 2000  # characters
MOST_MB = 25  # of one piece of work, and of all of one browser's submissions
MOST_POSTS, MOST_POSTS_EACH, MOST_BOARD_MB = 60, 3, 200
MOST_SUBMISSIONS, MOST_SUBMISSIONS_EACH, MOST_SUBMITTED_MB = 10_000, 50, 2000
POST_HOURS = 4  # posts expire, so that those of a class that has left do not fill the board
SECONDS_BETWEEN = 10  # one browser's submissions

_COLUMNS = "id, owner, audience, sent_at, name, comment, browser, exercise, attempt, length(content), summary"


@dataclass(frozen=True)
class WorkSummary:
    """What the teacher's list and table say of a piece of work, as it was when it was handed in."""

    title: str  # the exercise's, or "" for any other work
    sentences: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    reached_goal: bool | None = None  # None if there was no goal
    pair: tuple[str, ...] = ()  # the two sentences that came nearest to the goal
    scores: str = ""  # what the goal's methods gave that pair
    page: str = "compare"

    def title_in(self, language: str) -> str:
        """The exercise's title, or else the page's name."""
        return self.title or Message(f"page.{self.page}").render(language)


@dataclass(frozen=True)
class HandIn:
    id: str
    owner: str | None  # None once its sender has deleted their work
    audience: Audience
    sent_at: float
    name: str
    comment: str
    browser: str  # a short tag, by which the teacher can tell two senders of one name apart
    exercise: str  # its id, or "" for any other work
    attempt: int  # counts what this browser has handed in under this name for this exercise
    size: int  # the bytes of its workspace file
    summary: WorkSummary


_SUMMARY = TypeAdapter(WorkSummary)


class HandIns:
    """When a limit is reached, new work is refused, so that nobody can push out what was handed in before."""

    def __init__(self, records: ClassRecords) -> None:
        self._records = records

    def add(
        self,
        owner: str,
        audience: Audience,
        name: str,
        comment: str,
        summary: WorkSummary,
        content: bytes,
        exercise: str = "",
        room: float = math.inf,
    ) -> HandIn:
        """Keep a workspace file. A post replaces the owner's earlier post of that name; a submission replaces nothing.

        `room` is how many bytes the owner's quota leaves for all that they hand in. Raises `SentembError` on a refusal.
        """
        name = checked_line(name, Message("class.field.name"), LONGEST_NAME)
        comment = checked_text(comment, Message("class.field.comment"), LONGEST_COMMENT)
        summary_json = _SUMMARY.dump_json(summary).decode()
        if (size := len(content) + len(summary_json)) > MOST_MB * 10**6:
            raise user_error("class.too_large", limit=MOST_MB)
        with self._records.writing() as tables:
            tables.execute("DELETE FROM hand_ins WHERE audience = 'class' AND sent_at < ?", [_oldest_post()])
            if audience == "class":
                _make_room_for_post(tables, owner, name, size)
            else:
                _check_submission(tables, owner, size)
            if _count(tables, "owner = ?", owner)[1] + size > room:
                raise user_error("class.over_quota")
            same = "owner = ? AND audience = ? AND exercise = ? AND name = ?"
            query = f"SELECT coalesce(max(attempt), 0) + 1 FROM hand_ins WHERE {same}"
            (attempt,) = tables.execute(query, [owner, audience, exercise, name]).fetchone()
            row = uuid.uuid4().hex, owner, audience, time.time(), name, comment, _tag_of(owner), exercise, attempt
            tables.execute(f"INSERT INTO hand_ins VALUES ({', '.join('?' * 11)})", [*row, summary_json, content])
        return HandIn(*row, len(content), summary)

    def posts(self) -> list[HandIn]:
        """The board, the newest first."""
        return self._select("audience = 'class' AND sent_at >= ?", _oldest_post())

    def submissions(self) -> list[HandIn]:
        """Everybody's, the newest first. They are for the teacher's eyes only."""
        return self._select("audience = 'teacher'")

    def submissions_of(self, owner: str) -> list[HandIn]:
        return self._select("audience = 'teacher' AND owner = ?", owner)

    def submission(self, hand_in_id: str) -> HandIn | None:
        """It is for the teacher's eyes only."""
        return next(iter(self._select("id = ?", hand_in_id)), None)

    def count_submissions(self) -> int:
        with self._records.reading() as tables:
            return _count(tables, "audience = 'teacher'")[0]

    def bytes_of(self, owner: str) -> int:
        """What counts against the owner's quota."""
        with self._records.reading() as tables:
            return _count(tables, "owner = ? AND (audience = 'teacher' OR sent_at >= ?)", owner, _oldest_post())[1]

    def content(self, hand_in_id: str, is_teacher: bool) -> bytes:
        """The workspace file. For anybody but a teacher, a submission is answered like one that does not exist."""
        query = "SELECT content FROM hand_ins WHERE id = ? AND iif(audience = 'class', sent_at >= ?, ?)"
        with self._records.reading() as tables:
            found = tables.execute(query, [hand_in_id, _oldest_post(), is_teacher]).fetchone()
        if not found:
            raise user_error("class.gone")
        return bytes(found[0])

    def remove(self, ids: Sequence[str], owner: str, is_teacher: bool) -> None:
        """A teacher may remove anything, and others only their own posts."""
        query = "DELETE FROM hand_ins WHERE id = ? AND (? OR (audience = 'class' AND owner = ?))"
        with self._records.writing() as tables:
            tables.executemany(query, [(each, is_teacher, owner) for each in ids])

    def forget(self, owner: str) -> None:
        """Withdraw an owner's posts. Their submissions stay with the teacher, and the browser no longer sees them."""
        with self._records.writing() as tables:
            tables.execute("DELETE FROM hand_ins WHERE audience = 'class' AND owner = ?", [owner])
            tables.execute("UPDATE hand_ins SET owner = NULL WHERE owner = ?", [owner])

    def _select(self, condition: str, *values: object) -> list[HandIn]:
        with self._records.reading() as tables:
            rows = tables.execute(f"SELECT {_COLUMNS} FROM hand_ins WHERE {condition} ORDER BY rowid DESC", values)
            return [replace(HandIn(*row), summary=_SUMMARY.validate_json(row[-1])) for row in rows]


def _tag_of(owner: str) -> str:
    return digest(["sender", owner])[:10]


def _oldest_post() -> float:
    return time.time() - POST_HOURS * 3600


def _count(tables: sqlite3.Connection, condition: str, *values: object) -> tuple[int, int]:
    """How many pieces of work meet the condition, and their bytes."""
    query = f"SELECT count(*), total(length(content) + length(summary)) FROM hand_ins WHERE {condition}"
    count, size = tables.execute(query, values).fetchone()
    return count, int(size)


def _make_room_for_post(tables: sqlite3.Connection, owner: str, name: str, size: int) -> None:
    """If the post is refused, the transaction brings back the one that it would have replaced."""
    tables.execute("DELETE FROM hand_ins WHERE audience = 'class' AND owner = ? AND name = ?", [owner, name])
    if _count(tables, "audience = 'class' AND name = ?", name)[0]:
        raise user_error("class.name_taken", name=name)
    if _count(tables, "audience = 'class' AND owner = ?", owner)[0] >= MOST_POSTS_EACH:
        raise user_error("class.too_many_posts", most=MOST_POSTS_EACH)
    count, used = _count(tables, "audience = 'class'")
    if count >= MOST_POSTS or used + size > MOST_BOARD_MB * 10**6:
        raise user_error("class.board_full")


def _check_submission(tables: sqlite3.Connection, owner: str, size: int) -> None:
    """The limits follow the browser's tag, so that "Delete my work" does not start them afresh."""
    own, browser = "audience = 'teacher' AND browser = ?", _tag_of(owner)
    (latest,) = tables.execute(f"SELECT coalesce(max(sent_at), 0) FROM hand_ins WHERE {own}", [browser]).fetchone()
    if 0 < (wait := latest + SECONDS_BETWEEN - time.time()) <= SECONDS_BETWEEN:
        raise user_error("class.too_soon", seconds=math.ceil(wait))
    count, used = _count(tables, own, browser)
    if count >= MOST_SUBMISSIONS_EACH or used + size > MOST_MB * 10**6:
        raise user_error("class.too_many_submissions", most=MOST_SUBMISSIONS_EACH, limit=MOST_MB)
    count, used = _count(tables, "audience = 'teacher'")
    if count >= MOST_SUBMISSIONS or used + size > MOST_SUBMITTED_MB * 10**6:
        raise user_error("class.submissions_full")
