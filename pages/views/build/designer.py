"""The Build page's controls: one group for each step of the pipeline. They only edit the workspace's design."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.sidebar import picker
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui import method_picker
from pages.ui.layout import fold
from pages.ui.text import say, write, write_lines
from pages.ui.widgets import choose, mirror
from pages.views.build import vector_files
from sentemb_core.catalogue.design import (
    LONGEST_NGRAM,
    MODELS,
    OWN_VECTORS,
    TABLES,
    Design,
    offered_settings,
    vectors_named,
    with_defaults,
)
from sentemb_core.catalogue.downloads import is_on_disk
from sentemb_core.catalogue.entries import BY_ID, CATALOGUE
from sentemb_core.catalogue.entry import Entry
from sentemb_core.errors import SentembError
from sentemb_core.models.concatenation import MAX_MEMBERS
from sentemb_core.models.recipe import Step, step
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokeniser import UNITS
from sentemb_core.workspace.drafts import start_from

_NONE = "none"


def draw() -> None:
    """Draw the menu of starting points, and then a numbered group of controls for each step."""
    build = workspace().build
    method_picker.draw("start", say("build.start"), CATALOGUE, [build.start], _start_from, most=1)
    groups = {
        "tokens": _tokens,
        "vectors": _vectors,
        "encoder": _encoder,
        "pooling": _pooling,
        "adjustments": _adjustments,
        "concatenation": _concatenation,
    }
    for number, (name, group) in enumerate(groups.items(), 1):
        write_lines((f"{number}. {say(f'build.{name}')}", "step"), (say(f"build.about.{name}"), "small"))
        group(build.design)


def _start_from(methods: list[str]) -> None:
    if methods:
        start_from(visitor(), methods[0])


def _change(**changes: Any) -> None:
    workspace().build.design = workspace().build.design.changed(**changes)


def _tokens(design: Design) -> None:
    tokens = design.tokens
    if design.uses_model:
        write(say("build.model_tokens"), "small")
        return

    def set_setting(key: str, value: object) -> None:
        latest = workspace().build.design.tokens  # another callback of the same run may have changed it
        _change(tokens=Step(latest.name, latest.settings | {key: value}))

    def set_list(key: str, text: str) -> None:
        set_setting(key, [line.strip() for line in split_lines(text) if line.strip()])

    units = {unit: say(f"part.{unit}") for unit in UNITS}
    _select("build.tokens", units, tokens.name, lambda unit: _change(tokens=Step(unit, tokens.settings)))
    if design.counts_words:
        sizes = tuple(tokens.settings.get("ngrams", (1, 1)))
        state = mirror("ngrams", sizes, lambda chosen: set_setting("ngrams", list(chosen)))
        st.slider(say("setting.ngrams"), 1, LONGEST_NGRAM, **state)
    with fold("build-lists", say("build.lists"), workspace().build.picks):
        for key in ("dictionary", "stop_words"):
            listed = "\n".join(tokens.settings.get(key, ()))
            st.text_area(say(f"setting.{key}"), height=90, **mirror(key, listed, partial(set_list, key)))


def _vectors(design: Design) -> None:
    names = {name: say(f"part.{name}") for name in TABLES}
    names |= {name: _model_label(name, BY_ID[method]) for name, method in MODELS.items()}
    names.setdefault(design.vectors.name, design.vectors.name)
    _select("build.vectors", names, design.vectors.name, lambda name: _change(vectors=vectors_named(name)))
    if design.vectors.name == OWN_VECTORS:
        vector_files.draw()
    if design.uses_model:
        _layer(design)
    if services.access().names_models:
        with fold("build-model", say("build.other_model"), workspace().build.picks):
            picker.ask_for_model("build_model", lambda name: _change(vectors=step(name)))


def _layer(design: Design) -> None:
    """Draw the menu of layers once the model is downloaded, since only the model knows how many it has."""
    vectors, (entry,) = design.vectors, design.downloads()
    try:
        depth = services.result_cache().method(entry).depth if is_on_disk(entry) else 0
    except (SentembError, ValueError):
        return  # the preview loads the same model, and shows the error
    if depth:
        names: dict[Any, str] = {_NONE: say("build.last_layer", layer=depth), "first-last": say("build.first_last")}
        names |= {layer: str(layer) if layer else say("build.embeddings") for layer in range(depth - 1, -1, -1)}

        def set_layer(layer: Any) -> None:
            others = {key: value for key, value in vectors.settings.items() if key != "layer"}
            _change(vectors=Step(vectors.name, others if layer == _NONE else others | {"layer": layer}))

        layer = vectors.settings.get("layer", _NONE)
        names.setdefault(layer, str(layer))  # a link may name a layer that the model lacks
        _select("inside.layer", names, layer, set_layer, labelled=True)


def _encoder(design: Design) -> None:
    if not design.encoders():
        write(say("build.model_encoder" if design.uses_model else "build.no_encoder"), "small")
        return
    names = {_NONE: say("build.none")} | {name: _trained_label(name) for name in design.encoders()}
    _select("build.encoder", names, design.encoder or _NONE, lambda key: _change(encoder=None if key == _NONE else key))


def _pooling(design: Design) -> None:
    names = {
        name: _trained_label(name) if name in BY_ID and BY_ID[name].trained else say(f"part.{name}")
        for name in design.poolings()
    }
    _select("build.pooling", names, design.pooling.name, lambda name: _change(pooling=with_defaults(name)))
    _settings(design.pooling, lambda changed: _change(pooling=changed))


def _adjustments(design: Design) -> None:
    chosen = {adjustment.name: adjustment for adjustment in design.adjustments}

    def set_adjustment(name: str, adjustment: Step | None) -> None:
        others = [other for other in workspace().build.design.adjustments if other.name != name]
        _change(adjustments=(*others, adjustment) if adjustment else tuple(others))

    def toggle(name: str, is_on: bool) -> None:
        set_adjustment(name, with_defaults(name) if is_on else None)

    for name in design.adjustment_names():
        st.checkbox(say(f"part.{name}"), **mirror(f"adjust-{name}", name in chosen, partial(toggle, name)))
        if name in chosen:
            write(say(f"build.adjustment.{name}"), "small")
            _settings(chosen[name], partial(set_adjustment, name))
    if not design.adjustment_names():
        write(say("build.bm25_is_final" if design.counts_words else "build.needs_vector"), "small")
    if design.has_statistics:
        corpora = {False: say("build.fit_reference"), True: say("build.fit_typed")}
        _select("build.fit_on", corpora, design.fits_typed, lambda typed: _change(fits_typed=typed), labelled=True)


def _concatenation(design: Design) -> None:
    if design.pooling.name == "maxsim":
        write(say("build.needs_vector"), "small")
        return
    entries = [*visitor().user_methods.values(), *CATALOGUE]
    offered = [entry for entry in entries if entry.has_vector and not entry.recipe.members]
    # A link may name a method that cannot be joined.
    chosen = [name for name in design.beside if any(entry.id == name for entry in offered)]
    most = MAX_MEMBERS - 1
    label = say("build.beside", most=most)
    method_picker.draw("beside", label, offered, chosen, lambda ids: _change(beside=tuple(ids)), most)
    if any(entry.family == "outside" for entry in visitor().entries()):
        write(say("outside.not_on_build"), "small")


def _settings(part: Step, on_change: Callable[[Step], None]) -> None:
    """Draw a control for each setting that the part's class offers."""

    def change(key: str, value: Any) -> None:
        if value != []:  # a list must keep at least one value
            on_change(Step(part.name, part.settings | {key: value}))

    for key, setting in offered_settings(part.name).items():
        label = say(f"setting.{key}")
        state = mirror(f"setting-{part.name}-{key}", part.settings.get(key, setting.start), partial(change, key))
        if isinstance(setting.default, bool):
            st.toggle(label, **state)
        elif setting.is_list:
            st.pills(label, setting.offered, selection_mode="multi", **state)
        else:
            st.select_slider(label, setting.offered, format_func=_option_label, **state)


def _option_label(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _select(label_key: str, names: dict[Any, str], value: Any, on_change: Callable[[Any], None], **look: bool) -> None:
    choose(st.selectbox, "design", say(label_key), names, value, on_change, filter_mode="contains", **look)


def _model_label(model: str, entry: Entry) -> str:
    name = model.rpartition("/")[2]
    return name if is_on_disk(entry) else say("picker.with_download", name=name, size=entry.download_mb)


def _trained_label(name: str) -> str:
    return say("build.trained", method=BY_ID[name].text("name"))
