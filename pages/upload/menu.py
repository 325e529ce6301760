"""Draws the menu of the visitor's data sets and the samples, with the controls that rename and remove a data set."""

from functools import partial

import streamlit as st

from pages.state.visitor import workspace
from pages.ui.text import say, write
from pages.ui.widgets import mirror
from pages.upload.slots import UploadSlot
from sentemb_core.files.tables.samples import SAMPLE_NAMES, first_sample
from sentemb_core.messages import Message
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.parts.data_sets import LONGEST_DATA_NAME, MAIN, MOST_DATA_SETS


def draw(slot: UploadSlot) -> None:
    if not (names := _names(slot)):
        return
    chosen = slot.data_id if slot.data_id in names else None
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        st.selectbox(
            say("intake.data" if slot.takes_any_kind else "data_sets.fitting"),
            names,
            index=0 if chosen else None,
            format_func=names.__getitem__,
            placeholder=say("data_sets.choose"),
            **slot.mirror("choice", [*names, *names.values(), str(chosen is None)], chosen, slot.use),
        )
        if slot.data_set:
            _draw_editor(slot, slot.data_id, slot.data_set.name)


def _names(slot: UploadSlot) -> dict[str, str]:
    """The visitor's data sets that fit the slot, and then any samples. The menu tells options apart by their names."""
    in_order = sorted(SAMPLE_NAMES, key=lambda name: not name.endswith(workspace().language))
    samples = {name: say(f"intake.sample.{name}") for name in in_order if slot.takes_any_kind}
    own: dict[str, str] = {}
    for data_id, data_set in slot.data.sets.items():
        if data_id == slot.data_id or data_sets.fits(data_set, slot.kind):
            own[data_id] = data_sets.distinct_name(data_set.name, [*own.values(), *samples.values()])
    return own | {name: title for name, title in samples.items() if name not in own}


def _draw_editor(slot: UploadSlot, data_id: str, name: str) -> None:
    key = f"intake-edit-{slot.name}"
    popover = st.popover(say("data_sets.edit"), key=key, on_change="rerun")
    if not popover.open:
        return
    with popover:
        state = mirror(f"intake-name-{slot.name}-{data_id}", name, partial(_rename, slot, data_id))
        st.text_input(say("data_sets.name"), max_chars=LONGEST_DATA_NAME, **state)
        st.button(say("data_sets.remove"), icon=":material/delete:", on_click=_remove, args=(slot, data_id, key))
        write(say("data_sets.count", count=len(slot.data.sets), most=MOST_DATA_SETS), "small")


def _rename(slot: UploadSlot, data_id: str, name: str) -> None:
    if data_id in slot.data.sets and name.strip():
        data_sets.rename(slot.data, data_id, name)


def _remove(slot: UploadSlot, data_id: str, popover_key: str) -> None:
    """On Corpus and Evaluate, the last of the other data sets takes its place, or else a sample."""
    if data_id in slot.data.sets:  # a double click finds it gone
        slot.dismiss()
        with slot.owner.undoable(Message("data_sets.removed", name=slot.data.sets[data_id].name)):
            data_sets.remove(slot.data, data_id)
            fallback = next(reversed(slot.data.sets), first_sample(slot.owner.workspace.language))
            slot.data.in_use.setdefault(MAIN, fallback)
    st.session_state[popover_key] = False
