"""`Pipeline` runs a recipe's five steps in torch. All methods are pipelines but counts, MaxSim and concatenations."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from sentemb_core.errors import user_error
from sentemb_core.layers.adjustments import Adjustment
from sentemb_core.layers.flat_sums import FEWEST_SENTENCES, flat_sums
from sentemb_core.layers.network import Network
from sentemb_core.layers.part import Part, State, prefixed, unprefixed
from sentemb_core.layers.poolings.base import WordWeighing, shares
from sentemb_core.layers.sequence import Pooled, TokenVectors, batches_by_length
from sentemb_core.layers.similarity import Floats, Vectors, cosines, to_numpy
from sentemb_core.layers.sources.base import Reading, TokenSource
from sentemb_core.layers.sources.model_library import LibraryModel
from sentemb_core.layers.sources.transformer import ModelSource, Transformer
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.messages import Message
from sentemb_core.models.explaining.explanation import Explanation, PoolingRecord
from sentemb_core.models.explaining.trace import Trace, matrix_stage, vector_stage
from sentemb_core.models.explaining.views import attention_views, picture_views, sentence_blocks
from sentemb_core.models.explaining.word_groups import groups_to_leave_out
from sentemb_core.models.explaining.workings import encoder_sweeps, layer_sweeps, pooling_stage
from sentemb_core.models.method import TokenTerms
from sentemb_core.models.readers import PromptedMethod, reader_of
from sentemb_core.models.recipe import Recipe, step
from sentemb_core.runtime.devices import Footprint, computing_on, copied_to_cpu, fast_float, footprint, is_out_of_memory
from sentemb_core.runtime.precision import Precision
from sentemb_core.text.tokeniser import WHOLE_WORDS

_MIN_BATCH_TOKENS = 128
_LEAST_FAST_COSINE = 0.9995  # on the trial texts; it leaves a margin, so that other texts reach 0.999
_TRIAL_TEXTS = [
    "Hi.",
    "Where is my new card?",
    "我喜欢喝茶，不喜欢咖啡。",
    "The 3.14 km bridge, opened in 1998, carries two railway lines and a footpath across the estuary.",
]


class Pipeline(PromptedMethod):
    """A method that passes token vectors through a network, and then adjusts the pooled vector.

    Attributes:
        source: The word table or pretrained model, which turns text into token vectors.
        network: The encoders and the pooling. Training changes these.
        adjustments: The parts that follow the pooling, in order.
        steps: The recipe as it runs, with a pretrained model's own pooling and later steps filled in.
    """

    def __init__(
        self,
        name: str,
        recipe: Recipe,
        source: TokenSource[Any],
        network: Network,
        adjustments: Sequence[Adjustment],
        steps: Recipe,
    ) -> None:
        super().__init__(name, recipe, source.device)
        self.source, self.network, self.adjustments = source, network, list(adjustments)
        self.steps, self.reads_context = steps, network.reads_context or isinstance(source, Transformer)
        self.depth = source.depth if isinstance(source, Transformer) else 0
        if isinstance(source, ModelSource):
            self.take_prompts(source.model.default_prompt, source.model.search_prompts)
        self._token_budget = source.token_budget
        for part in (network, *adjustments):
            part.to(self.device).eval()

    @property
    def is_plain_sum(self) -> bool:
        """Whether it is a weighted sum of whole words' vectors, which `pool` computes on a much faster path."""
        has_plain_table = isinstance(self.source, WordTable) and self.source.tokeniser.is_plain
        return has_plain_table and not self.network.encoders and isinstance(self.network.pooling, WordWeighing)

    @property
    def model(self) -> LibraryModel | None:
        """Its pretrained model, if it has one."""
        return self.source.model if isinstance(self.source, ModelSource) else None

    @property
    def number_type(self) -> str:
        dtype = self.source.fast_dtype if isinstance(self.source, Transformer) else None
        return str(dtype or torch.float32).removeprefix("torch.")

    def with_precision(self, precision: Precision) -> Self:
        if precision == self.precision or not isinstance(self.source, Transformer):
            return self
        make = self._in_fast_precision if precision == "fast" else lambda: self._in_number_type(precision, None)
        with computing_on(self.device):
            return reader_of(self, f"in {precision} precision", make)

    def _in_fast_precision(self) -> Self:
        """Take the first number type that keeps the vectors. Some models overflow, and whitening magnifies rounding."""
        expected = self.encode(_TRIAL_TEXTS)
        for dtype in dict.fromkeys([fast_float(self.device), torch.float32]):
            candidate = self._in_number_type("fast", dtype)
            try:
                found = candidate._encode(_TRIAL_TEXTS)
            except RuntimeError as error:  # an architecture may lack an operation in this number type
                if is_out_of_memory(error):
                    break
                continue
            if (cosines(found, expected, self.device).diagonal() >= _LEAST_FAST_COSINE).all():
                return candidate
        return self._in_number_type("fast", None)

    def _in_number_type(self, precision: Precision, fast_dtype: torch.dtype | None) -> Self:
        assert isinstance(self.source, Transformer)
        other = copy.copy(self)
        other.precision, other.source = precision, self.source.in_number_type(fast_dtype)
        other._token_budget = other.source.token_budget
        return other

    def _use_prompt(self, prompt: str) -> None:
        assert isinstance(self.source, ModelSource)
        self.prompt, self.source = prompt, self.source.with_prompt(prompt)

    def read(self, sentence: str) -> Reading:
        reading, limit = self.source.read(sentence), self.network.max_tokens
        if limit is None or len(reading.tokens) <= limit:
            return reading
        return Reading(reading.tokens[:limit], reading.tokens[limit - 1].end)

    def _fit(self, corpus: list[str]) -> Self:
        tokeniser = self.source.tokeniser if isinstance(self.source, WordTable) else WHOLE_WORDS
        documents = [forms for forms in tokeniser.words_of_each(corpus) if forms]
        if not documents:
            raise user_error("no_words_to_fit")
        fitted = copy.copy(self)
        fitted.network = copy.deepcopy(self.network)
        fitted.network.pooling.fit(documents)
        return fitted.with_adjustments_fitted(lambda: fitted.pool(corpus))

    @torch.no_grad()
    def pool(self, sentences: Sequence[str]) -> Tensor:
        """Return the sentence vectors before any adjustment. Large batches of weighted sums take a faster path."""
        table, pooling = self.source, self.network.pooling
        if len(sentences) >= FEWEST_SENTENCES and self.is_plain_sum:
            assert isinstance(table, WordTable)
            assert isinstance(pooling, WordWeighing)
            return flat_sums(table, pooling, sentences)
        return self._pool(self._units(sentences))

    @torch.no_grad()
    def with_adjustments_fitted(self, pooled: Callable[[], Tensor]) -> Self:
        """Return a copy whose adjustments are fitted on `pooled()`, which is called only if one of them needs it."""
        fitted = copy.copy(self)
        fitted.adjustments = copy.deepcopy(self.adjustments)
        fitted.notes = [note for note in self.notes if note.key not in ("note.small_fit", "note.reference_fit")]
        if to_fit := [adjustment for adjustment in self.adjustments if adjustment.is_fitted_on_corpus]:
            vectors = pooled()
            vectors = vectors[vectors.any(1)]
            distinct = len(np.unique(to_numpy(vectors).round(4), axis=0))
            if distinct < (fewest := max(adjustment.fewest_to_fit for adjustment in to_fit)):
                raise user_error("too_few_to_fit", method=self.id, count=distinct, least=fewest)
            if distinct < (enough := max(adjustment.enough_to_fit for adjustment in to_fit)):
                fitted.notes.append(Message("note.small_fit", count=distinct, enough=enough))
            for adjustment in fitted.adjustments:
                adjustment.fit(vectors)
                vectors = adjustment(vectors)
        return fitted

    @torch.no_grad()
    def _encode(self, sentences: list[str]) -> Floats:
        return to_numpy(self._adjust(self.pool(sentences)))

    @torch.no_grad()
    def _explain(self, sentence: str, reading: Reading) -> Explanation:
        (units,) = self._units([sentence])
        if not units:
            return Explanation([], np.zeros(0, np.float32), self._probe().kind, {}, Message("meaning.none"))
        states, pooled = self._forward([units], attention=True)
        labels = [token.text for token in reading.tokens]
        kind, views = pooled.kind, picture_views(pooled.pictures(), labels)
        if states.attention and pooled.weights is not None and kind != "selection":
            # A weight is the attention that the pooled positions pay to a token: [CLS]'s row, or the mean of all rows.
            weights = to_numpy(shares(pooled.weights)[0] @ states.attention[-1][0].mean(0))
            kind, views = "attention", attention_views(states.attention, labels) | views
            meaning = _meaning_of_attention(pooled)
        elif pooled.weights is not None:
            weights, meaning = to_numpy(pooled.weights[0]), _meaning_of_weights(pooled)
            views |= attention_views(states.attention, labels)
        elif pooled.terms is not None:
            weights, meaning = to_numpy(pooled.terms()[0].norm(dim=1)), Message("meaning.term_length")
        else:
            weights = self._leave_one_out_changes(sentence, reading, to_numpy(self._adjust(pooled.vector)))
            in_runs = groups_to_leave_out(reading.tokens).in_runs
            meaning = Message("meaning.leave_runs_out" if in_runs else "meaning.leave_one_out")
        return Explanation(reading.tokens, weights, kind, views, meaning, reading.cut_at, self._record(states, pooled))

    def _record(self, states: TokenVectors, pooled: Pooled) -> PoolingRecord:
        pooling = self.network.pooling.name
        later_parts = (*([pooling] if pooled.has_later_layers else []), *(part.name for part in self.adjustments))
        mask = states.mask[0].cpu().numpy()
        return PoolingRecord(sentence_blocks(states, pooled), pooling, mask, self.reads_context, later_parts)

    @torch.no_grad()
    def _token_terms(self, sentence: str) -> TokenTerms | None:
        (units,) = self._units([sentence])
        pooled = self._forward([units])[1] if units else self._probe()
        if pooled.terms is None or not all(adjustment.is_affine for adjustment in self.adjustments):
            return None
        vector, terms = pooled.vector, pooled.terms()[0, : len(units)]
        offset = torch.zeros_like(vector) if pooled.offset is None else pooled.offset[None]
        for adjustment in self.adjustments:
            affine = adjustment.affine_at(vector)
            vector, terms, offset = affine(vector), affine(terms) - affine(torch.zeros_like(vector)), affine(offset)
        has_vector = bool(units) and bool(pooled.vector.any())
        return TokenTerms(to_numpy(terms * has_vector), to_numpy(offset * has_vector))

    @torch.no_grad()
    def _leave_one_out_changes(self, sentence: str, reading: Reading, target: Vectors) -> Floats:
        (units,) = self._units([sentence])
        groups = groups_to_leave_out(reading.tokens)
        variants = [units, *([*units[: group.start], *units[group.stop :]] for group in groups.groups)]
        vectors = to_numpy(self._adjust(self._pool(variants)))
        return groups.score_drops(to_numpy(cosines(vectors, target, self.device))[:, 0], len(units))

    @torch.no_grad()
    def _trace(self, sentence: str, reading: Reading) -> Trace:
        recipe, labels = self.steps, [token.text for token in reading.tokens]
        tokens = self.source.embed(self._units([sentence]), attention=True)
        inputs = tokens.values if tokens.inputs is None else tokens.inputs
        matrices = [matrix_stage(recipe.vectors, to_numpy(inputs[0]), labels)]
        if tokens.inputs is not None:
            sweeps = layer_sweeps(inputs, tokens)
            matrices.append(matrix_stage(step("transformer"), to_numpy(tokens.values[0]), labels, sweeps))
        for part, encoder in zip(recipe.encoders, self.network.encoders, strict=True):
            before, tokens = tokens, encoder(tokens)
            sweeps = encoder_sweeps(encoder, before, tokens)
            matrices.append(matrix_stage(part, to_numpy(tokens.values[0]), labels, sweeps))
        vector = pooled = self.network.pooling(tokens).vector
        vectors = [pooling_stage(recipe.pooling, self.network.pooling, tokens, pooled)]
        for part, adjustment in zip(recipe.adjustments, self.adjustments, strict=True):
            vector = adjustment(vector) * pooled.any()
            vectors.append(vector_stage(part, to_numpy(vector)))
        return Trace(matrices, vectors)

    def _units(self, sentences: Sequence[str]) -> list[list[Any]]:
        return [units[: self.network.max_tokens] for units in self.source.units(sentences)]

    def _forward(self, batch: Sequence[Sequence[Any]], attention: bool = False) -> tuple[TokenVectors, Pooled]:
        return self.network.forward(self.source.embed(batch, attention))

    def _probe(self) -> Pooled:
        """Run one word through the network, to learn what kind of explanation a sentence without words should get."""
        return self._forward([self.source.sample_units()])[1]

    def _pool(self, units: Sequence[Sequence[Any]]) -> Tensor:
        vectors = torch.zeros(len(units), self.network.width, device=self.device)
        for batch in batches_by_length([len(row) for row in units], self._token_budget, self.source.slack):
            vectors[batch] = self._forward([units[index] for index in batch])[1].vector
        return vectors

    def _adjust(self, pooled: Tensor) -> Tensor:
        if not self.adjustments:
            return pooled
        vectors = pooled
        for adjustment in self.adjustments:
            vectors = adjustment(vectors)
        return torch.where(pooled.any(1, keepdim=True), vectors, 0.0)  # a sentence without words stays zero

    def count_tokens(self, sentences: Sequence[str]) -> list[tuple[int, int]] | None:
        if not isinstance(self.source, WordTable) or self.network.max_tokens:
            return None
        return self.source.count_tokens(sentences)

    def doubtful_rows(self, sentences: Sequence[str]) -> Sequence[int]:
        if isinstance(self.source, WordTable):
            return self.source.doubtful_rows(sentences)
        return super().doubtful_rows(sentences)

    def cut_rows(self, sentences: Sequence[str]) -> list[int]:
        if (limit := self.network.max_tokens) is None:
            return self.source.cut_rows(sentences)
        long = (row for row, sentence in enumerate(sentences) if len(sentence) > limit)  # a word has a character
        return [row for row in long if len(self.source.units([sentences[row]])[0]) > limit]

    def input_lengths(self, sentences: Sequence[str]) -> list[int]:
        return list(map(len, self._units(sentences))) if isinstance(self.source, Transformer) else []

    def _with_smaller_batches(self) -> Self | None:
        smaller = copy.copy(self)
        smaller._token_budget //= 4
        return smaller if smaller._token_budget >= _MIN_BATCH_TOKENS else None

    def _on_cpu(self) -> Self:
        moved = super()._on_cpu()
        moved.source, moved.network = self.source.on_cpu(), copied_to_cpu(self.network)
        moved.adjustments = list(map(copied_to_cpu, self.adjustments))
        moved._token_budget = moved.source.token_budget
        return moved

    def footprint(self) -> Footprint:
        return self.source.footprint() | footprint([self.network, *self.adjustments])

    def _parts(self) -> dict[str, Part]:
        adjustments = {f"adjustment{index}": part for index, part in enumerate(self.adjustments)}
        return self.network.parts() | adjustments

    def dependencies(self) -> dict[str, str | int]:
        return self.source.dependencies()

    def state(self) -> State:
        return prefixed({"table": self.source.state()} | {name: part.state() for name, part in self._parts().items()})

    def restore(self, state: State) -> None:
        for name, part in self._parts().items():
            part.restore(unprefixed(state, name))


def _meaning_of_attention(pooled: Pooled) -> Message:
    """Say whose attention the weights are: that of the one token which the pooling keeps, or that of them all."""
    rules = {block.rule for block in pooled.blocks()}
    return Message(f"meaning.attention_{rules.pop()}" if rules in ({"first"}, {"last"}) else "meaning.attention")


def _meaning_of_weights(pooled: Pooled) -> Message:
    """Say what the pooling's own weights are."""
    name: str = pooled.kind
    rules = [block.rule for block in pooled.blocks()]
    if pooled.kind == "attention":
        name = "mean_attention" if len(rules) > 1 else "learned_attention"
    elif set(rules) in ({"max"}, {"min"}):
        name = f"selection_{rules[0]}"
    return Message(f"meaning.{name}")
