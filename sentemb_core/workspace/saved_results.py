"""The slow results of Corpus and Evaluate in the disk cache. They are stored as JSON and arrays, never as pickles."""

import io
import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.corpus.agreement import Agreement
from sentemb_core.corpus.approximate import FoundNeighbours
from sentemb_core.corpus.duplicates import Duplicates
from sentemb_core.corpus.groups import Groups
from sentemb_core.corpus.sample import SampleVectors
from sentemb_core.corpus.search import Hit
from sentemb_core.evaluation.bootstrap import Estimate
from sentemb_core.evaluation.probes import Probe, ProbeOutcome
from sentemb_core.evaluation.ranking import Rankings
from sentemb_core.evaluation.scoring import Answers, MethodScores
from sentemb_core.evaluation.shrinking.forms import Form
from sentemb_core.layers.neighbours import Index, Neighbours
from sentemb_core.paths import ASSETS
from sentemb_core.runtime.code_version import CORE, code_version
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache

# Other code has another version, and never finds these entries. So a result's fields may change freely.
_CODE = code_version(
    [*CORE.rglob("*.py"), ASSETS / "probes.toml", ASSETS / "words" / "card.json"],
    ("torch", "numpy", "scipy", "scikit-learn", "umap-learn"),
)
_CORPUS_RESULTS = (SampleVectors, Neighbours, MapLayout, Groups, Hit, Duplicates, Agreement, FoundNeighbours)
_EVALUATE_RESULTS = (MethodScores, Estimate, Answers, Rankings, Form, Probe, ProbeOutcome)
# A stored result can be made only of these, by name. Add the class of any new kind of result.
_MAKERS: dict[str, Any] = {kind.__name__: kind for kind in (*_CORPUS_RESULTS, *_EVALUATE_RESULTS, Index)} | {
    "list": lambda *items: list(items),
    "dict": lambda *pairs: dict(pairs),
    "bytes": lambda array: array.tobytes(),
    "sparse": lambda data, columns, starts, shape: sparse.csr_matrix((data, columns, starts), tuple(shape)),
}


def result_name(kind: str, saved_as: Sequence[object] | None) -> str | None:
    """A result's name on disk. It has none if a part of `saved_as` is None, as a method's identity may be."""
    return None if saved_as is None or None in saved_as else digest([kind, json.dumps(saved_as)])


def save_result(disk: OwnerCache, name: str, result: object) -> None:
    arrays: list[Any] = []
    outline = json.dumps(_outline(result, arrays)).encode()
    np.savez(content := io.BytesIO(), *arrays, outline=np.frombuffer(outline, np.uint8))
    disk.write(_CODE, {name: content.getvalue()})


def read_result(disk: OwnerCache, name: str) -> Any:
    """The result that was saved under this name, or None."""
    if (content := disk.get(_CODE, name)) is None:
        return None
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return _rebuilt(json.loads(arrays["outline"].tobytes()), arrays)


def discard_result(disk: OwnerCache, name: str) -> None:
    disk.discard(_CODE, name)


def _outline(value: Any, arrays: list[Any]) -> Any:
    """The value as JSON, in which a list is a maker's name and its arguments. Arrays are added to `arrays`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": f"arr_{len(arrays) - 1}"}
    name, parts = type(value).__name__, value
    if isinstance(value, bytes):
        parts = [np.frombuffer(value, np.uint8)]
    elif isinstance(value, dict):
        parts = map(list, value.items())
    elif isinstance(value, Index):
        parts = [value.vectors]
    elif sparse.issparse(value):
        name, parts = "sparse", [value.data, value.indices, value.indptr, list(value.shape)]
    elif is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    if name not in _MAKERS:
        raise TypeError(f"a {name} cannot be saved")
    return [name, *(_outline(part, arrays) for part in parts)]


def _rebuilt(outline: Any, arrays: Any) -> Any:
    if isinstance(outline, list):
        return _MAKERS[outline[0]](*(_rebuilt(part, arrays) for part in outline[1:]))
    return arrays[outline["array"]] if isinstance(outline, dict) else outline
