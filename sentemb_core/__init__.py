"""Sentence embeddings that show their work. Whatever is not exported here is private.

>>> import sentemb_core as se
>>> se.load("sif").encode(["I enjoy tea.", "我喜欢喝茶。"]).shape
(2, 128)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentemb_core.errors import SentembError

# The function takes the subpackage's name here, so reach the subpackage with `from sentemb_core.methods... import`.
from sentemb_core.methods.catalogue import methods
from sentemb_core.methods.recipe import step as part

if TYPE_CHECKING:
    from sentemb_core.layers.own_table import read_vectors
    from sentemb_core.methods.building import build, concatenate
    from sentemb_core.methods.loading import load

__all__ = ["SentembError", "build", "concatenate", "load", "methods", "part", "read_vectors"]

# Importing torch takes seconds, which `sentemb --help` and the server's start need not wait for.
_IMPORTED_LATE = {
    "build": "methods.building",
    "concatenate": "methods.building",
    "load": "methods.loading",
    "read_vectors": "layers.own_table",
}


def __getattr__(name: str) -> Any:
    if name in _IMPORTED_LATE:
        return getattr(import_module(f"sentemb_core.{_IMPORTED_LATE[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
