"""What a panel can draw with. `pages.panels.page_surface` draws in the app, and `sharing.handouts.surface` as HTML."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NotRequired, TypedDict, TypeVar, Unpack

from sentemb_core.errors import SentembError
from sentemb_core.figures.caption import Caption
from sentemb_core.figures.illustration import Illustration, OnChoose
from sentemb_core.figures.style import Figure
from sentemb_core.messages import Message
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.picks import Picks

Option = TypeVar("Option")
Prepared = TypeVar("Prepared")
Place = AbstractContextManager[Any]  # a spot on the surface; what is drawn inside `with place:` goes there
Tone = Literal[
    "title",
    "name",
    "label",
    "reminder",
    "small",
    "step",
    "score",
    "typed",
    "question",
    "pair",
    "note",
    "warning",
    "error",
]

COLUMN_GAP = 24  # pixels
MOST_COLUMNS = 4  # further methods wrap to another line


class ListRow(TypedDict):
    """One sentence of a list. Every string is shown as plain text."""

    index: int  # passed to `on_choose`, and shown counted from 1
    text: str
    score: str
    place: str  # small text under the score, such as the rank
    tip: str  # shown on hovering
    share: NotRequired[str]  # the length of the bar under the row, as a percentage
    marked: NotRequired[bool]  # whether `place` is highlighted
    colour: NotRequired[str]  # the background of the sentence's number
    ink: NotRequired[str]  # the colour of the sentence's number


class MenuOptions(TypedDict, total=False):
    on_change: Callable[[Any], object]
    labelled: bool  # whether the label is shown; otherwise only screen readers get it
    disabled: bool
    width: int  # pixels


class GroupLook(TypedDict, total=False):
    horizontal: bool  # whether its contents stand side by side
    wrap: bool  # whether those go on to another line when there is no room
    gap: Literal["xsmall", "small"] | None
    border: bool
    width: Literal["content"]  # only as wide as its contents
    height: int  # pixels; on a page, taller contents scroll


def columns_for(count: int) -> int:
    """How many columns stand side by side for this many methods. Lines are as even as can be: five make 3 and 2."""
    lines = max(1, math.ceil(count / MOST_COLUMNS))
    return max(2, math.ceil(count / lines))


def column_pixels(across: int, row_pixels: int) -> int:
    """The width of one of `across` columns."""
    return (row_pixels - COLUMN_GAP * (across - 1)) // across


class Surface(ABC):
    """Each call draws below the previous one. A `key` names an element, and must be unique on its page.

    The controls here draw nothing and return what was picked, which suits a handout. The app's surface overrides them.
    """

    is_interactive = False  # whether the reader can click and type

    def __init__(self, language: str, row_pixels: int, picks: Picks | None = None) -> None:
        self.language, self.row_pixels = language, row_pixels
        self.picks = {} if picks is None else picks  # the controls' values; they belong to a part of the workspace

    def say(self, key: str, /, **values: object) -> str:
        """The text with this key in `assets/text`, in the reader's language."""
        return Message(key, **values).render(self.language)

    # Content

    @abstractmethod
    def heading(self, name: str) -> None:
        """A section's heading, from the texts `<name>.title` and `<name>.help`."""

    @abstractmethod
    def write(self, text: str | Message | SentembError, tone: Tone) -> None:
        """Plain text. It is escaped, so it may be a user's."""

    @abstractmethod
    def html(self, fragment: str) -> None:
        """HTML in which the caller has escaped any user's text."""

    @abstractmethod
    def formula(self, latex: str) -> None: ...

    @abstractmethod
    def markdown(self, text: str) -> None:
        """A lesson's Markdown, with LaTeX between dollar signs. It must never be a visitor's text."""

    @abstractmethod
    def python(self, code: str) -> None: ...

    @abstractmethod
    def chart(self, figure: Figure, key: str, caption: Caption, on_click: Callable[..., object] | None = None) -> None:
        """A Plotly figure. `on_click` is called with the `customdata` of the point that is clicked or chosen."""

    @abstractmethod
    def illustration(self, illustration: Illustration, key: str, on_choose: OnChoose | None = None) -> None:
        """A picture that the browser draws from numbers. It is as wide as its place.

        `on_choose` is called with a new `illustration.choice`, a moment after the browser has drawn it.
        """

    @abstractmethod
    def sentence_list(self, key: str, rows: list[ListRow], on_choose: Callable[[int], object], lines: int = 2) -> None:
        """On a page, a row's text is cut off after `lines` lines."""

    # Layout

    @abstractmethod
    def stack(self) -> Place:
        """A group whose contents stand one under another. It can be filled after later elements have been drawn."""

    @abstractmethod
    def group(self, key: str, **look: Unpack[GroupLook]) -> Place:
        """A stack that the style sheets know as the class `st-key-<key>`."""

    @abstractmethod
    def split(self, *shares: float) -> list[Place]:
        """Places side by side, whose widths are in these proportions."""

    @abstractmethod
    def folded(self, label: str) -> Place:
        """A group that opens on a click. On paper it is open."""

    @abstractmethod
    def columns(self, keys: Sequence[str], across: int) -> Iterator[str]:
        """Yield each key while its column is being drawn. The columns wrap after `across`."""

    @abstractmethod
    def attempt(self, is_quick: bool = False) -> Place:
        """A block for work that may be slow or fail. A `SentembError` is written in its place, and drawing goes on."""

    def line(self, wraps: bool = True) -> Place:
        """A group of controls side by side."""
        return self.stack()

    # What only a page offers

    def action(self, key: str, label: str, on_click: Callable[[], object], quiet: bool = False) -> None:  # noqa: B027
        """A button. A `quiet` one looks like a link."""

    def csv_button(self, key: str, label: str, make: Callable[[], bytes], file_stem: str) -> None:  # noqa: B027
        """A small button that downloads a table."""

    def name_when_stacked(self, names: Mapping[str, Message]) -> None:  # noqa: B027
        """Head the columns with these keys by these names, but only where they stand one under another."""

    def open_in_explain(self, sentences: Sequence[str]) -> None:  # noqa: B027
        """Go to the Explain page with these sentences. It is for a click's callback."""

    def explain_search(self, query: str, rows: Sequence[int], in_corpus: bool = False) -> None:  # noqa: B027
        """Go to Explain with a query, its right document, and the one that beat it if there is one.

        `rows` are positions among the documents of the data in use, or with `in_corpus` among all its sentences.
        """

    # Results that arrive later

    def draw_last(
        self,
        shown: ComparePart,
        inputs: Mapping[str, str],
        prepare: Callable[[], tuple[Prepared, bool]],
        draw: Callable[[Prepared, bool], None],
    ) -> None:
        """Draw something slow without holding up the other panels.

        `prepare` returns what `draw` needs, and whether it should be called again because a better result is coming.
        `inputs` holds a digest of each method's input. When those change, `draw` first gets the previous result, with
        True to say that it is stale. If a click on what it draws changes `shown`, the whole page is drawn again.
        """
        draw(prepare()[0], False)

    def redraw_when(self, conditions: Sequence[Callable[[], bool]]) -> None:  # noqa: B027
        """Draw the page again once all the conditions hold."""

    # Controls. Each returns its value, which is kept in `picks` under its key. With `on_change`, the caller keeps it.

    def select(
        self, key: str, label: str, names: Mapping[Option, str], value: Option | None = None, **how: Unpack[MenuOptions]
    ) -> Option:
        """A drop-down list that starts on `value`, or on its first option if that is None."""
        default = next(iter(names)) if value is None else value
        return default if "on_change" in how else self._picked(key, names, default)

    def switch(self, key: str, label: str, names: Mapping[Option, str]) -> Option:
        """A row of buttons, of which one is always chosen."""
        return self._picked(key, names, next(iter(names)))

    def text_box(self, key: str, label: str, value: str, on_change: Callable[[str], object] | None = None) -> str:
        """A line of text that starts as `value`."""
        return value if on_change else self.picks.get(key, value)

    def _picked(self, key: str, options: Iterable[Option], default: Option) -> Option:
        """A pick that is no longer among the options counts as none."""
        return next((option for option in options if str(option) == self.picks.get(key)), default)

    def button(self, key: str, label: str, width: int) -> bool:
        """Whether it was clicked just now."""
        return False

    def link(self, page: str, label: str, **parameters: str) -> None:  # noqa: B027
        """A link to another page of the app, with these parameters in its address."""
