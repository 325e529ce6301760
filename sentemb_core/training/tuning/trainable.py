"""A copy of a method's model that can be trained: a sentence-transformers model, or the pocket transformer."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from sentemb_core.catalogue.entries import is_pocket
from sentemb_core.catalogue.tuned_models import library_model_of
from sentemb_core.layers.sequence import batches_by_length
from sentemb_core.layers.sources.model_library import SearchRole
from sentemb_core.layers.sources.model_tokens import encodable
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.models.black_boxes.library import LibraryMethod
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.training.checkpoints import Tensors
from sentemb_core.training.data.examples import Sentence
from sentemb_core.training.learner import Learner

_BYTES_A_TOKEN = 4  # of UTF-8, roughly; it is only used to group texts by their length
_TOKENS_A_PASS = 1024
_MOST_TOKENS_KEPT = 4096  # a batch with more is run forwards twice, so that it needs the memory of only one pass
_SMALL_MODEL = 30_000_000  # trained weights
_STATIC_RATE, _POCKET_RATE, _SMALL_MODEL_RATE, _LARGE_MODEL_RATE = 1e-2, 3e-4, 1e-4, 2e-5


class TrainableModel(ABC):
    """Gives a method's vectors with gradients, in float32 and without dropout."""

    usual_rate: float

    def __init__(self, original: nn.Module) -> None:
        self._original = original
        self._model: Any = copy.deepcopy(original).float().eval().requires_grad_()

    @cached_property
    def weights(self) -> dict[str, nn.Parameter]:
        """The weights that are trained, by name."""
        return {name: weights for name, weights in self._model.named_parameters() if weights.requires_grad}

    @property
    def size(self) -> int:
        return sum(weights.numel() for weights in self.weights.values())

    def embed(self, texts: Sequence[str], role: SearchRole) -> Tensor:
        """Return a unit vector for each text. Texts of similar length are run together, which saves padding."""
        lengths = self._lengths(texts)
        groups, vectors = list(batches_by_length(lengths, _TOKENS_A_PASS, slack=1.5)), []
        for group in groups:
            chosen = [texts[index] for index in group]
            if sum(lengths) > _MOST_TOKENS_KEPT:
                vectors.append(checkpoint(self._forward, chosen, role, use_reentrant=False, preserve_rng_state=False))
            else:
                vectors.append(self._forward(chosen, role))
        order = torch.tensor([index for group in groups for index in group]).argsort()
        return functional.normalize(torch.cat(vectors)[order])

    @abstractmethod
    def _lengths(self, texts: Sequence[str]) -> list[int]:
        """Return about how many tokens each text has, and at least 1."""

    @abstractmethod
    def _forward(self, texts: list[str], role: SearchRole) -> Tensor:
        """Return the vectors of one group of texts."""

    def changed_weights(self) -> Tensors:
        """Return a copy, in half precision and on the CPU, of the weights that training has changed."""
        before = dict(self._original.named_parameters())
        changed = (name for name, weights in self.weights.items() if not weights.equal(before[name].float()))
        return {name: self.weights[name].detach().to("cpu", torch.float16) for name in changed}

    @torch.no_grad()
    def restore(self, changed: Tensors) -> None:
        """Load what `changed_weights` returned. Raises KeyError or ValueError if it is of another model."""
        for name, weights in changed.items():
            if weights.shape != self.weights[name].shape:
                raise ValueError(f"{name} has another shape")
            self.weights[name].copy_(weights)


def trainable_model(method: Method) -> TrainableModel:
    return _PocketModel(method) if is_pocket(method.recipe) else _LibraryModel(method)


class _PocketModel(TrainableModel):
    """Trains the transformer. The word rows stay frozen, as a larger model's word embeddings do."""

    usual_rate = _POCKET_RATE

    def __init__(self, method: Method) -> None:
        assert isinstance(method, Pipeline)
        assert isinstance(method.source, WordTable)
        super().__init__(method.network)
        self._learner = Learner(method.source, self._model, dropout=0)
        for rows in self._learner.word_weights():
            rows.requires_grad_(False)

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self._sentences(texts)))

    def _forward(self, texts: list[str], role: SearchRole) -> Tensor:
        return self._learner.states(self._sentences(texts))[1]

    def _sentences(self, texts: Sequence[str]) -> list[Sentence]:
        """A text without words becomes one word without a vector, and so gets zeros."""
        return [tuple(forms[: self._model.max_tokens]) or ("",) for forms in self._learner.table.units(texts)]


class _LibraryModel(TrainableModel):
    """Trains a model that sentence-transformers has loaded.

    A transformer's word embeddings stay frozen. They are half of a small model's weights and most of a multilingual
    one's, and few of them occur in a user's file. A static model has nothing else, so there they are trained.
    """

    def __init__(self, method: Method) -> None:
        from transformers import PreTrainedModel

        super().__init__(library_model_of(method))
        assert isinstance(method, Pipeline | LibraryMethod)
        assert method.model
        assert method.prompts
        self._as_text = method.model.as_text
        self._prompts = {None: method.prompt, "query": method.prompts.query, "document": method.prompts.document}
        transformers = [module for module in self._model.modules() if isinstance(module, PreTrainedModel)]
        for transformer in transformers:
            transformer.get_input_embeddings().requires_grad_(False)
        transformer_rate = _SMALL_MODEL_RATE if self.size < _SMALL_MODEL else _LARGE_MODEL_RATE
        self.usual_rate = transformer_rate if transformers else _STATIC_RATE

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        longest = self._model.max_seq_length or float("inf")
        return [int(min(len(text.encode(errors="replace")) // _BYTES_A_TOKEN + 3, longest)) for text in texts]

    def _forward(self, texts: list[str], role: SearchRole) -> Tensor:
        from sentence_transformers.util import batch_to_device

        model, task = self._model, {"task": role} if role else {}
        inputs, prompt = self._as_text(list(map(encodable, texts))), encodable(self._prompts[role])
        features = batch_to_device(model.preprocess(inputs, prompt=prompt, **task), model.device)
        vectors: Tensor = model(features, **task)["sentence_embedding"]
        return vectors[:, : model.truncate_dim]
