"""Submissions, posts and the teacher's table."""

import csv
import io

import pytest

import sentemb_core as se
from sentemb_core.classroom import hand_ins
from sentemb_core.classroom.export import submissions_csv
from sentemb_core.classroom.hand_ins import WorkSummary

WORK = WorkSummary("Week 1")


def add(room, owner, name, content=b"1", audience="teacher", comment="", **more):
    return room.hand_ins.add(owner, audience, name, comment, WORK, content, **more)


def refusal(*arguments, **more):
    with pytest.raises(se.SentembError) as error:
        add(*arguments, **more)
    return str(error.value)


def test_only_a_teacher_opens_or_removes_a_submission(room):
    sent = add(room, "ann", "Ann")
    with pytest.raises(se.SentembError, match="withdrawn or deleted"):
        room.hand_ins.content(sent.id, is_teacher=False)
    room.hand_ins.remove([sent.id], "ann", is_teacher=False)
    assert (room.hand_ins.posts(), room.hand_ins.submissions_of("bo")) == ([], [])
    assert room.hand_ins.content(sent.id, is_teacher=True) == b"1"
    room.hand_ins.remove([sent.id], "teacher", is_teacher=True)
    assert room.hand_ins.submissions() == []


def test_a_refused_submission_leaves_the_earlier_ones(room, monkeypatch):
    first = add(room, "ann", "Ann")
    assert "wait 10 seconds" in refusal(room, "ann", "Ann")
    monkeypatch.setattr(hand_ins, "SECONDS_BETWEEN", 0)
    assert "may hold 25 MB" in refusal(room, "ann", "Ann", bytes(25_000_001))
    assert "“Your name” is empty" in refusal(room, "ann", " \u202e ")
    assert "has 81 characters" in refusal(room, "ann", "a" * 81)
    assert "has 2,001 characters" in refusal(room, "ann", "Ann", comment="a" * 2001)
    assert room.hand_ins.submissions() == [first]
    monkeypatch.setattr(hand_ins, "MOST_SUBMISSIONS_EACH", 2)
    assert add(room, "ann", "Ann").attempt == 2
    room.forget("ann")
    assert "may hand in 2 pieces" in refusal(room, "ann", "Ann")
    monkeypatch.setattr(hand_ins, "MOST_SUBMISSIONS", 2)
    assert "no room" in refusal(room, "bo", "Bo")
    assert (room.hand_ins.count_submissions(), room.hand_ins.submissions_of("ann")) == (2, [])


def test_all_that_is_handed_in_counts_against_the_quota(room):
    add(room, "ann", "a post", bytes(1000), "class")
    assert 1000 < room.hand_ins.bytes_of("ann") < 1200
    with pytest.raises(se.SentembError, match="quota"):
        room.hand_ins.add("ann", "teacher", "Ann", "", WORK, bytes(1000), room=2000)
    assert room.hand_ins.add("bo", "teacher", "Bo", "", WORK, bytes(1000), room=2000).attempt == 1


def test_the_board_is_bounded_and_only_a_poster_or_a_teacher_withdraws(room, monkeypatch):
    monkeypatch.setattr(hand_ins, "MOST_POSTS", 4)
    monkeypatch.setattr(hand_ins, "MOST_BOARD_MB", 0.01)
    first, second, *_ = (add(room, "ann", name, audience="class") for name in "abcc")
    assert "3 posts" in refusal(room, "ann", "d", audience="class")
    assert "already" in refusal(room, "bo", "a", audience="class")
    assert "full" in refusal(room, "ann", "a", bytes(10_000), "class")
    add(room, "bo", "d", audience="class")
    assert "full" in refusal(room, "bo", "e", audience="class")
    room.hand_ins.remove([first.id], "bo", is_teacher=False)
    assert room.hand_ins.content(first.id, is_teacher=False) == b"1"
    room.hand_ins.remove([first.id], "ann", is_teacher=False)
    room.hand_ins.remove([second.id], "teacher", is_teacher=True)
    room.forget("bo")
    assert [post.name for post in room.hand_ins.posts()] == ["c"]
    monkeypatch.setattr(hand_ins, "POST_HOURS", -1)
    assert (room.hand_ins.posts(), room.hand_ins.bytes_of("ann")) == ([], 0)


def test_names_and_comments_stay_text_in_the_table(room):
    add(room, "ann", "=1+1\0", comment='@SUM(A1), "so"\nthere')
    add(room, "bo", "李  雷\ud800", comment="好")
    add(room, "cy", "a post", audience="class")
    rows = list(csv.DictReader(io.StringIO(submissions_csv(room.hand_ins.submissions()).decode("utf-8-sig"))))
    assert [(row["name"], row["comment"]) for row in rows] == [("'=1+1", '\'@SUM(A1), "so"\nthere'), ("李 雷", "好")]
    assert rows[0]["browser"] != rows[1]["browser"]
