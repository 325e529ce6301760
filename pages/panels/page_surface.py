"""Drawing the core's panels with Streamlit. `Surface` says what each call does."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any, Unpack

import streamlit as st

from pages.state import data_in_use, services
from pages.state.visitor import visitor, workspace
from pages.ui import charts, exports, lists, progress
from pages.ui.layout import ROW_PIXELS, name_when_stacked, side_by_side
from pages.ui.text import attempt, say, section, write
from pages.ui.widgets import choose, mirror
from sentemb_core.messages import Message
from sentemb_core.panels.surface import COLUMN_GAP, GroupLook, MenuOptions, Option, Place, Prepared, Surface
from sentemb_core.runtime.page_runs import PAGE_RUNS
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.picks import Picks, keep_pick

_PAUSE_AFTER_AN_EDIT, _PAUSE_WHILE_WAITING = 100, 1000  # milliseconds

# This component reruns its fragment once the browser has had time to paint.
_rerun_when_painted = st.components.v2.component(
    "sentemb_when_painted",
    js="""export default function ({ data, setTriggerValue }) {
        const ask = () => setTriggerValue("painted", true);
        const timer = setTimeout(() => (window.requestIdleCallback ?? setTimeout)(ask, { timeout: 2000 }), data.wait);
        return () => clearTimeout(timer);
    }""",
)
# And this one once it is near the part of the page that is on the screen.
_rerun_when_seen = st.components.v2.component(
    "sentemb_when_seen",
    html="<div></div>",
    js="""export default function ({ parentElement, setTriggerValue }) {
        const observer = new IntersectionObserver((entries) => {
            if (!entries.some((entry) => entry.isIntersecting)) return;
            observer.disconnect();
            setTriggerValue("seen", true);
        }, { scrollMargin: "300px" });
        observer.observe(parentElement.querySelector("div"));
        return () => observer.disconnect();
    }""",
)


@dataclass
class _DrawnLast:
    """What `draw_last` has on the screen. After an edit it stays there until the other panels have been painted."""

    shown: ComparePart | None = None  # whose sentences it drew: Compare's, or one lesson's
    inputs: Mapping[str, str] = field(default_factory=dict)
    prepared: Any = None
    reruns: int = 0


class PageSurface(Surface):
    is_interactive = True
    heading, write, attempt = staticmethod(section), staticmethod(write), staticmethod(attempt)
    chart, sentence_list = staticmethod(charts.show), staticmethod(lists.draw)
    illustration, redraw_when = staticmethod(charts.illustrate), staticmethod(progress.rerun_when)

    def __init__(self, row_pixels: int = ROW_PIXELS, picks: Picks | None = None, place: str = "") -> None:
        """The controls' values are kept in `picks`, which are Compare's unless others are given.

        `place` tells a lesson's text boxes from those of the same panel elsewhere.
        """
        self._place = place
        super().__init__(workspace().language, row_pixels, workspace().compare.picks if picks is None else picks)

    def html(self, fragment: str) -> None:
        st.html(fragment)

    def formula(self, latex: str) -> None:
        st.latex(latex)

    def markdown(self, text: str) -> None:
        st.markdown(text)

    def python(self, code: str) -> None:
        st.code(code, language="python", wrap_lines=True)

    def stack(self) -> Place:
        return st.container(gap="xsmall")

    def group(self, key: str, **look: Unpack[GroupLook]) -> Place:
        alignment = "center" if look.get("horizontal") else "top"
        options: dict[str, Any] = {"gap": "xsmall", "border": False, "vertical_alignment": alignment, **look}
        return st.container(key=key, **options)

    def split(self, *shares: float) -> list[Place]:
        return [column.container(gap="xsmall") for column in st.columns(shares, gap=COLUMN_GAP)]

    def folded(self, label: str) -> Place:
        return st.expander(label)

    def columns(self, keys: Sequence[str], across: int) -> Iterator[str]:
        return side_by_side(keys, keys, across)

    def name_when_stacked(self, names: Mapping[str, Message]) -> None:
        name_when_stacked({key: name.render(self.language) for key, name in names.items()})

    def line(self, wraps: bool = True) -> Place:
        return st.container(horizontal=True, vertical_alignment="center", wrap=wraps)

    def action(self, key: str, label: str, on_click: Callable[[], Any], quiet: bool = False) -> None:
        st.button(label, key=key, on_click=on_click, type="tertiary" if quiet else "secondary", size="small")

    def csv_button(self, key: str, label: str, make: Callable[[], bytes], file_stem: str) -> None:
        exports.csv_button(label, make, file_stem, key, "tertiary")

    def open_in_explain(self, sentences: Sequence[str]) -> None:
        visitor().open_in_explain(sentences)
        if len(sentences) == 1:
            workspace().explain.question = "inside"

    def explain_search(self, query: str, rows: Sequence[int], in_corpus: bool = False) -> None:
        if collection := data_in_use.collection():
            visitor().explain_search(collection, query, rows, in_corpus)

    def draw_last(
        self,
        shown: ComparePart,
        inputs: Mapping[str, str],
        prepare: Callable[[], tuple[Prepared, bool]],
        draw: Callable[[Prepared, bool], None],
    ) -> None:
        drawn, before_any_click = visitor().state_of(_DrawnLast), replace(shown)
        runs = count()

        @st.fragment
        def draw_alone() -> None:
            if shown != before_any_click:
                st.rerun()
            if next(runs) == 0 and PAGE_RUNS.is_crowded:  # most visitors will edit again without scrolling this far
                drawn.shown, drawn.reruns = None, drawn.reruns + 1
                write(say("map.when_seen"), "small")
                _rerun_when_seen(key=f"seen-{drawn.reruns}", on_seen_change=lambda: None)
                return
            is_edit = drawn.shown is shown and inputs != drawn.inputs and inputs.keys() == drawn.inputs.keys()
            is_edit &= not services.access().shared  # there, a run of their own would cost the server an eighth more
            drawn.prepared, is_pending = (drawn.prepared, True) if is_edit else prepare()
            drawn.shown, drawn.inputs = shown, inputs
            draw(drawn.prepared, is_edit)
            if is_pending:
                drawn.reruns += 1
                data = {"wait": _PAUSE_AFTER_AN_EDIT if is_edit else _PAUSE_WHILE_WAITING}
                with st.container(key="maps-follow" if is_edit else "maps-await"):
                    _rerun_when_painted(data=data, key=f"painted-{drawn.reruns}", on_painted_change=lambda: None)

        draw_alone()

    def select(
        self, key: str, label: str, names: Mapping[Option, str], value: Option | None = None, **how: Unpack[MenuOptions]
    ) -> Option:
        chosen = super().select(key, label, names, value, **how)
        options: dict[str, Any] = {"on_change": self._keeper(key), **how}
        choose(st.selectbox, key, label, names, chosen, **options)
        return chosen

    def switch(self, key: str, label: str, names: Mapping[Option, str]) -> Option:
        chosen = super().switch(key, label, names)
        choose(st.segmented_control, key, label, names, chosen, self._keeper(key), required=True)
        return chosen

    def text_box(self, key: str, label: str, value: str, on_change: Callable[[str], object] | None = None) -> str:
        text = super().text_box(key, label, value, on_change)
        state = mirror(self._place + key, text, on_change or self._keeper(key))
        st.text_input(label, placeholder=label, label_visibility="collapsed", **state)
        return text

    def _keeper(self, key: str) -> Callable[[object], None]:
        return partial(keep_pick, self.picks, key)

    def button(self, key: str, label: str, width: int) -> bool:
        return st.button(label, width=width, key=key)

    def link(self, page: str, label: str, **parameters: str) -> None:
        # This is a link and not a button, because a button's click is lost if a map arrives at the same moment.
        with st.container(key=f"{page}-link", width="content"):
            st.page_link(f"pages/{page}.py", label=label, query_params=parameters)
