"""A lesson in one language, as its file declares it. docs/lessons.md describes every key."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sentemb_core.messages import LANGUAGES

FORMAT = 1

Panel = Literal["scores", "words", "neighbours", "matrix", "map", "projections", "pair", "inside", "what_if", "cards"]
Number = Annotated[int, Field(ge=1)]  # files count sentences, choices and cells from 1, as the pages do
Point = tuple[float, float]
Tones = Annotated[str, Field(pattern=r"^[ .gbBoOx]+$")]  # one letter a cell; the last one serves any further cells


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Part(Table):
    model_config = ConfigDict(extra="allow")  # its settings

    name: str


class Recipe(Table):
    """A method outside the catalogue, as the arguments of `build`."""

    name: str
    about: str
    tokens: str | Part = "words"
    vectors: Literal["plain", "tuned", "one-hot"] = "plain"
    encoder: str | None = None
    pooling: str | Part = "mean"
    adjustments: list[str | Part] = []
    unmasked: Annotated[int, Field(ge=0, le=64)] = 0  # the length to pad to, with no mask


class Measure(Table):
    kind: str
    method: str | list[str]
    take: Literal["lowest", "highest"] | None = None  # of several methods' values
    of: list[Number] = []
    word: str = ""
    against: str = ""  # a second method
    decimals: Annotated[int, Field(ge=0, le=6)] | None = None

    @property
    def methods(self) -> list[str]:
        return [self.method] if isinstance(self.method, str) else self.method


class Claim(Table):
    """`by` is the least margin of `above` or `below`, and the tolerance of `equals`."""

    of: str
    above: str | float | None = None
    below: str | float | None = None
    equals: str | float | None = None
    by: Annotated[float, Field(ge=0)] = 0

    @property
    def comparisons(self) -> list[tuple[str, str | float]]:
        given = {"above": self.above, "below": self.below, "equals": self.equals}
        return [(relation, other) for relation, other in given.items() if other is not None]


class Row(Table):
    """Cells side by side: tokens, states, or one box."""

    kind: Literal["row"]
    at: Point
    cells: Annotated[list[str], Field(min_length=1)]
    id: str = ""
    size: Point = (70, 32)
    gap: float = 8
    tones: Tones = "."
    chain: Literal["right", "left"] | None = None


class Grid(Table):
    """A matrix or a vector, as one string of tones a row."""

    kind: Literal["grid"]
    at: Point
    pattern: Annotated[list[Tones], Field(min_length=1)]
    id: str = ""
    size: Point = (22, 22)
    rows: list[str] = []
    columns: list[str] = []


class Links(Table):
    """From the cells of one shape to those of another. A grid counts as one cell."""

    kind: Literal["links"]
    between: tuple[str, str]
    pairs: Literal["same", "all"] | list[tuple[Number, Number]] = "same"
    tone: Tones = "."


class Line(Table):
    kind: Literal["arrow", "line"]
    path: Annotated[list[Point], Field(min_length=2)]
    tone: Tones = "."


class Text(Table):
    kind: Literal["text"]
    at: Point
    text: str
    align: Literal["start", "middle", "end"] = "middle"


class Dots(Table):
    kind: Literal["dots"]
    at: list[Point]
    radius: Annotated[float, Field(gt=0)] = 7
    tones: Tones = "B"


class Bars(Table):
    """They stand on the line through `at`."""

    kind: Literal["bars"]
    at: Point
    heights: list[Annotated[float, Field(ge=0)]]
    step: Annotated[float, Field(gt=0)] = 78
    tones: Tones = "B"


Shape = Annotated[Row | Grid | Links | Line | Text | Dots | Bars, Field(discriminator="kind")]


class Diagram(Table):
    caption: str
    height: Annotated[float, Field(ge=40, le=600)] = 260
    shapes: list[Shape]


class Lesson(Table):
    title: str
    question: str
    idea: str
    formula: str = ""
    diagram: Diagram | None = None
    prediction: str
    choices: Annotated[list[str], Field(min_length=2, max_length=5)]
    correct: Number
    sentences: Annotated[list[str], Field(min_length=1)]
    pair: tuple[Number, Number] | None = None
    methods: Annotated[list[str], Field(min_length=1, max_length=8)]
    built: dict[str, Recipe] = {}
    panels: Annotated[list[Panel], Field(min_length=1)]
    measures: dict[str, Measure] = {}
    claims: list[Claim] = []
    answer: str
    further: str = ""  # something to try


def in_language(value: Any, language: str) -> Any:
    """Anywhere in a file, a table of languages stands for its value in one. A missing one takes another's place."""
    if isinstance(value, list):
        return [in_language(item, language) for item in value]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= set(LANGUAGES):
        return in_language(value.get(language, next(iter(value.values()))), language)
    return {key: in_language(item, language) for key, item in value.items()}
