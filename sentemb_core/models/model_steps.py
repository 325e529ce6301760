"""Takes a sentence-transformers model apart into our own steps, so that one forward pass both encodes and is drawn."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sentemb_core.errors import SentembError
from sentemb_core.layers.adjustments import Adjustment, UnitLength
from sentemb_core.layers.part import State
from sentemb_core.layers.poolings.base import Pooling
from sentemb_core.layers.poolings.basic import Extremes, First, Last, Mean, Sum
from sentemb_core.layers.sources.model_library import LibraryModel, trial_run
from sentemb_core.layers.sources.model_tokens import LibraryTokeniser, ModelTokeniser, reads_past_positions
from sentemb_core.layers.sources.transformer import ModelSource, StaticModel, Transformer

_POOLINGS: dict[str, type[Pooling]] = {"mean": Mean, "cls": First, "max": Extremes, "lasttoken": Last}
_VECTOR = "sentence_embedding"  # the library's name for what its steps after the pooling read and write
_TRIAL_TEXTS, _TRIAL_PROMPT = ["a", " The Dog saw a red fox, and 我喜欢喝茶。"], "query: "


class OwnSteps(NamedTuple):
    """What a model does with its token vectors."""

    pooling: Pooling
    later: list[Adjustment]


class LibraryStep(Adjustment):
    """One of the model's own steps after the pooling. Its weights are the model's, so a method does not save them."""

    name = "model-step"
    is_fitted_on_corpus = False

    def __init__(self, dimension: int, step: Any, device: torch.device) -> None:
        super().__init__(dimension)
        self.step = step
        self.is_affine = isinstance(getattr(step, "activation_function", None), nn.Identity)
        self.width = self(torch.zeros(1, dimension, device=device)).shape[1]

    def forward(self, vectors: Tensor) -> Tensor:
        changed: Tensor = self.step({_VECTOR: vectors})[_VECTOR]
        return changed

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass


class DenseLayer(LibraryStep):
    name = "dense"


class Truncate(Adjustment):
    """Keeps the first dimensions, as a model's `truncate_dim` asks."""

    name = "truncate"
    is_fitted_on_corpus = False

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors[..., : self.width]


def source_of(model: LibraryModel) -> ModelSource | None:
    """The model's token vectors, or None if its first step does not give one for each piece of the text."""
    first = model.network[0]
    if model.pieces is None:
        return None
    if type(first).__name__ == "StaticEmbedding":
        return StaticModel(model)
    text = getattr(first, "modality_config", {}).get("text", {})
    is_encoder = (text.get("method"), text.get("method_output_name")) == ("forward", "last_hidden_state")
    if not is_encoder or hasattr(first.auto_model, "decoder"):
        return None
    has_template = "message" in first.modality_config and first.tokenizer.chat_template
    is_unusual = first.processing_kwargs or first.tokenizer.truncation_side != "right" or reads_past_positions(first)
    return Transformer(model, LibraryTokeniser if has_template or is_unusual else ModelTokeniser)


def own_steps(source: ModelSource, ignores_roles: bool = False) -> OwnSteps | None:
    """The model's pooling and later steps as our parts, or None if we have no such parts."""
    network, size = source.model.network, source.dimension
    first, *later = (step for step in network if type(step).__name__ != "Dropout")
    mode = "mean" if isinstance(source, StaticModel) else getattr(later.pop(0), "pooling_mode", "") if later else ""
    if mode not in (*_POOLINGS, "mean_sqrt_len_tokens") or (reads_by_role(first) and not ignores_roles):
        return None
    pooling = _POOLINGS[mode](size) if mode in _POOLINGS else Sum(size, root=True)
    parts: list[Adjustment] = []
    for step in later:
        if {getattr(step, f"module_{side}_name", _VECTOR) for side in ("input", "output")} != {_VECTOR}:
            return None
        if (kind := type(step).__name__) not in ("Normalize", "Dense", "LayerNorm"):
            return None
        wrapper = DenseLayer if kind == "Dense" else LibraryStep
        with trial_run(source.model.name):
            parts.append(UnitLength(size) if kind == "Normalize" else wrapper(size, step, source.device))
        size = parts[-1].width
    if network.truncate_dim and network.truncate_dim < size:
        parts.append(Truncate(size))
        parts[-1].width = network.truncate_dim
    return OwnSteps(pooling, parts)


def reads_by_role(step: Any) -> bool:
    """Whether one of a model's steps may treat queries and documents differently, apart from their prompts."""
    if hasattr(step, "sub_modules"):
        return True
    lengths = [getattr(step, name, None) for name in ("query_length", "document_length", "query_expansion")]
    has_template = "message" in getattr(step, "modality_config", {})
    return any(lengths) or (has_template and "task" in str(step.tokenizer.chat_template))


def matches_library(source: ModelSource) -> bool:
    """Whether our steps give the library's vectors for some trial texts. If not, only the library may run the model."""
    if (steps := own_steps(source)) is None:
        return False
    try:
        with trial_run(source.model.name):
            expected = source.model.encode(_TRIAL_TEXTS, _TRIAL_PROMPT, batch_size=1)
            prompted = source.with_prompt(_TRIAL_PROMPT)
            vectors = steps.pooling(prompted.embed(prompted.units(_TRIAL_TEXTS))).vector
            for part in steps.later:
                vectors = part(vectors)
    except SentembError:  # if it is the library that fails, its own trial will say so
        return False
    return vectors.shape == expected.shape and bool((vectors - expected).norm() <= 1e-3 * expected.norm())
