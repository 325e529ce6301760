"""The sidebar's choice of the methods to compare, and the naming of a model that is not in the catalogue."""

import os
from collections.abc import Callable, Sequence

import streamlit as st

from pages.sidebar import outside
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui import method_picker
from pages.ui.text import say, write
from pages.ui.widgets import mirror
from sentemb_core.catalogue.entries import BY_ID, HUB_PREFIX
from sentemb_core.catalogue.presets import MAX_METHODS, PRESETS
from sentemb_core.files.hub.hub_models import is_hub_id, without_address
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import choose_device, gpu_name


def draw(offers_precision: bool = False) -> None:
    methods, label = workspace().methods, say("sidebar.methods", most=MAX_METHODS)
    outside.read_uploads()
    names = [*visitor().user_methods, *services.access().offered, *workspace().named_methods, *BY_ID, *methods]
    offered = [visitor().entry(name) for name in dict.fromkeys(names)]
    on_model = _add_model if services.access().names_models else None
    method_picker.draw("methods", label, offered, methods, _set_methods, MAX_METHODS, PRESETS, on_model)
    outside.draw()
    _draw_device(offers_precision)


def _draw_device(offers_precision: bool) -> None:
    """Say where the methods run, and offer fast precision if one of them has a pretrained model."""
    if offers_precision and any(recipe.model for entry in visitor().entries() for recipe in entry.recipe.each):
        st.toggle(say("sidebar.fast"), **mirror("fast", workspace().data.precision == "fast", _set_precision))
        write(say("sidebar.fast_help"), "small")
    name = gpu_name(choose_device())
    write(say("sidebar.on_gpu", name=name) if name else say("sidebar.on_cpu"), "small")


def _set_precision(is_fast: bool) -> None:
    workspace().data.precision = "fast" if is_fast else "exact"


def ask_for_model(key: str, on_model: Callable[[str], None]) -> None:
    """Draw a box for a hub id or a folder. `on_model` is called with it as an `hf:…` id."""

    def take() -> None:
        refusal = st.session_state[f"bad_{key}"] = _take_model(st.session_state[key], on_model)
        if not refusal:
            st.session_state[key] = ""

    st.text_input(say("picker.model"), key=key, placeholder="intfloat/e5-small-v2", autocomplete="off", on_change=take)
    if refusal := st.session_state.get(f"bad_{key}"):
        write(refusal, "error")


def _add_model(typed: str) -> Message | None:
    return _take_model(typed, lambda name: _set_methods([*workspace().methods, name]))


def _take_model(typed: str, on_model: Callable[[str], None]) -> Message | None:
    """Pass a typed hub id or folder to `on_model` as an `hf:…` id, or return why it cannot be used."""
    model = without_address(typed.strip().removeprefix(HUB_PREFIX))
    refusal = _refusal(model) if model else None
    if model and not refusal:
        on_model(HUB_PREFIX + os.path.expanduser(model))
    return refusal


def _refusal(model: str) -> Message | None:
    """Why this model cannot be used, if it cannot. A server without folders answers alike for every path."""
    access = services.access()
    if not access.paths and not is_hub_id(model):
        return Message("error.no_folders_here")
    if not access.allows_model(model):
        return Message("error.model_not_allowed", model=model)
    is_known = is_hub_id(model) or os.path.isdir(os.path.expanduser(model))
    return None if is_known else Message("error.model_name", model=model)


def _set_methods(methods: Sequence[str]) -> None:
    chosen = list(dict.fromkeys(methods))[:MAX_METHODS]
    for name in set(chosen) - set(workspace().methods):
        services.downloads().retry(visitor().entry(name))  # picking a method again asks for another try
    workspace().set_methods(chosen)
