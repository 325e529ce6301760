"""From an id or a folder to a method that is ready to use."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch

from sentemb_core.devices import choose_device
from sentemb_core.errors import first_line, refuse
from sentemb_core.layers import hub
from sentemb_core.layers.learned_poolings import LearnedPooling
from sentemb_core.layers.network import Network
from sentemb_core.layers.part import require
from sentemb_core.layers.registry import ADJUSTMENTS, ENCODERS, POOLINGS
from sentemb_core.layers.source import Source
from sentemb_core.layers.table import WordTable, bundled_table
from sentemb_core.layers.transformer import Transformer
from sentemb_core.methods.catalogue import BY_ID, HUB_PREFIX, find_entry
from sentemb_core.methods.counts import Counts
from sentemb_core.methods.maxsim import MaxSim
from sentemb_core.methods.method import Method
from sentemb_core.methods.pipeline import Pipeline
from sentemb_core.methods.recipe import Recipe, Step, step
from sentemb_core.methods.storage import read_method

_NEEDS_TABLE = {"tfidf-mean", "sif", "usif"}
_MOST_ENCODERS = 8
_models: WeakValueDictionary[tuple[Path, torch.device], Transformer] = WeakValueDictionary()
_models_lock = threading.Lock()


def load(method: str | os.PathLike[str], device: str | torch.device = "auto") -> Method:
    """A method by catalogue id, by `hf:<hub id or folder>`, or from a folder that `save` wrote.

    An id wins over a folder of the same name; write `./sif` for the folder. A pretrained model is downloaded the first
    time. `device` is `auto` (CUDA, then MPS, then the CPU) or any torch device.
    """
    if not isinstance(method, str | os.PathLike):
        raise refuse("method", name=method)
    chosen = choose_device(device)
    if not isinstance(method, str) or (method not in BY_ID and os.path.isdir(method)):
        return load_saved(Path(method), chosen)
    entry = find_entry(method)
    if entry.shipped_folder:
        return load_saved(entry.shipped_folder, chosen)
    recipe = entry.recipe
    if method.startswith(HUB_PREFIX) and os.path.isdir(folder := os.path.expanduser(str(recipe.model))):
        recipe = replace(recipe, vectors=step("pretrained", model=os.path.abspath(folder)))  # to reload from anywhere
    return build(entry.id, recipe, chosen)


def load_saved(folder: Path, device: torch.device) -> Method:
    saved = read_method(folder)
    try:
        method = build(saved.id, saved.recipe, device)
        for key, value in method._identity().items():
            if saved.depends_on.get(key) != value:
                raise refuse(f"other_{key}", folder=folder)
        method._restore(saved.state)
        if unused := sorted(saved.state.keys() - method._state().keys()):
            raise ValueError(f"its recipe has no use for {unused[0]}")
        method.card = saved.card
    except (KeyError, ValueError, TypeError, RuntimeError) as error:
        raise refuse("damaged_method", folder=folder, reason=first_line(error)) from error
    return method


def build(name: str, recipe: Recipe, device: torch.device, source: Source[Any] | None = None) -> Method:
    """A method with no fitted state. `source` stands in for the one that the recipe names."""
    if recipe.counts_words:
        return Counts(name, recipe, device)
    source = _source(recipe, device) if source is None else source
    if recipe.matches_words:
        if not isinstance(source, WordTable) or recipe.encoders or recipe.adjustments:
            raise ValueError("MaxSim takes a word table and no other step")
        return MaxSim(name, recipe, source)
    pooling_step, adjustment_steps = recipe.pooling, recipe.adjustments
    if isinstance(source, Transformer):
        require(pooling_step.name not in _NEEDS_TABLE and not recipe.encoders, "pooling")
        if recipe.follows_model:
            pooling_step = step(source.settings.pooling)
            adjustment_steps = (step("unit-length"),) * source.settings.unit_length + adjustment_steps
    network = _network(source.dimension, recipe.encoders, pooling_step)
    adjustments = [ADJUSTMENTS[s.name](network.width, **s.settings) for s in adjustment_steps]
    return Pipeline(name, recipe, source, network, adjustments)


def _network(dimension: int, encoder_steps: Sequence[Step], pooling_step: Step) -> Network:
    require(len(encoder_steps) <= _MOST_ENCODERS, "the number of encoders")
    encoders = []
    for encoder_step in encoder_steps:
        encoders.append(ENCODERS[encoder_step.name](dimension, **encoder_step.settings))
        dimension = encoders[-1].width
    kind = POOLINGS[pooling_step.name]
    sizes = [dimension] if issubclass(kind, LearnedPooling) else []
    pooling = kind(*sizes, **pooling_step.settings)
    return Network(encoders, pooling, pooling.width(dimension))


def _source(recipe: Recipe, device: torch.device) -> Source[Any]:
    require(recipe.tokens == step("model" if recipe.model is not None else "words"), "tokens")
    if recipe.model is None:
        require(recipe.vectors.name == "table", "vectors")
        return bundled_table(recipe.vectors.settings["table"], device)
    folder = hub.fetch(recipe.model, with_settings=recipe.follows_model)
    with _models_lock:  # `bert-cls` and `bert-mean` share one copy for as long as either is in use
        model = _models.get((folder, device)) or Transformer(folder, recipe.model, device)
        _models[folder, device] = model
    return model
