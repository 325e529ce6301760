"""One server's class."""

from pathlib import Path

from sentemb_core.classroom.exercises import TeachersExercises
from sentemb_core.classroom.hand_ins import HandIns
from sentemb_core.classroom.polls import Polls
from sentemb_core.classroom.records import ClassRecords
from sentemb_core.classroom.teachers import Teachers


class Classroom:
    """All that a class keeps in a folder. Servers that share the folder share the class."""

    def __init__(self, folder: Path) -> None:
        self.records = ClassRecords(folder)
        self.teachers, self.polls = Teachers(self.records), Polls(self.records)
        self.exercises, self.hand_ins = TeachersExercises(self.records), HandIns(self.records)

    def news(self) -> dict[str, str]:
        """A mark for the poll and one for the exercises. Each changes when students' pages must be drawn again."""
        with self.records.reading() as tables:
            poll = tables.execute("SELECT id, state FROM polls WHERE state != 'closed'").fetchone()
            exercises = tables.execute("SELECT value FROM settings WHERE name = 'exercises_changed'").fetchone()
        return {"poll": " ".join(map(str, poll or ())), "exercises": exercises[0] if exercises else ""}

    def forget(self, owner: str) -> None:
        """Carry out "Delete my work". Votes stay, since they are anonymous and each browser has only one."""
        self.hand_ins.forget(owner)
        self.teachers.sign_out(owner)
