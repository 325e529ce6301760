"""The searchable list in which methods are chosen on every page. `assets/page/method_picker.js` draws it."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from secrets import token_hex
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError

from pages.state import services
from pages.state.visitor import workspace
from pages.ui.assets import component, read_assets
from pages.ui.text import say
from sentemb_core.catalogue.downloads import is_on_disk
from sentemb_core.catalogue.entries import BY_ID, FAMILIES
from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.presets import FIRST_METHODS
from sentemb_core.messages import LANGUAGES, Message

_PLAIN_TEXTS = ("title", "done", "search", "clear", "first", "own", "presets", "families", "found", "nothing", "add")
_LOOK_SECONDS = 5

_picker = component("method_picker", read_assets("method_picker.html"))


class _Request(BaseModel):
    """A change that was made in the browser."""

    session: str  # the browser goes on reporting its last change, also to a later session, which must not repeat it
    token: str  # it is sent back, so that the browser knows when its change has been taken
    methods: list[str]
    model: str = ""  # a hub id or a folder to add


@dataclass
class _Answer:
    session: str = field(default_factory=lambda: token_hex(8))
    token: str = ""
    refusal: Message | None = None


def draw(
    key: str,
    label: str,
    offered: Sequence[Entry],
    chosen: Sequence[str],
    on_change: Callable[[list[str]], object],
    most: int,
    presets: Mapping[str, Sequence[str]] | None = None,
    on_model: Callable[[str], Message | None] | None = None,
) -> None:
    """Draw the picker. `on_change` gets the ids of up to `most` of the `offered` methods, in the order of choosing.

    With `on_model`, the visitor can also name a model. That function adds it, or returns why it cannot.
    """
    answer: _Answer = st.session_state.setdefault(f"{key}-answer", _Answer())
    known = {entry.id for entry in offered}

    def take_request() -> bool:
        try:
            request = _Request.model_validate(st.session_state.get(key, {}).get("request"))
        except ValidationError:
            return False
        if request.session != answer.session or request.token == answer.token:
            return False
        on_change([name for name in dict.fromkeys(request.methods) if name in known][:most])
        answer.refusal = on_model(request.model) if on_model and request.model else None
        answer.token = request.token
        return True

    if take_request():  # its callback was interrupted
        st.rerun()
    language = workspace().language
    absent = {entry.id: entry for entry in offered if entry.download_mb and _is_absent(entry)}
    texts = {name: say(f"picker.{name}") for name in _PLAIN_TEXTS} | {
        "label": label,
        "open": say("picker.open"),
        "model": say("picker.model"),
        "full": say("picker.full", most=most),
        "chosen": say("picker.chosen", number="#", most=most),  # the browser fills in the #
        "remove": say("picker.remove", name="#"),
    }
    data = {
        "methods": [_described(entry, language, _download([entry.id], absent)) for entry in offered],
        "presets": [_preset(name, ids, language, _download(ids, absent)) for name, ids in (presets or {}).items()],
        "families": [(family, say(f"family.{family}")) for family in FAMILIES],
        "first": FIRST_METHODS,
        "chosen": list(chosen),
        "most": most,
        "namesModels": on_model is not None,
        "session": answer.session,
        "answered": answer.token,
        "refusal": answer.refusal.render(language) if answer.refusal else "",
        "texts": texts,
    }
    _picker(data=data, key=key, on_request_change=take_request)


def _is_absent(entry: Entry) -> bool:
    """Looking through the models' folders takes long, so a shared server does it only every few seconds."""
    if entry.id in BY_ID and services.access().shared:
        return _was_absent(entry.id, int(time.monotonic() / _LOOK_SECONDS))
    return not is_on_disk(entry)


@lru_cache(maxsize=len(BY_ID))
def _was_absent(method_id: str, period: int) -> bool:
    return not is_on_disk(BY_ID[method_id])


def _described(entry: Entry, language: str, download: str) -> dict[str, Any]:
    return _catalogue_method(entry.id, language, download) if entry.id in BY_ID else _method(entry, language, download)


@cache
def _catalogue_method(method_id: str, language: str, download: str) -> dict[str, Any]:
    return _method(BY_ID[method_id], language, download)


def _method(entry: Entry, language: str, download: str) -> dict[str, Any]:
    """`names` are what a search looks at first. A visitor's own method has a random id, which is not among them."""
    name = entry.text("name")
    ids = [] if entry.family == "built" else [entry.id]
    return {
        "id": entry.id,
        "name": name.render(language),
        "names": [*ids, *map(name.render, LANGUAGES)],
        "about": entry.text("about").render(language),
        "family": entry.family if entry.id in BY_ID else "own",
        "download": download,
    }


def _preset(key: str, methods: Sequence[str], language: str, download: str) -> dict[str, Any]:
    name = Message(f"preset.{key}")
    return {
        "name": name.render(language),
        "names": [name.render(each) for each in LANGUAGES],
        "about": " · ".join(BY_ID[method].text("name").render(language) for method in methods),
        "methods": methods,
        "download": download,
    }


def _download(methods: Sequence[str], absent: Mapping[str, Entry]) -> str:
    """Say how much choosing these methods would download, if anything. Two methods may share one model."""
    sizes = {absent[name].recipe.model: absent[name].download_mb for name in methods if name in absent}
    return say("picker.download", size=sum(sizes.values())) if sizes else ""
