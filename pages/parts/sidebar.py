"""The language switch, the sentences and the choice of methods."""

import os
from functools import partial

import streamlit as st

from pages.parts import services
from pages.parts.frame import say, write
from pages.parts.state import mirror, workspace
from sentemb_core.analysis.downloads import is_on_disk
from sentemb_core.errors import SentembError
from sentemb_core.layers.hub import is_hub_id
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.methods.catalogue import BY_ID, CATALOGUE, FAMILIES, HUB_PREFIX, find_entry
from sentemb_core.methods.presets import MAX_METHODS, PRESETS
from sentemb_core.text.examples import examples
from sentemb_core.text.lines import read_lines

_OWN = "own"


def draw() -> SentembError | None:
    """Fill the workspace. Returns the reason if the typed text is refused; the text itself stays in its box."""
    with st.sidebar:
        _language()
        refusal = _sentences()
        _methods()
    return refusal


def _language() -> None:
    current = workspace()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        write(say("page.title"), "title")
        st.segmented_control(
            say("sidebar.language"),
            LANGUAGES,
            format_func=lambda language: Message("language.switch").render(language),
            required=True,
            label_visibility="collapsed",
            **mirror("language", current.language, partial(setattr, current, "language")),
        )


def _sentences() -> SentembError | None:
    current = workspace()
    names = {_OWN: say("sidebar.own_sentences")} | {
        key: say(
            "sidebar.example", point=Message(f"example.{e.point}.name"), language=Message(f"language.{e.language}")
        )
        for key, e in examples().items()
    }
    st.selectbox(
        say("sidebar.examples"),
        list(names),
        format_func=names.__getitem__,
        **mirror(
            f"example-{current.language}",
            current.example or _OWN,
            lambda key: current.show_example(None if key == _OWN else key),
        ),
    )
    st.text_area(
        say("sidebar.sentences"),
        height=215,
        placeholder=say("sidebar.sentences_placeholder"),
        **mirror("text", current.text, current.type_text),
    )
    try:
        lines = read_lines(current.text)
    except SentembError as error:
        return error
    current.take_sentences(lines.sentences)
    blank = say("sidebar.blank", count=lines.blank) if lines.blank else ""
    write(say("sidebar.count", count=len(lines.sentences), blank=blank), "small")
    return None


def _methods() -> None:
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
    st.multiselect(
        say("sidebar.methods", most=MAX_METHODS),
        offered,
        format_func=labels.__getitem__,
        max_selections=MAX_METHODS,
        select_all=False,
        placeholder=say("sidebar.methods_placeholder"),
        **mirror(f"methods-{_labels_key(labels)}", current.methods, _choose),
    )
    with st.popover(say("sidebar.by_family"), width="stretch"):
        _families(labels)


def _families(labels: dict[str, str]) -> None:
    current = workspace()
    if len(current.methods) == MAX_METHODS:
        write(say("sidebar.full", most=MAX_METHODS), "warning")
    for family in FAMILIES:
        members = [entry.id for entry in CATALOGUE if entry.family == family]
        chosen = [name for name in current.methods if name in members]
        st.pills(
            say(f"family.{family}"),
            members,
            selection_mode="multi",
            format_func=labels.__getitem__,
            **mirror(f"family-{family}-{_labels_key(labels)}", chosen, partial(_choose_within, members)),
        )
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
    for name in set(chosen) - set(workspace().methods):
        services.downloads().retry(find_entry(name))  # picking a method again asks for another try
    workspace().methods = chosen


def _choose_within(family: list[str], picked: list[str]) -> None:
    _choose([*(name for name in workspace().methods if name not in family or name in picked), *picked])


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
