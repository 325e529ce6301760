"""What a workspace holds for a class: the exercise that it is for, and what is typed but not sent yet."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from sentemb_core.catalogue.presets import MAX_METHODS

MOST_CONDITIONS = 3

Relation = Literal["above", "below"]
RecordId = Annotated[str, Field(pattern=r"^[0-9a-z.-]{0,64}$")]


@dataclass(frozen=True)
class Condition:
    """That a method's similarity for a pair of sentences is above or below a threshold."""

    method: str
    relation: Relation
    threshold: Annotated[float, Field(ge=-1, le=1)]


@dataclass(frozen=True)
class Exercise:
    """A question with starting sentences and methods. Its goal is reached when one pair meets all the conditions."""

    id: RecordId = ""  # it is empty until the exercise is saved
    title: str = ""
    question: str = ""
    text: str = ""  # the starting sentences, one on each line
    methods: Annotated[tuple[str, ...], Field(max_length=MAX_METHODS)] = ("tfidf", "sif")
    goal: Annotated[tuple[Condition, ...], Field(max_length=MOST_CONDITIONS)] = ()


@dataclass
class ClassPart:
    exercise: RecordId = ""  # the one that Compare shows above the sentences
    submission: RecordId = ""  # if this workspace is a student's submission that a teacher has opened
    name: str = ""  # under which work is handed in
    comment: str = ""
    draft: Exercise | None = None  # the exercise that a teacher is writing
