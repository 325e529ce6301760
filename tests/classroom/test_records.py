"""The class's file: the teacher's secret, a restart, the recorded sample, and faults of the disk."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import sentemb_core as se
from sentemb_core.classroom.room import Classroom
from sentemb_core.classroom.teachers import SECRET_VARIABLE
from sentemb_core.workspace.snapshots.formats import read_file
from tests.support.record_class import EXERCISE, SUMMARY, record
from tests.support.workspaces import SAMPLES


@pytest.mark.parametrize("is_recorded", [True, False], ids=["version 1", "today"])
def test_everything_is_there_after_a_restart(tmp_path, is_recorded):
    shutil.copytree(SAMPLES / "class-format-1", tmp_path, dirs_exist_ok=True) if is_recorded else record(tmp_path)
    room = Classroom(tmp_path)
    (submission,) = room.hand_ins.submissions()
    assert (room.teachers.includes("teacher"), room.teachers.includes("ann")) == (True, False)
    assert (room.polls.tally(room.polls.current()), room.polls.vote_of(1, "cy")) == ([0, 2, 1], 3)
    assert room.exercises.all() == {EXERCISE.id: EXERCISE}
    assert (submission.name, submission.comment, submission.summary) == ("Ann", "They share a word.", SUMMARY)
    work = read_file(room.hand_ins.content(submission.id, is_teacher=True), "it").workspace
    assert (work.compare.text, work.methods) == (EXERCISE.text, ["tfidf"])


def test_only_the_whole_secret_makes_a_teacher(room, tmp_path):
    secret = room.teachers.secret()
    assert secret != Classroom(tmp_path / "other").teachers.secret()
    for wrong in ("", secret[:-1], f"{secret} ", "秘密\ud800", "' OR 1=1 --"):
        with pytest.raises(se.SentembError, match="not this server’s link"):
            room.teachers.sign_in("ann", wrong)
    assert not room.teachers.includes("ann")
    room.teachers.sign_in("ann", secret)
    assert room.teachers.includes("ann")
    room.forget("ann")
    assert not room.teachers.includes("ann")


def test_a_new_secret_signs_every_teacher_out(room, monkeypatch):
    room.teachers.sign_in("ann", room.teachers.secret())
    monkeypatch.setenv(SECRET_VARIABLE, "a secret of the operator's")
    assert not room.teachers.includes("ann")
    room.teachers.sign_in("bo", "a secret of the operator's")
    assert room.teachers.includes("bo")
    monkeypatch.setenv(SECRET_VARIABLE, "short")
    with pytest.raises(se.SentembError, match="at least 16"):
        room.teachers.secret()


@pytest.mark.parametrize("fault", ["damaged", "newer version"])
def test_a_file_that_cannot_be_used_is_left_alone_and_no_path_is_shown(tmp_path, fault):
    record(tmp_path)
    file = tmp_path / "class.sqlite"
    if fault == "damaged":
        file.write_bytes(b"noise" * 1000)
    else:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(se.SentembError, match=fault) as refusal:
        Classroom(tmp_path).polls.vote(1, "di", 1)
    assert (str(tmp_path) in str(refusal.value), file.read_bytes()) == (False, before)
