"""Methods that a visitor builds or uploads. Each belongs to its visitor, and is freed when they leave."""

import copy
import os
import re
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sentemb_core.access import Access
from sentemb_core.analysis.comparison import Workbench
from sentemb_core.devices import choose_device
from sentemb_core.errors import refuse
from sentemb_core.layers import hub
from sentemb_core.layers.own_table import OwnTable
from sentemb_core.messages import LANGUAGES
from sentemb_core.methods.archive import pack
from sentemb_core.methods.building import build, concatenate
from sentemb_core.methods.catalogue import CATALOGUE, languages_of
from sentemb_core.methods.choices import OWN_VECTORS, Design
from sentemb_core.methods.entry import BuiltEntry
from sentemb_core.methods.loading import revive
from sentemb_core.methods.method import Method
from sentemb_core.methods.storage import SavedMethod, method_files, read_archive, read_method

LONGEST_NAME = 40
MOST_BUILT = 12


@dataclass(frozen=True, eq=False)
class Built:
    entry: BuiltEntry
    method: Method

    @property
    def file_name(self) -> str:
        return ("-".join(re.findall(r"[^\W_]+", self.entry.name)) or "method") + ".zip"

    def file(self) -> bytes:
        return pack(method_files(self.method._saved()))


def adopt(workbench: Workbench, method: Method, name: str) -> Built:
    """Under an id that no other visitor can guess."""
    named = copy.copy(method)
    named.id = name
    languages = tuple(dict.fromkeys(language for recipe in method.recipe.each for language in languages_of(recipe)))
    entry = BuiltEntry(f"built-{uuid.uuid4().hex}", "built", method.recipe, languages=languages, name=name)
    workbench.lend(entry, named)
    return Built(entry, named)


def from_design(
    design: Design, name: str, table: OwnTable | None, typed: Sequence[str], beside: Sequence[Method]
) -> Method:
    arguments = design.arguments()
    if design.vectors.name == OWN_VECTORS:
        if table is None:
            raise refuse("no_vectors_yet")
        arguments["vectors"] = table
    method = build(**arguments, name=name, corpus=typed if design.fits_typed and design.has_statistics else None)
    return concatenate([method, *beside], name) if beside else method


def checked_name(typed: str, taken: Collection[str]) -> str:
    """Pickers tell methods apart by name."""
    name = " ".join(typed.split())
    if not name or len(name) > LONGEST_NAME:
        raise refuse("name_length", most=LONGEST_NAME)
    if name in taken or name in _catalogue_names():
        raise refuse("name_taken", name=name)
    return name


def free_name(wanted: str, taken: Collection[str]) -> str:
    """`wanted`, with a number after it if that is needed."""
    stem = " ".join("".join(c if c.isprintable() else " " for c in wanted).split())[:LONGEST_NAME] or "?"
    used = {*taken, *_catalogue_names()}
    numbered = (f"{stem[: LONGEST_NAME - 4]} {number}" for number in range(2, len(used) + 3))
    return next(name for name in (stem, *numbered) if name not in used)


def open_upload(file: IO[bytes], name: str, access: Access) -> Method:
    return _revive_offline(read_archive(file, name), name, access)


def open_path(path: str) -> Method:
    return _revive_offline(read_method(Path(os.path.expanduser(path))), path, Access())


def _revive_offline(saved: SavedMethod, origin: str, access: Access) -> Method:
    """A file never starts a download, and on a shared server it reaches no model but the catalogue's."""
    for recipe in saved.recipe.each:
        if (model := recipe.model) is not None:
            if not access.allows_model(model) and model not in {entry.recipe.model for entry in CATALOGUE}:
                raise refuse("upload_model_barred", path=origin, model=model[:200])
            if hub.local_folder(model, recipe.follows_model) is None:
                raise refuse("upload_model_absent", path=origin, model=model)
    return revive(saved, origin, choose_device())


def _catalogue_names() -> set[str]:
    return {entry.text("name").render(language) for entry in CATALOGUE for language in LANGUAGES}
