"""The five steps, run in torch: every method but those that count words."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from sentemb_core.errors import refuse
from sentemb_core.layers.adjustments import Adjustment
from sentemb_core.layers.network import Network
from sentemb_core.layers.part import Part, State
from sentemb_core.layers.poolings import shares
from sentemb_core.layers.sequence import Kind, Pooled, TokenVectors, batches_by_length
from sentemb_core.layers.similarity import Floats, Vectors, cosines, to_numpy
from sentemb_core.layers.source import Reading, Source
from sentemb_core.messages import Message
from sentemb_core.methods.explanation import Explanation
from sentemb_core.methods.method import Method, Split
from sentemb_core.methods.recipe import Recipe
from sentemb_core.methods.views import attention_views, picture_views
from sentemb_core.methods.word_groups import groups_to_leave_out
from sentemb_core.text.tokens import words

_FEWEST_TO_FIT = 3  # one sentence would lose its whole vector, and two would be forced to cosine ±1
_ENOUGH_TO_FIT = 100


class Pipeline(Method):
    def __init__(
        self, name: str, recipe: Recipe, source: Source[Any], network: Network, adjustments: Sequence[Adjustment]
    ) -> None:
        super().__init__(name, recipe, source.device)
        self._source, self._network, self._adjustments = source, network, list(adjustments)
        for part in (network, *adjustments):
            part.to(self.device).eval()

    def read(self, sentence: str) -> Reading:
        reading, limit = self._source.read(sentence), self._network.max_tokens
        if limit is None or len(reading.tokens) <= limit:
            return reading
        return Reading(reading.tokens[:limit], reading.tokens[limit - 1].end)

    @torch.no_grad()
    def _fit(self, corpus: list[str]) -> Self:
        fitted = copy.copy(self)
        fitted._network, fitted._adjustments = copy.deepcopy((self._network, self._adjustments))
        fitted.notes = []
        documents = [forms for forms in map(words, corpus) if forms]
        if not documents:
            raise refuse("no_words_to_fit")
        fitted._network.pooling.fit(documents)
        if any(adjustment.is_fitted_on_corpus for adjustment in self._adjustments):
            vectors = fitted._pool(self._units(corpus))
            vectors = vectors[vectors.any(1)]
            distinct = len(np.unique(to_numpy(vectors).round(4), axis=0))
            if distinct < _FEWEST_TO_FIT:
                raise refuse("too_few_to_fit", method=self.id, count=distinct, least=_FEWEST_TO_FIT)
            if distinct < _ENOUGH_TO_FIT:
                fitted.notes = [Message("note.small_fit", count=distinct, enough=_ENOUGH_TO_FIT)]
            for adjustment in fitted._adjustments:
                adjustment.fit(vectors)
                vectors = adjustment(vectors)
        return fitted

    def _encode(self, sentences: list[str]) -> Floats:
        return self._encode_units(self._units(sentences))

    @torch.no_grad()
    def _explain(self, sentence: str, reading: Reading) -> Explanation:
        (units,) = self._units([sentence])
        if not units:
            return Explanation([], np.zeros(0, np.float32), self._probe().kind, {}, Message("meaning.none"))
        states, pooled = self._forward([units], attention=True)
        labels = [token.text for token in reading.tokens]
        kind, views = pooled.kind, picture_views(pooled.pictures(), labels)
        if states.attention and pooled.weights is not None and kind != "selection":
            # Whom the pooled positions listened to: [CLS]'s own row, or the mean row under mean pooling.
            weights = to_numpy(shares(pooled.weights)[0] @ states.attention[-1][0].mean(0))
            kind, views = "attention", attention_views(states.attention, labels) | views
            meaning = Message("meaning.attention_first" if pooled.terms is None else "meaning.attention")
        elif pooled.weights is not None:
            weights, meaning = to_numpy(pooled.weights[0]), self._meaning(kind)
            views |= attention_views(states.attention, labels)
        elif pooled.terms is not None:
            weights, meaning = to_numpy(pooled.terms()[0].norm(dim=1)), Message("meaning.term_length")
        else:
            weights = self._falls(sentence, reading, to_numpy(self._adjust(pooled.vector)))
            in_runs = groups_to_leave_out(reading.tokens).in_runs
            meaning = Message("meaning.leave_runs_out" if in_runs else "meaning.leave_one_out")
        return Explanation(reading.tokens, weights, kind, views, meaning, reading.cut_at)

    @torch.no_grad()
    def _split(self, sentence: str) -> Split | None:
        (units,) = self._units([sentence])
        pooled = self._forward([units])[1] if units else self._probe()
        if pooled.terms is None:
            return None
        vector, terms = pooled.vector, pooled.terms()[0, : len(units)]
        offset = zero = torch.zeros_like(vector)
        if pooled.offset is not None and units and vector.any():
            offset = pooled.offset[None]
        for adjustment in self._adjustments if units and vector.any() else ():
            affine = adjustment.affine_at(vector)
            vector, terms, offset = affine(vector), affine(terms) - affine(zero), affine(offset)
        return Split(to_numpy(terms), to_numpy(offset))

    def _falls(self, sentence: str, reading: Reading, target: Vectors) -> Floats:
        (units,) = self._units([sentence])
        groups = groups_to_leave_out(reading.tokens).groups
        variants = [units, *([*units[: group.start], *units[group.stop :]] for group in groups)]
        whole, *without = to_numpy(cosines(self._encode_units(variants), target, self.device))[:, 0]
        falls = np.zeros(len(units), np.float32)
        for group, score in zip(groups, without, strict=True):
            falls[group.start : group.stop] = (whole - score) / len(group)
        return falls

    def _meaning(self, kind: Kind) -> Message:
        meaning = Message("meaning.learned_attention" if kind == "attention" else f"meaning.{kind}")
        return Message("meaning.of_states", meaning=meaning) if self._network.reads_context else meaning

    def _units(self, sentences: Sequence[str]) -> list[list[Any]]:
        return [units[: self._network.max_tokens] for units in self._source.units(sentences)]

    def _forward(self, batch: Sequence[Sequence[Any]], attention: bool = False) -> tuple[TokenVectors, Pooled]:
        return self._network.forward(self._source.embed(batch, attention))

    def _probe(self) -> Pooled:
        """A pass over one word, to tell what kind of answer a sentence without words should get."""
        return self._forward(self._units(["a"]))[1]

    def _pool(self, units: Sequence[Sequence[Any]]) -> Tensor:
        vectors = torch.zeros(len(units), self._network.width, device=self.device)
        for batch in batches_by_length([len(row) for row in units], self._source.token_budget):
            vectors[batch] = self._forward([units[index] for index in batch])[1].vector
        return vectors

    def _adjust(self, pooled: Tensor) -> Tensor:
        vectors = pooled
        for adjustment in self._adjustments:
            vectors = adjustment(vectors)
        return torch.where(pooled.any(1, keepdim=True), vectors, 0.0)  # no offset may give meaning to nothing

    @torch.no_grad()
    def _encode_units(self, units: Sequence[Sequence[Any]]) -> Floats:
        return to_numpy(self._adjust(self._pool(units)))

    def _parts(self) -> dict[str, Part]:
        adjustments = {f"adjustment{index}": part for index, part in enumerate(self._adjustments)}
        return self._network.parts() | adjustments

    def _identity(self) -> dict[str, str | int]:
        return self._source.identity()

    def _state(self) -> State:
        return {f"{name}.{key}": value for name, part in self._parts().items() for key, value in part.state().items()}

    def _restore(self, state: State) -> None:
        for name, part in self._parts().items():
            part.restore({k.removeprefix(f"{name}."): v for k, v in state.items() if k.startswith(f"{name}.")})
