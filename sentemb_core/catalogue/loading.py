"""Turns a catalogue id, a saved method or a recipe into a method that is ready to use."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import numpy as np
import torch

from sentemb_core.catalogue.entries import BY_ID, HUB_PREFIX, find_entry, languages_of
from sentemb_core.errors import first_line, user_error
from sentemb_core.files.hub import hub_models
from sentemb_core.layers import registry
from sentemb_core.layers.network import Network
from sentemb_core.layers.parameter_limit import ParameterLimit
from sentemb_core.layers.part import MOST_DIMENSIONS, Part, State, require, unprefixed
from sentemb_core.layers.similarity import lengths
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.layers.sources.transformer import Transformer
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.messages import Message
from sentemb_core.models.bm25 import Bm25
from sentemb_core.models.concatenation import MAX_MEMBERS, Concatenation
from sentemb_core.models.counts import Counts
from sentemb_core.models.maxsim import MaxSim
from sentemb_core.models.memory_fallback import make_with_cpu_fallback
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import PROMPT_SETTINGS, Recipe, Step, step
from sentemb_core.models.storage import SavedMethod, read_method
from sentemb_core.runtime.devices import CPU, choose_device, is_out_of_memory
from sentemb_core.text.prompts import checked_prompt
from sentemb_core.text.tokeniser import Tokeniser

_Kind = TypeVar("_Kind", bound=Part)

_MOST_STEPS = 8  # the most encoders, and the most adjustments, in one recipe
_LONGEST_VECTOR = 1e12  # a limit that leaves room for longer sentences before a dot product overflows
_models: WeakValueDictionary[tuple[Path, torch.device], Transformer] = WeakValueDictionary()
_models_lock = threading.Lock()


def load(
    method: str | os.PathLike[str],
    device: str | torch.device = "auto",
    query_prompt: str | None = None,
    document_prompt: str | None = None,
) -> Method:
    """Load a method from the catalogue, from the Hugging Face hub or from disk.

    Args:
        method: An id from `methods()`, "hf:<hub id or folder>", or the path of a folder or zip that `save` wrote.
            An id wins over a folder of the same name, so write "./sif" for the folder. A pretrained model is
            downloaded the first time that it is used.
        device: "auto" (CUDA, then MPS, then the CPU), or any torch device.
        query_prompt: The text that a pretrained model gets in front of each query, in `encode_query` and `search`.
            None keeps the model's own, and "" means no prompt. `save` keeps it, and `encode` does not use it.
        document_prompt: The same for each document, in `encode_document` and `search`.

    Returns:
        The method. One that counts words, such as "tfidf", must be fitted with `fit` before it can encode.

    Raises:
        SentembError: If the method or the device is unknown, a download fails, a saved method is damaged, or a prompt
            is given for a method that has no pretrained model.

    Example:
        >>> import sentemb_core as se
        >>> se.load("sif").similarity(["I enjoy tea.", "我喜欢喝茶。"]).shape
        (2, 2)
    """
    prompts = [checked_prompt(prompt) for prompt in (query_prompt, document_prompt) if prompt is not None]
    loaded = _load(method, device)
    if prompts and loaded.prompts is None:
        raise user_error("takes_no_prompt", method=loaded.id)
    return loaded.with_prompts(query_prompt, document_prompt)


def _load(method: str | os.PathLike[str], device: str | torch.device) -> Method:
    if not isinstance(method, str | os.PathLike):
        raise user_error("method", name=method)
    chosen = choose_device(device)
    if not isinstance(method, str) or (method not in BY_ID and (os.path.isdir(method) or _is_archive(method))):
        return method_from_saved(read_method(Path(method)), Path(method), chosen)
    entry = find_entry(method)
    if entry.shipped_folder:
        return method_from_saved(read_method(entry.shipped_folder), entry.shipped_folder, chosen)
    recipe = entry.recipe
    if method.startswith(HUB_PREFIX):
        recipe = replace(recipe, vectors=step("pretrained", model=hub_models.absolute_name(str(recipe.model))))
    return make_with_cpu_fallback(entry.id, chosen, lambda target: assemble(entry.id, recipe, target))


def _is_archive(name: str) -> bool:
    return name.lower().endswith(".zip") and os.path.isfile(name)


def method_from_saved(saved: SavedMethod, origin: Path | str, device: torch.device) -> Method:
    """Make a method from the contents of its saved files. `origin` names those files in error messages."""
    return make_with_cpu_fallback(saved.id[:200], device, lambda target: _restore_and_check(saved, origin, target))


def _restore_and_check(saved: SavedMethod, origin: Path | str, device: torch.device) -> Method:
    try:
        method = _assemble_saved(saved.id, saved.recipe, saved.state, device)
        for key, value in method.dependencies().items():
            if saved.depends_on.get(key) != value:
                raise user_error(f"other_{key.rpartition('.')[2]}", folder=origin)
        method.restore(saved.state)
        if unused := sorted(saved.state.keys() - method.state().keys()):
            raise ValueError(f"its recipe has no use for {unused[0]}")
        method.card, method.notes, method.trained_on = saved.card, list(saved.notes), saved.trained_on
        if not method.needs_fit:
            _check_that_it_runs(method)
    except (LookupError, ValueError, TypeError, ArithmeticError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise
        raise user_error("damaged_method", folder=origin, reason=first_line(error)) from error
    return method


def _check_that_it_runs(method: Method) -> None:
    """Run one sentence, because parts that are each valid may still fail together, or overflow."""
    sentence = "the dog saw a cat"
    size = lengths(method.encode([sentence]), CPU) if method.has_vector else method.similarity([sentence])[0]
    if not (size[0] < _LONGEST_VECTOR and np.isfinite(method.explain(sentence).weights).all()):
        raise ValueError("its results are not finite, or far too large")


def _assemble_saved(name: str, recipe: Recipe, state: State, device: torch.device) -> Method:
    if not recipe.members:
        table = OwnTable.from_state(unprefixed(state, "table"), device) if recipe.vectors.name == "file" else None
        return assemble(name, recipe, device, table)
    require(len(recipe.members) <= MAX_MEMBERS and not any(member.members for member in recipe.members), "members")
    members = enumerate(recipe.members)
    return Concatenation(name, [_assemble_saved(name, m, unprefixed(state, f"member{n}"), device) for n, m in members])


def assemble(name: str, recipe: Recipe, device: torch.device, table: WordTable | None = None) -> Method:
    """Make the method that a recipe describes, unfitted and untrained. `table` replaces the recipe's word table."""
    if recipe.counts_words:
        return (Bm25 if recipe.pooling.name == "bm25" else Counts)(name, recipe, device)
    source = _pretrained_model(recipe, device) if recipe.model is not None else _word_table(recipe, device, table)
    if recipe.matches_words:
        if not isinstance(source, WordTable) or recipe.encoders or recipe.adjustments:
            raise ValueError("MaxSim takes a word table and no other step")
        return MaxSim(name, recipe, source)
    steps = recipe  # the recipe as it runs, with a model's own pooling and scaling filled in
    if isinstance(source, Transformer) and recipe.follows_model:
        scaling = (step("unit-length"),) if source.settings.unit_length else ()
        steps = replace(recipe, pooling=step(source.settings.pooling), adjustments=scaling + recipe.adjustments)
    if recipe.vectors.settings.get("layer") == 0 and steps.pooling.name == "first":
        raise user_error("first_embedding")
    require(max(len(steps.encoders), len(steps.adjustments)) <= _MOST_STEPS, "the number of steps")
    with ParameterLimit():
        encoders = _chain(registry.encoders(), steps.encoders, source.dimension)
        dimension = encoders[-1].width if encoders else source.dimension
        pooling = registry.poolings()[steps.pooling.name](dimension, **steps.pooling.settings)
        require(pooling.width <= MOST_DIMENSIONS, "the number of dimensions")
        adjustments = _chain(registry.adjustments(), steps.adjustments, pooling.width)
    method = Pipeline(name, recipe, source, Network(encoders, pooling), adjustments, steps)
    method.languages = languages_of(recipe)
    if isinstance(source, Transformer) and source.settings.are_prompts_assumed and not recipe.prompt_settings:
        method.notes = [Message("note.assumed_prompts")]
    return method


def _chain(kinds: Mapping[str, type[_Kind]], steps: Sequence[Step], dimension: int) -> list[_Kind]:
    """Make the steps' parts. The first takes vectors of size `dimension`, and each later one its predecessor's."""
    parts = []
    for given in steps:
        parts.append(kinds[given.name](dimension, **given.settings))
        dimension = parts[-1].width
    return parts


def _word_table(recipe: Recipe, device: torch.device, table: WordTable | None) -> WordTable:
    if table is None:
        require(recipe.vectors.name == "table", "vectors")
        table = bundled_table(recipe.vectors.settings["table"], device)
    return table.with_tokeniser(Tokeniser(recipe.tokens.name, **recipe.tokens.settings))


def _pretrained_model(recipe: Recipe, device: torch.device) -> Transformer:
    settings = recipe.vectors.settings
    known = {"model", "layer", *PROMPT_SETTINGS}
    require(recipe.tokens == step("model") and settings.keys() <= known, "a model's setting")
    prompts = {name: checked_prompt(prompt) for name, prompt in recipe.prompt_settings.items()}
    require(not registry.describe(recipe.pooling.name).needs_frequencies and not recipe.encoders, "pooling")
    folder = hub_models.fetch(str(recipe.model), with_settings=recipe.follows_model)
    with _models_lock:  # `bert-cls` and `bert-mean` share one copy for as long as either is in use
        model = _models.get((folder, device)) or Transformer(folder, str(recipe.model), device)
        _models[folder, device] = model
    return model.at_layer(settings.get("layer")).with_prompt(prompts.get("prompt", model.settings.prompt))
