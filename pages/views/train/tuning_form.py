"""The choices for fine-tuning: the model, the length, the learning rate and the data."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from pages import upload
from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.downloads import AgreedDownloads, is_ready
from pages.ui.text import attempt, say, write
from pages.ui.widgets import choose
from sentemb_core.catalogue.entry import Entry
from sentemb_core.files.tables.collection import Collection
from sentemb_core.training.tuning.splits import Splits
from sentemb_core.workspace.own_entries import OwnEntry, absent_models, why_unavailable
from sentemb_core.workspace.parts.tuning import MINUTES, TUNING_RATES
from sentemb_core.workspace.training import tuning


@dataclass
class SplitCache:
    """The data that was split last."""

    collection: Collection | None = None
    splits: Splits | None = None


def draw_choices() -> None:
    """Draw the model and the settings. All are locked while a run is going."""
    train, language = workspace().train, workspace().language
    choice, entries = tuning.choice_in(workspace()), tuning.tunable_entries(workspace())
    offered: dict[str, dict[Any, str]] = {
        "method": {key: entry.text("name").render(language) for key, entry in entries.items()},
        "minutes": {each: say("job.minutes", count=each) if each else say("tuning.usual_length") for each in MINUTES},
        "rate": {each: f"{each:.5f}".rstrip("0") if each else say("tuning.usual_rate") for each in TUNING_RATES},
    }
    for name, names in offered.items():
        label, box = say(f"tuning.choose.{name}"), partial(st.selectbox, disabled=bool(train.running))
        choose(box, f"tuning-{name}", label, names, getattr(choice, name), partial(_choose, name), labelled=True)
        write(say(f"tuning.about.{name}"), "small")
        if name == "method" and services.access().names_models:
            write(say("tuning.about.other_models"), "small")


def load_splits() -> Splits | None:
    """Draw the choice of data and its task, and return the data's split. If there is none, the page says why."""
    cache, collection = visitor().state_of(SplitCache), upload.ask_for_tuning()
    if collection is None:
        return None
    if cache.collection is not collection:
        cache.collection = cache.splits = None
        with attempt(), st.spinner(say("column.working")):
            cache.splits, cache.collection = tuning.splits_on_a_page(collection), collection
    for note in cache.splits.notes if cache.splits else ():
        write(note, "note")
    return cache.splits


def has_model(entry: Entry) -> bool:
    """Whether the model may be used and is on disk. A link can choose the model, so it is fetched only on a click."""
    agreed = visitor().state_of(AgreedDownloads).ids
    may_ask = not (isinstance(entry, OwnEntry) or entry.id in agreed or why_unavailable(entry, services.access()))
    if may_ask and absent_models(entry.recipe):
        write(say("tuning.needs_download", name=entry.text("name")), "note")
        label = say("own.download_size", size=entry.download_mb) if entry.download_mb else say("own.download")
        st.button(label, on_click=agreed.add, args=(entry.id,))
        return False
    return is_ready(entry, "tuning")


def _choose(name: str, value: Any) -> None:
    workspace().train.tuning.choice = replace(tuning.choice_in(workspace()), **{name: value})
