"""The token sources over a pretrained model: a transformer, or a static model, which only looks its tokens up."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from sentemb_core.errors import user_error
from sentemb_core.layers.part import State
from sentemb_core.layers.sequence import TokenVectors
from sentemb_core.layers.sources.base import Reading, TokenSource
from sentemb_core.layers.sources.model_library import LibraryModel, check_rows, trial_run
from sentemb_core.layers.sources.model_tokens import ModelTokeniser
from sentemb_core.runtime.devices import Footprint
from sentemb_core.runtime.digest import digest


class ModelSource(TokenSource[int]):
    """The first step of a pretrained model, which reads the text as typed, after the `prompt`."""

    depth = 0  # its number of layers
    fast_dtype: torch.dtype | None = None  # the number type that it runs in, if it is in fast precision

    def __init__(self, model: LibraryModel, tokeniser: type[ModelTokeniser] = ModelTokeniser) -> None:
        self.prompt, self._unpooled_tokens = "", 0
        self.records_revision = True  # False keeps a saved method in the form of format 1
        self._layers: tuple[int, ...] = ()  # the layers whose states are averaged; empty for the last layer
        with trial_run(model.name):
            self._use(model, tokeniser)
            self.dimension = self._probe()

    def content_digest(self) -> str:
        """A digest of all that decides its vectors."""
        reading = type(self.tokeniser).__name__, self.prompt, self._layers, self.fast_dtype or torch.float32
        return digest([self.model.content_digest, repr(reading)])

    def at_layer(self, layer: int | str | None) -> Self:
        """Return this model read at a layer: 0 for the embeddings, or "first-last" for the mean of those two layers."""
        if layer is None:
            return self
        if not ((layer == "first-last" and self.depth) or (isinstance(layer, int) and 0 <= layer <= self.depth)):
            raise user_error("layer", model=self.model.name, layer=layer, depth=self.depth)
        other = copy.copy(self)
        other._layers = (layer,) if isinstance(layer, int) else (1, self.depth)
        with trial_run(self.model.name):
            other.dimension = other._probe()
        return other

    def with_prompt(self, prompt: str) -> Self:
        """Return this model with another prompt in front of every text."""
        if prompt == self.prompt:
            return self
        other, is_pooled = copy.copy(self), all(getattr(step, "include_prompt", True) for step in self.model.network)
        other.prompt, other._unpooled_tokens = prompt, 0 if is_pooled else self.tokeniser.prompt_length(prompt)
        return other

    def over(self, model: LibraryModel, tokeniser: type[ModelTokeniser] | None = None) -> Self:
        """Return the same source over a copy of its model, or with another kind of tokeniser."""
        other = copy.copy(self)
        other._use(model, tokeniser or type(self.tokeniser))
        return other

    def on_cpu(self) -> Self:
        moved = copy.copy(self)
        moved.fast_dtype = None  # a GPU's number type is slow on a CPU
        return moved.over(self.model.on_cpu())

    def footprint(self) -> Footprint:
        return self.model.footprint()

    def state(self) -> State:
        return self.model.tuned

    def dependencies(self) -> dict[str, str | int]:
        return {"revision": self.model.revision} if self.records_revision else {}

    def units(self, sentences: Sequence[str]) -> list[list[int]]:
        return self.tokeniser.units(sentences, self.prompt)

    def read(self, sentence: str) -> Reading:
        return self.tokeniser.read(sentence, self.prompt)

    def cut_rows(self, sentences: Sequence[str]) -> list[int]:
        return self.tokeniser.cut_rows(sentences, self.prompt)

    def _use(self, model: LibraryModel, tokeniser: type[ModelTokeniser]) -> None:
        """Choose batches for the device. A CPU is fastest on small ones without padding, and a GPU on large ones."""
        with model.calling_library():
            self.model, self.device, self.tokeniser = model, model.device, tokeniser(model)
        on_gpu = (32_768, 1.5) if self.fast_dtype else (8192, 1.25)
        self.token_budget, self.slack = (2048, 1.0) if model.device.type == "cpu" else on_gpu

    def _padded(self, batch: Sequence[Sequence[int]], padding: int = 0) -> tuple[Tensor, Tensor]:
        """The ids, and a mask that is false at the padding. Both are (B, T)."""
        lengths = np.fromiter(map(len, batch), np.int64, len(batch))
        is_real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(is_real.shape, padding, np.int64)
        ids[is_real] = np.fromiter(chain.from_iterable(batch), np.int64, lengths.sum())
        return torch.from_numpy(ids).to(self.device), torch.from_numpy(is_real).to(self.device)

    def _probe(self) -> int:
        """Return the width of a token's vector."""
        states = self.embed([self.sample_units() or [0]]).values
        if not states.isfinite().all():
            raise ValueError("NaN")
        return states.shape[2]


class StaticModel(ModelSource):
    """A table with one vector for each piece of a word, as in model2vec's models."""

    def embed(self, batch: Sequence[Sequence[int]], attention: bool = False) -> TokenVectors:
        ids, mask = self._padded(batch)
        check_rows(table := self.model.network[0].embedding, (ids,))
        return TokenVectors(table.weight[ids].float() * mask[..., None], mask)


class Transformer(ModelSource):
    """Gives one layer's states, by default the last layer's.

    Explanations use eager attention, which returns its weights. Other passes use the faster fused kind if there is one.
    """

    @property
    def depth(self) -> int:  # type: ignore[override]
        return getattr(self._network.config, "num_hidden_layers", 0)

    @property
    def _network(self) -> Any:
        return self.model.network[0].auto_model

    def in_number_type(self, fast_dtype: torch.dtype | None) -> Self:
        """Return this model in fast precision with this number type, or for None in exact precision."""
        if fast_dtype == torch.float16 and "t5" in self._network.config.model_type:
            fast_dtype = torch.bfloat16  # T5 overflows in float16, and hides that by clamping its states
        other = copy.copy(self)
        other.fast_dtype = None if self._layers else fast_dtype  # the fast networks give only the last layer
        return other.over(self.model)

    def embed(self, batch: Sequence[Sequence[int]], attention: bool = False) -> TokenVectors:
        ids, real = self._padded(batch, getattr(self._network.config, "pad_token_id", None) or 0)
        mask = real & (torch.arange(ids.shape[1], device=self.device) >= self._unpooled_tokens)
        if self.fast_dtype and not attention:
            with self.model.run_lock:
                states = self.model.in_fast_precision(self.fast_dtype)(ids, real, min(map(len, batch)) < ids.shape[1])
            if self.fast_dtype != torch.float16 or states.sum(dtype=torch.float32).isfinite():  # it can overflow
                return TokenVectors(states.float() * mask[..., None], mask)
        with self.model.run_lock, self._eager_attention(attention):
            wanted = {"output_attentions": attention, "output_hidden_states": attention or bool(self._layers)}
            output = self._network(input_ids=ids, attention_mask=real.long(), return_dict=True, **wanted)
        states = output.last_hidden_state
        if self._layers:
            states = torch.stack([output.hidden_states[layer] for layer in self._layers]).mean(0)
        tokens = TokenVectors(states.float() * mask[..., None], mask)
        if not attention:
            return tokens
        attention_so_far = tuple(getattr(output, "attentions", None) or ())[: max(self._layers, default=None)]
        inputs = output.hidden_states[0].float() if output.hidden_states else None
        layer_states = tuple(states.float() for states in (output.hidden_states or ())[1 : len(attention_so_far) + 1])
        return replace(tokens, attention=attention_so_far, inputs=inputs, layer_states=layer_states)

    @contextmanager
    def _eager_attention(self, is_wanted: bool) -> Iterator[None]:
        usual = self._network.config._attn_implementation
        if switch := is_wanted and usual != "eager":
            self._network.set_attn_implementation("eager")
        try:
            yield
        finally:
            if switch:
                self._network.set_attn_implementation(usual)
