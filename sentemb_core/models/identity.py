"""A method's identity: a digest of everything that decides its vectors, and of nothing else, such as its name."""

import json
from dataclasses import asdict
from weakref import WeakKeyDictionary

from sentemb_core.layers.part import Part, state_digest
from sentemb_core.layers.sources.transformer import ModelSource
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.concatenation import Concatenation
from sentemb_core.models.counts import Counts
from sentemb_core.models.maxsim import MaxSim
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.runtime.code_version import CORE, code_version
from sentemb_core.runtime.digest import digest

_CODE = code_version(
    (file for folder in ("text", "layers", "models") for file in (CORE / folder).rglob("*.py")),
    "torch numpy scipy scikit-learn sentence-transformers transformers tokenizers regex rjieba opencc".split(),  # noqa: SIM905
)
# Not an attribute of the method, because `fit` starts from a copy of all its attributes.
_known: WeakKeyDictionary[Method, str | None] = WeakKeyDictionary()


def identity_of(method: Method) -> str | None:
    """The same for two methods only if they give the same vectors. It is None for a user's function, and in recordings.

    The device is left out, since it changes only the rounding. Each method's identity is computed once.
    """
    if method not in _known:
        described = _describe(method)
        _known[method] = None if described is None else digest([_CODE, json.dumps(described, sort_keys=True)])
    return _known[method]


def _describe(method: Method) -> list[object] | None:
    if isinstance(method, Concatenation):
        members: list[object] = list(map(identity_of, method.members))
        return members if all(members) else None
    if isinstance(method, Counts | MaxSim):
        return [asdict(method.recipe), method.dependencies(), state_digest(method.state())]
    if isinstance(method, BlackBox):
        return [found] if (found := method.content_digest()) else None
    if not isinstance(method, Pipeline):
        return None
    source, parts = method.source, list(map(_describe_part, [*method.network.parts().values(), *method.adjustments]))
    if isinstance(source, ModelSource):
        return [source.content_digest(), parts]
    if isinstance(source, WordTable):
        return [asdict(method.recipe.tokens), source.dependencies(), state_digest(source.state()), parts]
    return None


def _describe_part(part: Part) -> list[object]:
    """What a part saves may be rounded, so its weights count too, as they are in memory."""
    return [part.name, part.setting_values, state_digest(part.state()), state_digest(part.state_dict())]
