"""Finds and loads the model that a recipe names, and shares one copy of it among the methods that use it."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.files.hub import hub_models, model_layout
from sentemb_core.layers.poolings.basic import Mean
from sentemb_core.layers.sources.model_library import LibraryModel
from sentemb_core.layers.sources.model_tokens import ModelTokeniser
from sentemb_core.layers.sources.transformer import ModelSource
from sentemb_core.messages import Message
from sentemb_core.models.model_steps import OwnSteps, Truncate, matches_library, own_steps, source_of
from sentemb_core.models.recipe import Recipe


@dataclass(frozen=True)
class ModelVersion:
    """What a saved method says of its model, beyond the name."""

    revision: str | None = None
    weights: dict[str, Tensor] = field(default_factory=dict)  # those that fine-tuning changed
    is_format_1: bool = False  # such a method was saved before models were read by sentence-transformers
    may_download: bool = False  # whether the recorded revision is fetched if only another one is here


class OpenModel(NamedTuple):
    """A model, ready to be made into a method."""

    model: LibraryModel
    source: ModelSource | None  # None if the model has no token vectors
    steps: OwnSteps | None  # None if only the library can run it as its authors meant
    notes: list[Message]


class _SharedModel(LibraryModel):
    """A model with what was found out about it as it was loaded."""

    def __init__(self, folder: Path, name: str, device: torch.device) -> None:
        super().__init__(folder, name, device)
        self.source = source_of(self)
        self.runs_in_our_steps = self.source is not None and matches_library(self.source)


_models: WeakValueDictionary[tuple[object, ...], _SharedModel] = WeakValueDictionary()
_models_lock = threading.Lock()


def open_model(recipe: Recipe, device: torch.device, version: ModelVersion) -> OpenModel:
    """Load the recipe's model, or find it in memory. It is downloaded if it is not on this computer."""
    name = str(recipe.model)
    shared = _shared_model(_folder_of(name, recipe.follows_model, version), name, device, version)
    model = shared.with_weights(version.weights) if version.weights else shared
    source = shared.source and shared.source.over(model)
    steps = own_steps(source) if source and shared.runs_in_our_steps else None
    notes = [Message("note.assumed_prompts")] if model.are_prompts_assumed and not recipe.prompt_settings else []
    if model.unused_prompt and not recipe.prompt_settings:
        notes.append(Message("note.unused_prompt", prompt=model.unused_prompt[:100]))
    if version.revision and version.revision != model.revision:
        notes.append(Message("note.other_revision", model=name, saved=version.revision[:12], found=model.revision[:12]))
    opened = OpenModel(model, source, steps, notes)
    return _as_in_format_1(opened, recipe) if version.is_format_1 else opened


def _folder_of(name: str, with_settings: bool, version: ModelVersion) -> Path:
    """The recorded revision if it can be had, and otherwise the one that the name stands for today."""
    if version.revision and not os.path.isdir(name):
        recorded = hub_models.at_revision(name, version.revision)
        with suppress(SentembError):
            find = hub_models.fetch if version.may_download else hub_models.local_folder
            if folder := find(recorded, with_settings):
                return folder
    try:
        return hub_models.fetch(name, with_settings)
    except SentembError:
        folder = hub_models.local_folder(name, with_settings=False) if version.is_format_1 else None
        if folder and model_layout.may_lack_chat_template(folder):  # format 1 does not use one
            return folder
        raise


def _shared_model(folder: Path, name: str, device: torch.device, version: ModelVersion) -> _SharedModel:
    try:
        names = model_layout.files_in(folder)
        changed_at = max(((folder / file).stat().st_mtime_ns for file in names), default=0)
    except (OSError, ValueError) as error:
        raise user_error("model_load", model=name, reason=first_line(error)) from error
    # Format 1 ran the built-in class in place of a model's own code, and a method from then must keep its vectors.
    if not version.is_format_1:
        model_layout.refuse_own_code(folder, name)
    model_layout.refuse_unusable(folder, names, name)
    with _models_lock:  # `bert-cls` and `bert-mean` share one copy for as long as either is in use
        key = folder, name, device, tuple(names), changed_at
        _models[key] = model = _models.get(key) or _SharedModel(folder, name, device)
    return model


def _as_in_format_1(opened: OpenModel, recipe: Recipe) -> OpenModel:
    """Keep an older saved method's vectors, to which its adjustments were fitted.

    It ignored a chat template, other settings for the input and `truncate_dim`, and took the mean of a plain model.
    """
    if opened.source is None:
        return opened
    source = opened.source.over(opened.model, ModelTokeniser)
    source.records_revision = False
    if steps := own_steps(source, ignores_roles=True):
        pooling = steps.pooling if opened.model.has_step_list else Mean(source.dimension)
        steps = OwnSteps(pooling, [part for part in steps.later if not isinstance(part, Truncate)])
    pools_alike = not recipe.follows_model or _names_of(steps) == _names_of(opened.steps)
    if pools_alike and type(opened.source.tokeniser) is ModelTokeniser:
        return opened
    return OpenModel(opened.model, source, steps, [*opened.notes, Message("note.older_reading", model=recipe.model)])


def _names_of(steps: OwnSteps | None) -> list[str]:
    return [part.name for part in (steps.pooling, *steps.later)] if steps else []
