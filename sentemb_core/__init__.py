"""Sentence embeddings that show their work. Whatever is not exported here is private.

Example:
    >>> import sentemb_core as se
    >>> se.load("sif").encode(["I enjoy tea.", "我喜欢喝茶。"]).shape
    (2, 128)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentemb_core.catalogue.entries import methods
from sentemb_core.errors import SentembError, SentembWarning
from sentemb_core.models.recipe import step as part

if TYPE_CHECKING:
    from sentemb_core.catalogue.building import build, concatenate
    from sentemb_core.catalogue.hybrids import hybrid
    from sentemb_core.catalogue.loading import load
    from sentemb_core.catalogue.outside import from_endpoint, from_function, from_vectors
    from sentemb_core.catalogue.vectorizer import Vectorizer
    from sentemb_core.evaluation.api import evaluate
    from sentemb_core.layers.sources.own_table import read_vectors
    from sentemb_core.models.method import Method

__all__ = [
    "Method",
    "SentembError",
    "SentembWarning",
    "Vectorizer",
    "build",
    "concatenate",
    "evaluate",
    "from_endpoint",
    "from_function",
    "from_vectors",
    "hybrid",
    "load",
    "methods",
    "part",
    "read_vectors",
]

# These are imported on first use. They need torch, which takes seconds that `sentemb --help` should not wait for.
_LAZY_MODULES = {
    "Method": "models.method",
    "Vectorizer": "catalogue.vectorizer",
    "build": "catalogue.building",
    "concatenate": "catalogue.building",
    "evaluate": "evaluation.api",
    "from_endpoint": "catalogue.outside",
    "from_function": "catalogue.outside",
    "from_vectors": "catalogue.outside",
    "hybrid": "catalogue.hybrids",
    "load": "catalogue.loading",
    "read_vectors": "layers.sources.own_table",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return getattr(import_module(f"sentemb_core.{_LAZY_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
