"""A copy of a method's sentence-transformers model that can be trained."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from sentemb_core.catalogue.tuned_models import library_model_of
from sentemb_core.layers.sequence import batches_by_length
from sentemb_core.layers.sources.model_library import SearchRole
from sentemb_core.layers.sources.model_tokens import encodable
from sentemb_core.models.black_boxes.library import LibraryMethod
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.training.checkpoints import Tensors

_BYTES_A_TOKEN = 4  # of UTF-8, roughly; it is only used to group texts by their length
_TOKENS_A_PASS = 1024
_MOST_TOKENS_KEPT = 4096  # a batch with more is run forwards twice, so that it needs the memory of only one pass
_SMALL_MODEL = 30_000_000  # trained weights
_STATIC_RATE, _SMALL_MODEL_RATE, _LARGE_MODEL_RATE = 1e-2, 1e-4, 2e-5


class TrainableModel:
    """Gives the method's vectors with gradients, in float32 and without dropout.

    A transformer's word embeddings stay frozen. They are half of a small model's weights and most of a multilingual
    one's, and few of them occur in a user's file. A static model has nothing else, so there they are trained.
    """

    def __init__(self, method: Method) -> None:
        from transformers import PreTrainedModel

        self._original = library_model_of(method)
        self._model = copy.deepcopy(self._original).float().eval().requires_grad_()
        assert isinstance(method, Pipeline | LibraryMethod)
        assert method.model
        assert method.prompts
        self._as_text = method.model.as_text
        self._prompts = {None: method.prompt, "query": method.prompts.query, "document": method.prompts.document}
        transformers = [module for module in self._model.modules() if isinstance(module, PreTrainedModel)]
        for transformer in transformers:
            transformer.get_input_embeddings().requires_grad_(False)
        self.weights = {name: weights for name, weights in self._model.named_parameters() if weights.requires_grad}
        self.size = sum(weights.numel() for weights in self.weights.values())
        transformer_rate = _SMALL_MODEL_RATE if self.size < _SMALL_MODEL else _LARGE_MODEL_RATE
        self.usual_rate = transformer_rate if transformers else _STATIC_RATE

    def embed(self, texts: Sequence[str], role: SearchRole) -> Tensor:
        """Return a unit vector for each text. Texts of similar length are run together, which saves padding."""
        longest = self._model.max_seq_length or float("inf")
        lengths = [int(min(len(text.encode(errors="replace")) // _BYTES_A_TOKEN + 3, longest)) for text in texts]
        groups, vectors = list(batches_by_length(lengths, _TOKENS_A_PASS, slack=1.5)), []
        for group in groups:
            chosen = [texts[index] for index in group]
            if sum(lengths) > _MOST_TOKENS_KEPT:
                vectors.append(checkpoint(self._forward, chosen, role, use_reentrant=False, preserve_rng_state=False))
            else:
                vectors.append(self._forward(chosen, role))
        order = torch.tensor([index for group in groups for index in group]).argsort()
        return functional.normalize(torch.cat(vectors)[order])

    def _forward(self, texts: list[str], role: SearchRole) -> Tensor:
        from sentence_transformers.util import batch_to_device

        model, task = self._model, {"task": role} if role else {}
        inputs, prompt = self._as_text(list(map(encodable, texts))), encodable(self._prompts[role])
        features = batch_to_device(model.preprocess(inputs, prompt=prompt, **task), model.device)
        vectors: Tensor = model(features, **task)["sentence_embedding"]
        return vectors[:, : model.truncate_dim]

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
