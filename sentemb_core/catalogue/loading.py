"""Turns a catalogue id, a saved method or a recipe into a method that is ready to use."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from sentemb_core.catalogue.entries import BY_ID, HUB_PREFIX, find_entry, languages_of
from sentemb_core.catalogue.outside import VECTORS_PREFIX, from_endpoint, from_vector_file
from sentemb_core.catalogue.pretrained import ModelVersion, OpenModel, open_model
from sentemb_core.errors import first_line, user_error
from sentemb_core.files.endpoints import API_PREFIX, Endpoint
from sentemb_core.files.hub import hub_models
from sentemb_core.files.hub.model_layout import MODULES, TRAINING_RECORD
from sentemb_core.layers import registry
from sentemb_core.layers.network import Network
from sentemb_core.layers.parameter_limit import ParameterLimit
from sentemb_core.layers.part import MOST_DIMENSIONS, Part, require, unprefixed
from sentemb_core.layers.similarity import lengths
from sentemb_core.layers.sources.base import TokenSource
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.layers.sources.transformer import StaticModel
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.models.black_boxes.given_vectors import GivenVectors
from sentemb_core.models.black_boxes.library import LibraryMethod
from sentemb_core.models.bm25 import Bm25
from sentemb_core.models.concatenation import MAX_MEMBERS, Concatenation
from sentemb_core.models.counts import Counts
from sentemb_core.models.maxsim import MaxSim
from sentemb_core.models.memory_fallback import make_with_cpu_fallback
from sentemb_core.models.method import Method
from sentemb_core.models.model_steps import OwnSteps
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import PROMPT_SETTINGS, Recipe, Step, black_box, step
from sentemb_core.models.storage import MANIFEST, SavedMethod, read_method
from sentemb_core.runtime.devices import CPU, choose_device, is_out_of_memory
from sentemb_core.text.prompts import checked_prompt
from sentemb_core.text.tokeniser import Tokeniser

_Kind = TypeVar("_Kind", bound=Part)

_MOST_STEPS = 8  # the most encoders, and the most adjustments, in one recipe
_LONGEST_VECTOR = 1e12  # a limit that leaves room for longer sentences before a dot product overflows
_NOTES_ON_LOADING = (
    "note.other_revision",
    "note.older_reading",
)  # they hold for this computer, so they are made afresh


def load(
    method: str | os.PathLike[str],
    device: str | torch.device = "auto",
    query_prompt: str | None = None,
    document_prompt: str | None = None,
) -> Method:
    """Load a method from the catalogue, from the Hugging Face hub or from disk.

    Args:
        method: An id from `methods()`; "hf:<hub id or folder>", where a hub id may end in "@<revision>";
            "api:MODEL@BASE_URL"; "vectors:FILE"; or the path of a model's folder, or of what `save` wrote.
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
    if isinstance(method, str) and method.startswith(API_PREFIX):
        return from_endpoint(*astuple(Endpoint.of_id(method)))
    if isinstance(method, str) and method.startswith(VECTORS_PREFIX):
        return from_vector_file(method)
    if not isinstance(method, str) or (method not in BY_ID and (os.path.isdir(method) or _is_archive(method))):
        if not _is_model_folder(Path(method)):
            return method_from_saved(read_method(Path(method)), Path(method), chosen, may_download=True)
        method = HUB_PREFIX + os.fspath(method)
    entry = find_entry(method)
    if entry.shipped_folder:
        return method_from_saved(read_method(entry.shipped_folder), entry.shipped_folder, chosen)
    recipe = entry.recipe
    if method.startswith(HUB_PREFIX):
        recipe = replace(recipe, vectors=step("pretrained", model=hub_models.absolute_name(str(recipe.model))))
    loaded = make_with_cpu_fallback(entry.id, chosen, lambda target: assemble(entry.id, recipe, target))
    if method.startswith(HUB_PREFIX) and (folder := hub_models.local_folder(str(recipe.model))):
        _add_training_record(loaded, folder / TRAINING_RECORD)
    return loaded


def _is_archive(name: str) -> bool:
    return name.lower().endswith(".zip") and os.path.isfile(name)


def _is_model_folder(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and any((folder / name).exists() for name in (MODULES, "config.json"))


def _add_training_record(method: Method, folder: Path) -> None:
    """A model that was fine-tuned here keeps its card, its languages and the texts that it was trained on."""
    if folder.is_dir():
        record = read_method(folder)
        method.card, method.trained_on, method.languages = record.card, record.trained_on, languages_of(record.recipe)


def method_from_saved(
    saved: SavedMethod, origin: Path | str, device: torch.device, may_download: bool = False
) -> Method:
    """Make a method from the contents of its saved files. `origin` names those files in error messages.

    With `may_download`, the revision of its model that it records is fetched, even if another one is here.
    """
    return make_with_cpu_fallback(saved.id[:200], device, partial(_restore_and_check, saved, origin, may_download))


def _restore_and_check(saved: SavedMethod, origin: Path | str, may_download: bool, device: torch.device) -> Method:
    try:
        method = _assemble_saved(saved, device, may_download)
        for key, value in method.dependencies().items():
            # Another revision of a model gets a note instead, as the saved one may be gone for good.
            if (kind := key.rpartition(".")[2]) != "revision" and saved.depends_on.get(key) != value:
                raise user_error(f"other_{kind}", folder=origin)
        method.restore(saved.state)
        if unused := sorted(saved.state.keys() - method.state().keys()):
            raise ValueError(f"its recipe has no use for {unused[0]}")
        method.card = saved.card
        for each in (method, *getattr(method, "members", ())):  # fitting makes a concatenation anew from its members
            each.trained_on = saved.trained_on
        about_model = [note for note in method.notes if note.key in _NOTES_ON_LOADING]
        method.notes = [note for note in saved.notes if note.key not in _NOTES_ON_LOADING] + about_model
        if not method.needs_fit and black_box("vectors") not in method.recipe.each:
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


def _assemble_saved(saved: SavedMethod, device: torch.device, may_download: bool) -> Method:
    recipe, weights = saved.recipe, unprefixed(saved.state, "table")
    if recipe.members:
        require(len(recipe.members) <= MAX_MEMBERS and not any(each.members for each in recipe.members), "members")
        members = (_saved_member(saved, number) for number in range(len(recipe.members)))
        return Concatenation(saved.id, [_assemble_saved(member, device, may_download) for member in members])
    if recipe == black_box("vectors"):
        return GivenVectors(saved.id)
    if recipe.model is None:
        table = OwnTable.from_state(weights, device) if recipe.vectors.name == "file" else None
        return assemble(saved.id, recipe, device, table)
    revision, tensors = (
        saved.depends_on.get("revision"),
        {key: torch.as_tensor(value) for key, value in weights.items()},
    )
    version = ModelVersion(revision and str(revision), tensors, revision is None, may_download)
    return assemble(saved.id, recipe, device, version=version)


def _saved_member(saved: SavedMethod, number: int) -> SavedMethod:
    depends_on, state = (unprefixed(kept, f"member{number}") for kept in (saved.depends_on, saved.state))
    return SavedMethod(saved.id, saved.recipe.members[number], dict(depends_on), state)


def assemble(
    name: str, recipe: Recipe, device: torch.device, table: WordTable | None = None, version: ModelVersion | None = None
) -> Method:
    """Make the method that a recipe describes, unfitted and untrained.

    `table` replaces the recipe's word table, and `version` says which revision and weights of its model to use.
    """
    if recipe.counts_words:
        return (Bm25 if recipe.pooling.name == "bm25" else Counts)(name, recipe, device)
    if recipe.matches_words and (recipe.model or recipe.encoders or recipe.adjustments):
        raise ValueError("MaxSim takes a word table and no other step")
    if recipe.model is None:
        words = _word_table(recipe, device, table)
        return MaxSim(name, recipe, words) if recipe.matches_words else _pipeline(name, recipe, words, None)
    opened, layer = _open_model(recipe, device, version or ModelVersion()), recipe.vectors.settings.get("layer")
    method: Method
    if opened.source and (opened.steps or not recipe.follows_model):
        method = _pipeline(name, recipe, opened.source.at_layer(layer), opened.steps if recipe.follows_model else None)
    elif recipe.follows_model and not recipe.adjustments and layer is None:
        method = LibraryMethod(name, recipe, opened.model)
    else:
        raise user_error("model_only_whole", model=recipe.model)
    method.languages, method.notes = languages_of(recipe), opened.notes
    return method


def _pipeline(name: str, recipe: Recipe, source: TokenSource[Any], own: OwnSteps | None) -> Pipeline:
    """`own` holds a pretrained model's own steps, if the recipe follows them."""
    require(max(len(recipe.encoders), len(recipe.adjustments)) <= _MOST_STEPS, "the number of steps")
    with ParameterLimit():
        encoders = _chain(registry.encoders(), recipe.encoders, source.dimension)
        dimension = encoders[-1].width if encoders else source.dimension
        pooling, later = own or (registry.poolings()[recipe.pooling.name](dimension, **recipe.pooling.settings), [])
        require(pooling.width <= MOST_DIMENSIONS, "the number of dimensions")
        adjustments = [*later, *_chain(registry.adjustments(), recipe.adjustments, [pooling, *later][-1].width)]
    if recipe.vectors.settings.get("layer") == 0 and pooling.name == "first":
        raise user_error("first_embedding")
    steps = replace(recipe, vectors=step("table")) if isinstance(source, StaticModel) else recipe
    if own:
        own_pooling = step(pooling.name, **pooling.setting_values)
        steps = replace(
            steps, pooling=own_pooling, adjustments=(*(step(part.name) for part in later), *recipe.adjustments)
        )
    return Pipeline(name, recipe, source, Network(encoders, pooling), adjustments, steps)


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


def _open_model(recipe: Recipe, device: torch.device, version: ModelVersion) -> OpenModel:
    settings = recipe.vectors.settings
    known = {"model", "layer", "role", *PROMPT_SETTINGS}
    require(recipe.tokens == step("model") and settings.keys() <= known, "a model's setting")
    require(not registry.describe(recipe.pooling.name).needs_frequencies and not recipe.encoders, "pooling")
    return open_model(recipe, device, version)
