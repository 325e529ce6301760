"""The exercises that are bundled with the app, and those that a teacher writes."""

import sqlite3
import tomllib
import uuid
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.classroom.records import ClassRecords
from sentemb_core.classroom.typed import checked_line, checked_text
from sentemb_core.errors import user_error
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.paths import ASSETS
from sentemb_core.text.lines import read_lines
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.classwork import ClassPart, Exercise
from sentemb_core.workspace.parts.compare import ComparePart

LONGEST_TITLE, LONGEST_QUESTION, LONGEST_SENTENCES = 80, 2000, 20_000  # characters
MOST_EXERCISES = 100

_EXERCISE = TypeAdapter(Exercise)


@cache
def bundled_exercises(language: str) -> dict[str, Exercise]:
    """By id. An id ends in its language, as each language has sentences of its own."""
    tables = tomllib.loads((ASSETS / "exercises.toml").read_text(encoding="utf-8"))
    return {
        f"{name}.{language}": _EXERCISE.validate_python(table | table[language] | {"id": f"{name}.{language}"})
        for name, table in tables.items()
    }


def bundled_exercise(exercise_id: str) -> Exercise | None:
    language = exercise_id.rpartition(".")[2]
    return bundled_exercises(language).get(exercise_id) if language in LANGUAGES else None


def workspace_for(exercise: Exercise, current: Workspace) -> Workspace:
    """A new workspace that starts the exercise on Compare. It takes over the student's language and name."""
    compare = ComparePart.of(exercise.text)
    compare.rename_set(compare.chosen, exercise.title)
    classwork = ClassPart(exercise.id, name=current.classwork.name)
    return Workspace(current.language, methods=list(exercise.methods), compare=compare, classwork=classwork)


def checked_exercise(draft: Exercise) -> Exercise:
    """The exercise with its texts tidied. Raises `SentembError` with the first thing that the teacher must mend."""
    title = checked_line(draft.title, Message("class.field.title"), LONGEST_TITLE)
    question = checked_text(draft.question, Message("class.field.question"), LONGEST_QUESTION, is_required=True)
    text = checked_text(draft.text, Message("class.field.sentences"), LONGEST_SENTENCES)
    if len(sentences := read_lines(text).sentences) < 2:
        raise user_error("class.too_few_sentences")
    if not (0 < len(draft.methods) <= MAX_METHODS and {*draft.methods} <= {*BY_ID}):
        raise user_error("class.no_methods", most=MAX_METHODS)
    for condition in draft.goal:
        limits = [other for other in draft.goal if other.method == condition.method]
        lowest = max([-1.0, *(other.threshold for other in limits if other.relation == "above")])
        highest = min([1.0, *(other.threshold for other in limits if other.relation == "below")])
        if condition.method not in draft.methods:
            raise user_error("class.goal_method")
        if not lowest < highest:
            raise user_error("class.impossible_goal")
    return replace(draft, title=title, question=question, text="\n".join(sentences))


class TeachersExercises:
    """The exercises that the teacher has written. The caller makes sure that only a teacher changes them."""

    def __init__(self, records: ClassRecords) -> None:
        self._records = records

    def all(self) -> dict[str, Exercise]:
        """By id, the newest first."""
        with self._records.reading() as tables:
            rows = tables.execute("SELECT id, body FROM exercises ORDER BY rowid DESC").fetchall()
        return {exercise_id: _EXERCISE.validate_json(body) for exercise_id, body in rows}

    def find(self, exercise_id: str) -> Exercise | None:
        with self._records.reading() as tables:
            found = tables.execute("SELECT body FROM exercises WHERE id = ?", [exercise_id]).fetchone()
        return _EXERCISE.validate_json(found[0]) if found else None

    def save(self, draft: Exercise) -> Exercise:
        """Add an exercise, or change the one that has its id. Raises `SentembError` if it is not complete."""
        exercise = replace(checked_exercise(draft), id=draft.id or uuid.uuid4().hex)
        with self._records.writing() as tables:
            (others,) = tables.execute("SELECT count(*) FROM exercises WHERE id != ?", [exercise.id]).fetchone()
            if others >= MOST_EXERCISES:
                raise user_error("class.too_many_exercises", most=MOST_EXERCISES)
            query = "INSERT INTO exercises VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body"
            tables.execute(query, [exercise.id, _EXERCISE.dump_json(exercise).decode()])
            _note_change(tables)
        return exercise

    def remove(self, exercise_id: str) -> None:
        """What was handed in for it stays."""
        with self._records.writing() as tables:
            tables.execute("DELETE FROM exercises WHERE id = ?", [exercise_id])
            _note_change(tables)


def _note_change(tables: sqlite3.Connection) -> None:
    tables.execute("INSERT OR REPLACE INTO settings VALUES ('exercises_changed', ?)", [uuid.uuid4().hex])
