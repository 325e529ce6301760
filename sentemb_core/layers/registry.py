"""Finds the parts that a recipe can name: every class in `encoders/`, `poolings/` or `adjustments` that sets `name`.

The parts, and with them torch, are imported at the first call, not when this module is imported.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentemb_core.layers.description import Description

if TYPE_CHECKING:
    from sentemb_core.layers.adjustments import Adjustment
    from sentemb_core.layers.encoders.base import Encoder
    from sentemb_core.layers.poolings.base import Pooling

# The order of the parts in error messages and in the docs, which for adjustments is also the order in which the Build
# page applies them. A part need not be listed here: it then comes last.
_ORDER = (
    *("word-updates", "bigrams", "linear", "positions", "recurrent", "identity-rnn", "elmo", "dilated-cnn"),
    *("hierarchical-cnn", "parallel-cnn", "transformer", "pocket", "word-matrices"),
    *("mean", "sum", "first", "last", "max", "min-variance", "power-pool", "log-sum-exp", "tfidf-mean", "sif", "usif"),
    *("power-means", "disc", "average-hash", "difference-hash", "perceptual-hash", "wavelet-hash", "last-state"),
    *("decay", "layer-max", "softmax", "attention", "bottleneck", "dan", "matrix-product"),
    *("remove-components", "z-score", "whiten", "unit-length"),
)


def encoders() -> dict[str, type["Encoder"]]:
    return find_steps("encoders")


def poolings() -> dict[str, type["Pooling"]]:
    return find_steps("poolings")


def adjustments() -> dict[str, type["Adjustment"]]:
    return find_steps("adjustments")


def descriptions() -> dict[str, type[Description]]:
    """Every step by name, including those that are not torch parts."""
    return {**encoders(), **poolings(), **adjustments(), **find_steps("other_steps")}


def describe(name: str) -> type[Description]:
    """The step of this name. Any other name, such as a trained method's id, gets a description that is empty."""
    return descriptions().get(name, Description)


@cache
def find_steps(place: str) -> dict[str, Any]:
    """The named classes in one module of `layers`, or in every module of one folder, by name and in order."""
    top = import_module(f"{__package__}.{place}")
    inner = pkgutil.iter_modules(getattr(top, "__path__", []), prefix=f"{top.__name__}.")
    found: dict[str, type[Description]] = {}
    for module in (top, *(import_module(listed.name) for listed in inner)):
        for kind in vars(module).values():
            is_step = isinstance(kind, type) and issubclass(kind, Description) and vars(kind).get("name")
            if is_step and kind.__module__ == module.__name__ and found.setdefault(kind.name, kind) is not kind:
                raise RuntimeError(f"{found[kind.name]} and {kind} are both named {kind.name!r}")
    return {name: found[name] for name in (*_ORDER, *found) if name in found}
