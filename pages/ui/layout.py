"""Arranges results in columns, and scrolls the page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from pages.ui.widgets import mirror, widget_key
from sentemb_core.catalogue.entry import Entry
from sentemb_core.panels.surface import COLUMN_GAP, Place, columns_for
from sentemb_core.workspace.parts.picks import Picks, keep_pick

Item = TypeVar("Item")

ROW_PIXELS = 930  # the width next to the sidebar, on the narrowest screen we design for
_STACKED_UP_TO = 640  # pixels; in a window no wider than this, Streamlit stacks its columns


def side_by_side(items: Sequence[Item], keys: Sequence[str], across: int) -> Iterator[Item]:
    """Yield each item while its own column is the place to draw in. A new row starts after `across` columns."""
    for start in range(0, len(items), across):
        for column, item, key in zip(st.columns(across, gap=COLUMN_GAP), items[start:], keys[start:], strict=False):
            with column, st.container(key=key, gap="xsmall"):
                yield item


def head_columns(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield each method while the head of its column is being drawn. On a phone the heads stand in pairs."""
    across = 1 if len(entries) == 1 else columns_for(len(entries))
    with st.container(gap="xsmall", key="heads"):
        yield from side_by_side(entries, [f"head-{entry.id}" for entry in entries], across)


def name_when_stacked(names: Mapping[str, str]) -> None:
    """Head the containers with these keys by these names on a phone, where columns stand one under another.

    The names go in a style sheet, so that a wide screen has no hidden elements to draw at every edit.
    """
    rules = []
    for key, name in names.items():
        text = "".join(f"\\{ord(letter):x} " for letter in name)  # every letter is escaped, as a user may have typed it
        css_class = re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip())  # this is how Streamlit turns a key into a class
        rules.append(f'.st-key-{css_class}::before {{ content: "{text}"; font-size: 0.9rem; font-weight: 700; }}')
    st.html(f"<style>@media (max-width: {_STACKED_UP_TO}px) {{ {' '.join(rules)} }}</style>")


def fold(key: str, label: str, picks: Picks) -> Place:
    """Draw an expander that stays open or closed as the visitor left it."""
    return st.expander(
        label, **mirror(widget_key(key, [label]), is_unfolded(key, picks), partial(keep_pick, picks, key))
    )


def is_unfolded(key: str, picks: Picks) -> bool:
    return picks.get(key) == str(True)


def scroll_script(key: str, occasion: int = 0) -> str:
    """Return a script that scrolls to the container with this key. The browser runs it again if `occasion` changes."""
    return f"<script>/* {occasion} */ document.querySelector('.st-key-{key}')?.scrollIntoView()</script>"
