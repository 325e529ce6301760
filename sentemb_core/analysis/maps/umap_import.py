"""Imports umap-learn so that it is ready in seconds, by letting numba compile only the loops that our maps run.

An ordinary import and first map compile for about two minutes. Nearly all of that is code that we never call: the
neighbour search, since we hand UMAP exact neighbours, and the optimisers that we do not choose.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any
from unittest.mock import patch

import numba

_FOLDER_VARIABLE = "SENTEMB_COMPILED"  # names a folder that keeps the compiled loops, as in the Docker image

# These loop over every point or every edge. Any other function of UMAP runs as plain Python, so if a new version
# renames one of these, maps become slow but stay right. tests/analysis/test_umap_process.py fails in that case.
COMPILED = (
    "umap.umap_._smooth_knn_dist_bisection",
    "umap.umap_.compute_membership_strengths",
    "umap.layouts._optimize_layout_euclidean_single_epoch",
    "umap.layouts.clip",
    "umap.layouts.rdist",
    "umap.utils.tau_rand_int",
)


@cache
def umap_class() -> Any:
    """Import umap-learn and return its `UMAP`. Call it only in the worker, as it changes UMAP for the whole process."""
    if folder := os.environ.get(_FOLDER_VARIABLE):
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
    with patch.object(numba, "njit", partial(_njit_if_listed, numba.njit)):
        return import_module("umap").UMAP


def _njit_if_listed(njit: Callable[..., Any], first: Any = None, **options: Any) -> Any:
    """Stand in for `numba.njit`, whose first argument is the function itself, its signature, or missing."""
    is_function = hasattr(first, "__code__")

    def decorate(function: Callable[..., Any]) -> Any:
        if f"{function.__module__}.{function.__name__}" not in COMPILED:
            return function
        # A loop for several threads takes far longer to compile. And numba's cache on disk would not tell our
        # one-thread loop from the ordinary one, which another program in the same environment may want. So the
        # loops are kept only in a folder of our own.
        is_kept = bool(os.environ.get(_FOLDER_VARIABLE))
        return njit(None if is_function else first, **options | {"parallel": False, "cache": is_kept})(function)

    return decorate(first) if is_function else decorate
