"""A lesson in one language, as its file declares it. docs/lessons.md describes every key."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sentemb_core.messages import LANGUAGES
from sentemb_core.panels.registry import all_panels

FORMAT = 2  # format 2 only adds keys, so a file of format 1 is read in the same way
BEFORE = "before."  # in a "Try it", a measure with this prefix is taken on the lesson's own sentences

PanelName = Literal[tuple(all_panels())]  # type: ignore[valid-type]
Number = Annotated[int, Field(ge=1)]  # files count sentences, choices and cells from 1, as the pages do
Point = tuple[float, float]
Tones = Annotated[str, Field(pattern=r"^[ .gbBoOx]+$")]  # a letter for each cell; the last letter repeats


class TomlTable(BaseModel):
    """A table of a lesson file. Unknown keys are errors, so that a misspelling is noticed."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PartTable(TomlTable):
    model_config = ConfigDict(extra="allow")  # the other keys are the part's settings

    name: str


class BuiltMethodTable(TomlTable):
    """A method outside the catalogue, as the arguments of `build`."""

    name: str
    about: str
    tokens: str | PartTable = "words"
    vectors: Literal["plain", "tuned", "both", "one-hot"] = "plain"
    encoder: str | None = None
    pooling: str | PartTable = "mean"
    adjustments: list[str | PartTable] = []
    unmasked: Annotated[int, Field(ge=0, le=64)] = 0  # if not 0, pad to this length and use no mask


class Measure(TomlTable):
    """A number that is read from the experiment, for the claims and the answer to use."""

    kind: str
    method: str | list[str]
    take: Literal["lowest", "highest"] | None = None  # which of several methods' values counts
    of: list[Number] = []  # the sentences that are measured
    word: str = ""
    against: str = ""  # a second method, for the kinds that compare two
    decimals: Annotated[int, Field(ge=0, le=6)] | None = None

    @property
    def methods(self) -> list[str]:
        return [self.method] if isinstance(self.method, str) else self.method


class Claim(TomlTable):
    """A comparison that should hold. `by` is the least margin of `above` or `below`, or the tolerance of `equals`."""

    of: str
    above: str | float | None = None
    below: str | float | None = None
    equals: str | float | None = None
    by: Annotated[float, Field(ge=0)] = 0

    @property
    def comparisons(self) -> list[tuple[str, str | float]]:
        given = {"above": self.above, "below": self.below, "equals": self.equals}
        return [(relation, other) for relation, other in given.items() if other is not None]

    @property
    def measured(self) -> list[str]:
        """The names of the measures that it compares."""
        return [self.of, *(other for _, other in self.comparisons if isinstance(other, str))]


class TryIt(TomlTable):
    """A change to the lesson's sentences, and what it should show."""

    task: str
    change: Annotated[dict[Number, str], Field(min_length=1)]  # by sentence; a number past the last adds a sentence
    focus: Number | None = None
    outcome: str
    claims: Annotated[list[Claim], Field(min_length=1)]


class Formula(TomlTable):
    latex: str
    meaning: str  # what it says in words, and what each symbol stands for


class Paper(TomlTable):
    authors: str
    year: int
    title: str
    venue: str


class CellRow(TomlTable):
    """Cells side by side: tokens, states, or one box."""

    kind: Literal["row"]
    at: Point
    cells: Annotated[list[str], Field(min_length=1)]
    id: str = ""
    size: Point = (70, 32)
    gap: float = 8
    tones: Tones = "."
    chain: Literal["right", "left"] | None = None


class Grid(TomlTable):
    """A matrix or a vector, as one string of tones a row."""

    kind: Literal["grid"]
    at: Point
    pattern: Annotated[list[Tones], Field(min_length=1)]
    id: str = ""
    size: Point = (22, 22)
    rows: list[str] = []
    columns: list[str] = []


class Links(TomlTable):
    """Arrows from the cells of one shape to the cells of another. A grid counts as one cell."""

    kind: Literal["links"]
    between: tuple[str, str]
    pairs: Literal["same", "all"] | list[tuple[Number, Number]] = "same"
    tone: Tones = "."


class Line(TomlTable):
    kind: Literal["arrow", "line"]
    path: Annotated[list[Point], Field(min_length=2)]
    tone: Tones = "."


class Label(TomlTable):
    kind: Literal["text"]
    at: Point
    text: str
    align: Literal["start", "middle", "end"] = "middle"


class Dots(TomlTable):
    kind: Literal["dots"]
    at: list[Point]
    radius: Annotated[float, Field(gt=0)] = 7
    tones: Tones = "B"


class Bars(TomlTable):
    """Bars that stand on the horizontal line through `at`."""

    kind: Literal["bars"]
    at: Point
    heights: list[Annotated[float, Field(ge=0)]]
    step: Annotated[float, Field(gt=0)] = 78
    tones: Tones = "B"


Shape = Annotated[CellRow | Grid | Links | Line | Label | Dots | Bars, Field(discriminator="kind")]


class Diagram(TomlTable):
    caption: str
    height: Annotated[float, Field(ge=40, le=600)] = 260
    shapes: list[Shape]


class Lesson(TomlTable):
    title: str
    question: str
    idea: str
    formula: str = ""  # one that needs no explanation
    formulas: list[Formula] = []
    diagram: Diagram | None = None
    prediction: str
    choices: Annotated[list[str], Field(min_length=2, max_length=5)]
    former_choices: list[list[str]] = []  # earlier wordings of the choices, which saved predictions may hold
    correct: Number
    sentences: Annotated[list[str], Field(min_length=1)]
    pair: tuple[Number, Number] | None = None
    methods: Annotated[list[str], Field(min_length=1, max_length=8)]
    built: dict[str, BuiltMethodTable] = {}
    panels: Annotated[list[PanelName], Field(min_length=1)]  # type: ignore[valid-type]
    step_through: str = ""  # the method that the panel `inside` starts on
    measures: dict[str, Measure] = {}
    claims: list[Claim] = []
    answer: str
    try_it: TryIt | None = None
    further: str = ""  # a suggestion for a further experiment, which is not checked
    papers: list[Paper] = []

    @property
    def tried_sentences(self) -> list[str]:
        """The sentences after the change of the "Try it"."""
        numbered = dict(enumerate(self.sentences, 1)) | (self.try_it.change if self.try_it else {})
        return [numbered[number] for number in sorted(numbered)]


def same_words(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of sentences differ at most in capitals, spaces and punctuation, as typing by hand may."""

    def letters(sentences: Sequence[str]) -> list[str]:
        return ["".join(filter(str.isalnum, sentence.casefold())) for sentence in sentences]

    return letters(first) == letters(second)


def in_language(value: Any, language: str) -> Any:
    """Replace every table of translations, such as `{en = "…", zh = "…"}`, by its value in one language.

    If that language is missing from a table, its first value is used.
    """
    if isinstance(value, list):
        return [in_language(item, language) for item in value]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= set(LANGUAGES):
        return in_language(value.get(language, next(iter(value.values()))), language)
    return {key: in_language(item, language) for key, item in value.items()}
