"""The entries under which the pages list a workspace's methods, and the reasons why one cannot be used. No torch."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from sentemb_core.catalogue.design import MODELS
from sentemb_core.catalogue.entries import BY_ID, find_entry, languages_of
from sentemb_core.catalogue.entry import HUB_PREFIX, BuiltEntry, Entry
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.endpoints import Endpoint
from sentemb_core.files.hub import hub_models
from sentemb_core.messages import Message
from sentemb_core.models.recipe import Recipe, black_box, pretrained, step
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.method_ids import FUNCTION_PREFIX
from sentemb_core.workspace.connections import ServedConnection
from sentemb_core.workspace.parts.methods import OWN_PREFIX, OwnMethod, free_name


@dataclass(frozen=True, eq=False, repr=False)
class OwnEntry(BuiltEntry):
    """The entry of a method that is kept in a workspace. The result cache loads its weights when they are needed."""

    own: OwnMethod = field(kw_only=True)

    @property
    def key(self) -> str:
        return digest([self.id, self.name, self.own.file.digest if self.own.file else ""])

    @property
    def file_name(self) -> str:
        return ("-".join(re.findall(r"[^\W_]+", self.name)) or "method") + ".zip"

    # Another version may have written the recipe. Loading then says what is wrong, but the method is still listed.
    @property
    def formula(self) -> str:
        try:
            return super().formula
        except (LookupError, ValueError, TypeError):
            return "?"

    def text(self, field: str) -> Message:
        text = super().text(field)
        try:
            text.render()
        except LookupError:
            return Message("own.unknown_parts")
        return text


@dataclass(frozen=True, eq=False, repr=False)
class MissingEntry(BuiltEntry):
    """Stands for a chosen id that names no method, so that its column can say so."""

    def text(self, field: str) -> Message:
        if field == "about":
            return Message("own.missing_about")
        return Message("own.removed_name" if self.id.startswith(OWN_PREFIX) else "own.missing_name", name=self.name)

    @property
    def error(self) -> SentembError:
        return user_error("own_removed" if self.id.startswith(OWN_PREFIX) else "own_unknown", name=self.name)


@dataclass(frozen=True, eq=False, repr=False)
class OutsideEntry(BuiltEntry):
    """The entry of a served model, or of a function that the operator offers. Its id says all that is known of it."""

    endpoint: Endpoint | None = None  # None for a function
    connection: ServedConnection | None = None  # the visitor's own; without one, nothing can be sent

    @property
    def key(self) -> str:
        return self.id + (self.connection.token if self.connection else "")

    def text(self, field: str) -> Message:
        if field == "name":
            return super().text(field)
        return (
            Message("outside.about_served", host=self.endpoint.host)
            if self.endpoint
            else Message("outside.about_function")
        )


def outside_entry(method_id: str) -> OutsideEntry | None:
    """The entry for `api:MODEL@BASE_URL` or `python:MODULE:FUNCTION`, or None for any other id."""
    if method_id.startswith(FUNCTION_PREFIX):
        return OutsideEntry(method_id, "outside", black_box("function"), name=method_id.rpartition(":")[2][:60])
    with suppress(SentembError):
        if (endpoint := Endpoint.of_id(method_id)).id == method_id:
            return OutsideEntry(
                method_id, "outside", black_box("endpoint"), name=endpoint.model[-60:], endpoint=endpoint
            )
    return None


def own_entries(own_methods: Mapping[str, OwnMethod]) -> dict[str, OwnEntry]:
    """The entries by id. If Undo or another tab has left two methods with one name, the later one gets a number."""
    entries: dict[str, OwnEntry] = {}
    for method_id, own in own_methods.items():
        names = [entry.name for entry in entries.values()]
        name = free_name(own.name, names) if own.name in names else own.name
        languages = tuple(dict.fromkeys(language for recipe in own.recipe.each for language in languages_of(recipe)))
        entries[method_id] = OwnEntry(method_id, "built", own.recipe, languages=languages, name=name, own=own)
    return entries


def entry_of(method_id: str, own_methods: Mapping[str, OwnMethod]) -> Entry:
    """The entry for any id that a workspace may hold. This never fails."""
    if method_id in own_methods:
        return own_entries(own_methods)[method_id]
    if method_id in BY_ID or method_id.startswith(HUB_PREFIX):
        return find_entry(method_id)
    if outside := outside_entry(method_id):
        return outside
    name = method_id[-6:] if method_id.startswith(OWN_PREFIX) else method_id[:60]
    return MissingEntry(method_id, "built", Recipe(pooling=step("mean")), own_formula="?", name=name)


def why_unavailable(entry: Entry, access: Access) -> SentembError | None:
    """Why this method cannot be used here, where no download would help. Nothing is loaded to find out."""
    if isinstance(entry, MissingEntry):
        return entry.error
    if isinstance(entry, OutsideEntry) and not access.allows_outside(entry.id):
        return user_error("api.barred", **asdict(entry.endpoint)) if entry.endpoint else user_error("function.barred")
    for model in (recipe.model for recipe in entry.recipe.each):
        if model is None or HUB_PREFIX + model in MODELS:
            continue
        is_hub_id = hub_models.is_hub_id(model)
        # A server without folders answers alike for every path, so that nobody learns which ones exist.
        if not (access.allows_model(model) if is_hub_id else access.paths):
            return user_error("own_model_barred", name=entry.text("name"), model=model[:200])
        if not is_hub_id and os.path.dirname(model) and not os.path.isdir(model):
            return user_error("own_folder_gone", name=entry.text("name"), model=model[:200])
    return None


def absent_models(recipe: Recipe) -> list[Entry]:
    """An entry that stands for each of the recipe's pretrained models that would have to be downloaded."""
    absent = {}
    for each in recipe.each:
        if each.model is None or os.path.isdir(each.model):
            continue
        if not (hub_models.is_hub_id(each.model) and hub_models.local_folder(each.model, each.follows_model)):
            listed = BY_ID.get(MODELS.get(HUB_PREFIX + each.model, ""))
            needed = pretrained(each.model, "model" if each.follows_model else "mean")
            size = listed.download_mb if listed else 0
            absent[each.model] = Entry(HUB_PREFIX + each.model, "pretrained", needed, download_mb=size)
    return list(absent.values())
