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

if TYPE_CHECKING:
    from sentemb_core.methods.loading import load

__all__ = ["SentembError", "load", "methods"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `sentemb --help` and the server's start need not wait for.
    if name == "load":
        return import_module("sentemb_core.methods.loading").load
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
