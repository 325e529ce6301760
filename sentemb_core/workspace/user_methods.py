"""Builds methods from designs and plans, and serves those that no workspace keeps, such as Build's draft."""

import copy
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sentemb_core.catalogue.building import build, concatenate
from sentemb_core.catalogue.design import OWN_VECTORS, Design
from sentemb_core.catalogue.entries import BY_ID, languages_of
from sentemb_core.catalogue.entry import BuiltEntry
from sentemb_core.errors import user_error
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.models.method import Method
from sentemb_core.runtime.costs import WorkCosts
from sentemb_core.workspace.parts.methods import OWN_PREFIX, BuildPlan, OwnMethod
from sentemb_core.workspace.results import ResultCache

_REFERENCE_CHARACTERS = 100_000  # about so many are in the bundled sentences that a design is fitted on by default


@dataclass(frozen=True, eq=False)
class UserMethod:
    """A method that exists only in memory, with the entry under which the pages list it."""

    entry: BuiltEntry
    method: Method
    plan: BuildPlan | None = None  # None if it uses the visitor's own vectors or weights


def register_user_method(
    result_cache: ResultCache, method: Method, name: str, plan: BuildPlan | None = None
) -> UserMethod:
    """Serve a method for as long as the result is held. Its id is random, so that other visitors cannot reach it."""
    named = copy.copy(method)
    named.id = name
    languages = tuple(dict.fromkeys(language for recipe in method.recipe.each for language in languages_of(recipe)))
    entry = BuiltEntry(OWN_PREFIX + uuid.uuid4().hex, "built", method.recipe, languages=languages, name=name)
    result_cache.register(entry, named)
    return UserMethod(entry, named, plan)


def build_plan_of(design: Design, typed: Sequence[str], own_methods: Mapping[str, OwnMethod]) -> BuildPlan | None:
    """How to build this design again, or None if it needs the visitor's own vectors or weights."""
    members = [own_methods[name].plan if name in own_methods else name for name in design.beside]
    if design.vectors.name == OWN_VECTORS or None in members:
        return None
    fitted_on = tuple(typed) if design.fits_typed and design.has_statistics else ()
    return BuildPlan(replace(design, beside=()), fitted_on, tuple(filter(None, members)))


def from_design(
    design: Design,
    name: str,
    table: OwnTable | None,
    typed: Sequence[str],
    beside: Sequence[Method],
    costs: WorkCosts | None = None,
) -> Method:
    """Build a design. `table` is for own word vectors, `typed` for fitting, and `beside` is concatenated to it."""
    arguments = design.arguments()
    if design.vectors.name == OWN_VECTORS:
        if table is None:
            raise user_error("no_vectors_yet")
        arguments["vectors"] = table
    corpus = typed if design.fits_typed and design.has_statistics else None
    is_light = not (design.uses_model or design.encoder)
    fits_reference = design.has_statistics and not (design.fits_typed or is_light)
    size = _REFERENCE_CHARACTERS if fits_reference else sum(map(len, corpus or ()))
    with (costs or WorkCosts()).paying(
        ("fit", design.vectors.name, design.encoder, design.pooling.name), size, is_light
    ):
        method = build(**arguments, name=name, corpus=corpus)
    return concatenate([method, *beside], name) if beside else method


def rebuild(plan: BuildPlan, result_cache: ResultCache, name: str) -> Method:
    """Build and fit a method again from its plan. A stranger's plan must have been checked first."""
    members = [
        result_cache.method(BY_ID[member]) if isinstance(member, str) else rebuild(member, result_cache, name)
        for member in plan.beside
    ]
    return from_design(plan.design, name, None, plan.fitted_on, members, result_cache.costs)
