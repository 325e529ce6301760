"""Drawing panels as the HTML of a handout. `assets/page/handout.css` styles it, and `handout.js` draws its pictures."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from typing import Any, Unpack

from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.errors import SentembError
from sentemb_core.figures.caption import Caption
from sentemb_core.figures.illustration import Illustration, OnChoose
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.serialisation import figure_json, illustration_json, plain_json
from sentemb_core.figures.style import Figure
from sentemb_core.messages import Message, catalogue
from sentemb_core.panels.surface import (
    COLUMN_GAP,
    GroupLook,
    ListRow,
    MenuOptions,
    Option,
    Place,
    Surface,
    Tone,
    column_pixels,
)
from sentemb_core.sharing.handouts.markdown import markdown_html
from sentemb_core.sharing.handouts.mathml import mathml
from sentemb_core.workspace.parts.methods import OWN_PREFIX

_ROW_PIXELS = 960  # the width of the body in handout.css, on a wide screen and on paper
# On a phone, a chart that is wider than `_NEVER_SCROLLS` on paper keeps this share of that width, and scrolls sideways.
_LEAST_SHARE, _NEVER_SCROLLS = 0.55, 500
_METHOD_ID = re.compile(f"{HUB_PREFIX}|{OWN_PREFIX}")


@dataclass
class _Element:
    """An HTML element that can be filled after its later siblings have been written."""

    tag: str
    attributes: str = ""
    children: list["_Element | str"] = field(default_factory=list)

    def __str__(self) -> str:
        content = "".join(map(str, self.children))
        return f"<{self.tag}{self.attributes}>{content}</{self.tag}>"


class HandoutSurface(Surface):
    def __init__(self, language: str) -> None:
        super().__init__(language, _ROW_PIXELS)
        self.body, self.document_title = _Element("main"), ""
        # The JSON of each kind of picture. A picture's place in the body holds its number; see `handout.js`.
        self.pictures: dict[str, list[str]] = {"charts": [], "illustrations": [], "corpus-maps": []}
        self.lacking: list[Message] = []  # what was not ready
        self.warnings: list[Message | str] = []  # about the texts and the data, for a command to print
        self.awaited: list[Callable[[], bool]] = []  # once these all hold, the UMAPs that are missing can be drawn
        self._open = [self.body]
        self._pixels = _ROW_PIXELS  # the width of the place that is being drawn in
        self._lacking_list = _Element("div", ' id="lacking"')

    def say(self, key: str, /, **values: object) -> str:
        """A page's text may speak of clicking or waiting, so the text `printed.<key>` is preferred if there is one."""
        return super().say(f"printed.{key}" if f"printed.{key}" in catalogue(self.language) else key, **values)

    def begin(self, title: str) -> None:
        """Write the handout's title. Whatever turns out to be lacking is listed under it."""
        self.document_title = title
        self.html(f"<h1>{escape(title)}</h1>")
        self.write(self.say("handout.about"), "small")
        self.body.children.append(self._lacking_list)

    def lacks(self, what: Message) -> None:
        """Say that something was not ready: here, under the title, and to whoever makes the handout."""
        self._show(Message("handout.lacking", what=what), "warning")
        self.list_as_lacking(what)

    def fails(self, name: Message | str, error: SentembError) -> None:
        """Say why the method or the view with this name could not be computed, in the same three places."""
        self.write(error, "error")
        self._note(Message("handout.pick", label=name, choice=error.message))

    def list_as_lacking(self, what: Message) -> None:
        self._note(Message("handout.lacking", what=what))

    def redraw_when(self, conditions: Sequence[Callable[[], bool]]) -> None:
        self.awaited += conditions

    def section(self, name: str) -> Place:
        return self._add("section", f' id="{name}"')

    def title(self, key: str, hint: str = "") -> None:
        """A section's heading, from the text with this key."""
        heading, hint = escape(self.say(key)), escape(hint)
        self.html(f'<div class="se-section"><h2>{heading}</h2><span class="se-small">{hint}</span></div>')

    def heading(self, name: str) -> None:
        self.title(f"{name}.title", self.say(f"{name}.help"))

    def write(self, text: str | Message | SentembError, tone: Tone) -> None:
        self._show(text, tone)
        if tone == "warning":
            self.warnings.append(text.message if isinstance(text, SentembError) else text)

    def write_notice(self, method: Message, notice: Message, tone: Tone) -> None:
        """Write a warning or a note in the column of the method that has this name."""
        self._show(notice, tone)
        self.warnings.append(Message("evaluate.about_method", method=method, note=notice))

    def _show(self, text: str | Message | SentembError, tone: Tone) -> None:
        shown = text if isinstance(text, str) else text.render(self.language)
        self.html(f'<div class="se-{tone}">{escape(shown)}</div>')

    def html(self, fragment: str) -> None:
        self._open[-1].children.append(fragment)

    def formula(self, latex: str) -> None:
        self.html(mathml(latex))

    def markdown(self, text: str) -> None:
        self.html(f'<div class="prose">{markdown_html(text)}</div>')

    def python(self, code: str) -> None:
        self.html(f"<pre>{escape(code)}</pre>")

    def chart(self, figure: Figure, key: str, caption: Caption, on_click: Callable[..., object] | None = None) -> None:
        least = {"least_width": int(_LEAST_SHARE * self._pixels) if self._pixels > _NEVER_SCROLLS else 0}
        layout = figure["layout"] | {"meta": least | figure["layout"].get("meta", {})}
        self._picture("charts", figure_json({**figure, "layout": layout}, caption))

    def illustration(self, illustration: Illustration, key: str, on_choose: OnChoose | None = None) -> None:
        self._picture("illustrations", illustration_json(illustration))

    def corpus_maps(self, maps: dict[str, Any], selected: str) -> None:
        """`maps` comes from `linked_maps`, and `selected` has a bit for each place in their sample."""
        self._picture("corpus-maps", plain_json(maps | {"selected": selected}))

    def sentence_list(self, key: str, rows: list[ListRow], on_choose: Callable[[int], object], lines: int = 2) -> None:
        items = []
        for row in rows:
            badge = number_badge(row["index"], row.get("colour", "none"), row.get("ink", "inherit"))
            place = f'<small class="{"marked" if row.get("marked") else ""}">{escape(row["place"])}</small>'
            figures = f'<span class="figures"><b>{escape(row["score"])}</b>{place}</span>'
            items.append(f"<li>{badge}<span>{escape(shorten(row['text'], 200))}</span>{figures}</li>")
        self.html(f'<ol class="neighbours">{"".join(items)}</ol>')

    def stack(self) -> Place:
        return self._add("div", ' class="stack"')

    def group(self, key: str, **look: Unpack[GroupLook]) -> Place:
        looks = "".join(f" {name}" for name in ("horizontal", "border") if look.get(name))
        kind = _METHOD_ID.split(key)[0]  # the styles need no more, and an id may hold the path of a folder
        return self._add("div", f' class="group{looks} st-key-{escape(kind)}"')

    def split(self, *shares: float) -> list[Place]:
        room = self._pixels - COLUMN_GAP * (len(shares) - 1)
        widths = [int(room * share / sum(shares)) for share in shares]
        with self._band(widths):
            return [self._add("div", pixels=width) for width in widths]

    def line(self, wraps: bool = True) -> Place:
        return self._add("div", ' class="horizontal"')

    def folded(self, label: str) -> Place:
        self.write(label, "label")
        return self.stack()

    def columns(self, keys: Sequence[str], across: int) -> Iterator[str]:
        width = column_pixels(across, self._pixels)
        for start in range(0, len(keys), across):
            with self._band([width] * across):
                for key in keys[start : start + across]:
                    with self._add("div", pixels=width):
                        yield key

    def select(
        self, key: str, label: str, names: Mapping[Option, str], value: Option | None = None, **how: Unpack[MenuOptions]
    ) -> Option:
        """A menu that has a label on the page is written out with its choice."""
        chosen = super().select(key, label, names, value, **how)
        if how.get("labelled") and not how.get("disabled"):
            self.write(self.say("handout.pick", label=label, choice=names[chosen]), "small")
        return chosen

    @contextmanager
    def attempt(self, is_quick: bool = False) -> Iterator[None]:
        try:
            yield
        except SentembError as error:
            self.write(error, "error")

    def _picture(self, kind: str, json: str) -> None:
        self.html(
            f'<div class="se-picture" data-{kind}="{len(self.pictures[kind])}" role="figure" aria-busy="true"></div>'
        )
        self.pictures[kind].append(json)

    def _note(self, note: Message) -> None:
        self.lacking.append(note)
        with self._inside(self._lacking_list, _ROW_PIXELS):
            self.write(note, "warning")

    def _band(self, widths: Sequence[int]) -> Place:
        """A row of columns. On a narrow screen they stand one under another."""
        return self._add("div", f' class="band" style="--columns: {" ".join(f"{width}px" for width in widths)}"')

    def _add(self, tag: str, attributes: str = "", pixels: int | None = None) -> Place:
        """Add an empty element here, and return the place inside it. It is as wide as this place, or `pixels`."""
        element = _Element(tag, attributes)
        self._open[-1].children.append(element)
        return self._inside(element, pixels or self._pixels)

    @contextmanager
    def _inside(self, element: _Element, pixels: int) -> Iterator[None]:
        self._open.append(element)
        outer, self._pixels = self._pixels, pixels
        try:
            yield
        finally:
            self._open.pop()
            self._pixels = outer


def number_badge(index: int, colour: str, ink: str) -> str:
    """A sentence's number, counted from 1, on the sentence's own colour."""
    return f'<span class="number" style="background: {colour}; color: {ink}">{index + 1}</span>'
