"""The choice of methods: a preset, a search over all of them, or one family at a time."""

import os
from functools import partial

import streamlit as st

from pages.parts import services
from pages.parts.frame import say, write
from pages.parts.state import mirror, workspace
from sentemb_core.analysis.downloads import is_on_disk
from sentemb_core.layers.hub import is_hub_id
from sentemb_core.messages import Message
from sentemb_core.methods.catalogue import BY_ID, CATALOGUE, FAMILIES, HUB_PREFIX, find_entry
from sentemb_core.methods.presets import MAX_METHODS, PRESETS


def draw() -> None:
    current = workspace()
    names = {key: _with_size(say(f"preset.{key}"), ids) for key, ids in PRESETS.items()}
    preset = next((key for key, ids in PRESETS.items() if list(ids) == current.methods), None)
    st.selectbox(
        say("sidebar.presets"),
        list(PRESETS),
        index=None,
        format_func=names.__getitem__,
        placeholder=say("sidebar.own_methods"),
        **mirror(f"preset-{_labels_key(names)}", preset, lambda key: _choose(PRESETS[key] if key else current.methods)),
    )
    offered = list(dict.fromkeys([*BY_ID, *current.methods]))
    labels = {name: _with_size(_unique_name(name), (name,)) for name in offered}
    # Filled only while open: a box ticked from here while out of sight would appear unticked, and drop its method.
    popover = st.popover(say("sidebar.by_family"), width="stretch", key="by-family", on_change="rerun")
    if popover.open:
        with popover:
            _families(labels)
    st.multiselect(
        say("sidebar.methods", most=MAX_METHODS),
        offered,
        format_func=labels.__getitem__,
        select_all=False,
        filter_mode="contains",
        placeholder=say("sidebar.methods_placeholder"),
        **mirror(f"methods-{_labels_key(labels)}", current.methods, _choose),
    )
    if st.session_state.pop("too_many_methods", False):  # the box's own limit speaks English only
        st.toast(say("sidebar.full", most=MAX_METHODS))


def _families(labels: dict[str, str]) -> None:
    """One family at a time, so that the list stays short however large the catalogue is."""
    current = workspace()
    full = len(current.methods) == MAX_METHODS
    with st.container(horizontal=True, wrap=False, key="families"):
        with st.container(width=190, gap="xsmall"):
            st.radio(
                say("sidebar.family"),
                FAMILIES,
                format_func=lambda family: say(f"family.{family}"),
                label_visibility="collapsed",
                **mirror(f"family-{current.language}", current.family, partial(setattr, current, "family")),
            )
            if full:
                write(say("sidebar.full", most=MAX_METHODS), "warning")
        with st.container(gap=None):
            for entry in (entry for entry in CATALOGUE if entry.family == current.family):
                chosen = entry.id in current.methods
                state = mirror(f"pick-{entry.id}", chosen, partial(_toggle, entry.id))
                st.checkbox(labels[entry.id], disabled=full and not chosen, **state)
                write(entry.text("about"), "small")
    if services.is_private():
        _other_model()


def _other_model() -> None:
    def add() -> None:
        model = st.session_state.other_model.strip().removeprefix(HUB_PREFIX)
        folder = os.path.expanduser(model)
        valid = os.path.isdir(folder) or is_hub_id(model)
        st.session_state.bad_model = model if model and not valid else None
        if valid and len(workspace().methods) < MAX_METHODS:
            _choose([*workspace().methods, HUB_PREFIX + folder])
            st.session_state.other_model = ""

    st.text_input(say("sidebar.other_model"), key="other_model", placeholder="intfloat/e5-small-v2", on_change=add)
    if model := st.session_state.get("bad_model"):
        write(Message("error.model_name", model=model), "error")


def _choose(methods: list[str] | tuple[str, ...]) -> None:
    chosen = list(dict.fromkeys(methods))[:MAX_METHODS]
    st.session_state.too_many_methods = len(set(methods)) > MAX_METHODS
    for name in set(chosen) - set(workspace().methods):
        services.downloads().retry(find_entry(name))  # picking a method again asks for another try
    workspace().methods = chosen


def _toggle(name: str, chosen: bool) -> None:
    _choose([other for other in workspace().methods if other != name] + [name] * chosen)


def _unique_name(name: str) -> str:
    return name if name.startswith(HUB_PREFIX) else BY_ID[name].text("name").render(workspace().language)


def _with_size(label: str, methods: tuple[str, ...]) -> str:
    """The label, and how much choosing it would download."""
    entries = [BY_ID[name] for name in methods if name in BY_ID]
    sizes = {entry.recipe.model: entry.download_mb for entry in entries if not is_on_disk(entry)}
    return say("sidebar.with_download", name=label, size=sum(sizes.values())) if sizes else label


def _labels_key(labels: dict[str, str]) -> str:
    """A widget remembers its choice by label, so new labels (another language, a finished download) need a new one."""
    return f"{hash(tuple(labels.values())):x}"
