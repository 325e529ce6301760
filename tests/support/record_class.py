"""Records a sample of the class's file: `python -m tests.support.record_class FOLDER`.

A sample that has been released is never recorded again.
"""

import sys
from pathlib import Path

from sentemb_core.classroom.hand_ins import WorkSummary
from sentemb_core.classroom.room import Classroom
from sentemb_core.workspace.parts.classwork import Condition, Exercise
from sentemb_core.workspace.snapshots.capture import page_work
from sentemb_core.workspace.snapshots.formats import write_file
from tests.support.visitors import visitor_with

EXERCISE = Exercise("week-1", "第一周", "Why?", "red fox\nred hen", ("tfidf",), (Condition("tfidf", "above", 0.25),))
SUMMARY = WorkSummary("第一周", ("red fox", "red hen"), ("tfidf",), True, ("red fox", "red hen"), "tfidf 0.34")


def record(folder):
    room = Classroom(folder)
    room.teachers.sign_in("teacher", room.teachers.secret())
    room.polls.open("counting", "en", 3)
    for owner, choice in {"ann": 2, "bo": 2, "cy": 3}.items():
        room.polls.vote(1, owner, choice)
    room.exercises.save(EXERCISE)
    work = write_file(page_work(visitor_with(EXERCISE.text, ["tfidf"]).workspace).shared)
    room.hand_ins.add("ann", "teacher", "Ann", "They share a word.", SUMMARY, work, EXERCISE.id)
    room.records.close()


if __name__ == "__main__":
    record(Path(sys.argv[1]))
