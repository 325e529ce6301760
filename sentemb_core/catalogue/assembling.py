"""Puts together the method that a recipe describes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch

from sentemb_core.catalogue.entries import languages_of
from sentemb_core.catalogue.pretrained import ModelVersion, OpenModel, open_model
from sentemb_core.errors import user_error
from sentemb_core.layers import registry
from sentemb_core.layers.network import Network
from sentemb_core.layers.parameter_limit import ParameterLimit
from sentemb_core.layers.part import MOST_DIMENSIONS, Part, require
from sentemb_core.layers.sources.base import TokenSource
from sentemb_core.layers.sources.transformer import StaticModel
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.models.black_boxes.library import LibraryMethod
from sentemb_core.models.bm25 import Bm25
from sentemb_core.models.counts import Counts
from sentemb_core.models.maxsim import MaxSim
from sentemb_core.models.method import Method
from sentemb_core.models.model_steps import OwnSteps
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import PROMPT_SETTINGS, Recipe, Step, step
from sentemb_core.text.tokeniser import Tokeniser

_Kind = TypeVar("_Kind", bound=Part)

_MOST_STEPS = 8  # the most encoders, and the most adjustments, in one recipe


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
