"""The loss for each kind of data, with the batches that it needs."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from sentemb_core.evaluation.task import bare_text
from sentemb_core.files.tables.collection import Collection
from sentemb_core.layers.sources.model_library import SearchRole

Embed = Callable[[Sequence[str], SearchRole], Tensor]  # returns vectors of unit length, with the role's prompt

_SCALE = 20.0  # multiplies the cosines before a softmax
_LEFT_OUT = -1e4  # a score that a softmax ignores; with −inf, a row without negatives would have no gradient


class TuningLoss(ABC):
    """A loss over a collection's rows."""

    name: ClassVar[str]  # its texts are under `objective` in assets/text

    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    def batches(self, size: int, seed: int) -> Iterator[list[int]]:
        """Yield batches of row numbers without end. Each pass through the rows has another order."""
        for number in count():
            rows = self._shuffled(Random(f"{seed} {number}"))
            for start in range(0, max(1, len(rows) - size + 1), size):
                yield rows[start : start + size]

    def _shuffled(self, random: Random) -> list[int]:
        return random.sample(range(len(self.collection.texts)), len(self.collection.texts))

    @abstractmethod
    def __call__(self, embed: Embed, rows: list[int]) -> Tensor: ...


class AnswerLoss(TuningLoss):
    """Each query must score its answer above the batch's other answers, and above one of each query's own negatives."""

    name = "find-answer"

    def __init__(self, collection: Collection) -> None:
        super().__init__(collection)
        assert collection.search
        self._search = search = collection.search
        self._forms = list(map(bare_text, search.documents))
        self._asked = list(map(bare_text, search.queries))
        # By a query's text: the texts that are never a negative for it, which are its answers and itself.
        self._right = {query: {query} for query in self._asked}
        for query, document, _ in search.judgements:
            self._right[self._asked[query]].add(self._forms[document])
        self._negatives: dict[int, list[int]] = defaultdict(list)
        for query, document in search.negatives:
            self._negatives[query].append(document)

    def __call__(self, embed: Embed, rows: list[int]) -> Tensor:
        search, random = self._search, Random(repr(rows))
        queries, answers, _ = zip(*(search.judgements[row] for row in rows), strict=True)
        wrong = [random.choice(self._negatives[query]) for query in queries if query in self._negatives]
        documents = list(dict.fromkeys([*answers, *wrong]))
        asked = embed([search.queries[query] for query in queries], "query")
        cosines = asked @ embed([search.documents[document] for document in documents], "document").T
        is_answer = [[document == answer for document in documents] for answer in answers]
        is_wrong = [[self._forms[each] not in self._right[self._asked[q]] for each in documents] for q in queries]
        return _contrast(cosines, is_answer, is_wrong)


class LabelLoss(TuningLoss):
    """Each row must be nearer to the batch's rows with its label than to those with another label.

    A pair stands for the features that Evaluate classifies it by, [|u − v|; u ⊙ v], less their mean in the batch.
    """

    name = "same-label"

    def _shuffled(self, random: Random) -> list[int]:
        """Rows come two of a label at a time, so that a row has a partner in its batch even among many labels."""
        labels = self.collection.labels
        assert labels
        by_label: dict[str, list[int]] = defaultdict(list)
        for row in super()._shuffled(random):
            by_label[labels[row]].append(row)
        twos = [rows[start : start + 2] for rows in by_label.values() for start in range(0, len(rows), 2)]
        return [row for two in random.sample(twos, len(twos)) for row in two]

    def __call__(self, embed: Embed, rows: list[int]) -> Tensor:
        labels = self.collection.labels
        assert labels
        if self.collection.partners:
            u, v = _pair_vectors(self.collection, embed, rows)
            features = torch.cat([(u - v).abs(), u * v], 1)
            vectors = functional.normalize(features - features.mean(0))
        else:
            vectors = embed([self.collection.texts[row] for row in rows], None)
        is_partner = [[a != b and labels[a] == labels[b] for b in rows] for a in rows]
        return _contrast(vectors @ vectors.T, is_partner, [[labels[a] != labels[b] for b in rows] for a in rows])


class OrderLoss(TuningLoss):
    """CoSENT (Su 2022): of any two pairs in a batch, the one with the higher score must have the higher cosine."""

    name = "order-pairs"

    def __call__(self, embed: Embed, rows: list[int]) -> Tensor:
        scores = self.collection.scores
        assert scores
        u, v = _pair_vectors(self.collection, embed, rows)
        cosines = _SCALE * (u * v).sum(1)
        is_lower = torch.tensor([[scores[a] < scores[b] for b in rows] for a in rows], device=cosines.device)
        excess = (cosines[:, None] - cosines[None, :]).masked_fill(~is_lower, _LEFT_OUT)
        return functional.softplus(excess.flatten().logsumexp(0))


def loss_for(collection: Collection) -> TuningLoss:
    if collection.search:
        return AnswerLoss(collection)
    return LabelLoss(collection) if collection.scores is None else OrderLoss(collection)


def _pair_vectors(pairs: Collection, embed: Embed, rows: list[int]) -> tuple[Tensor, ...]:
    assert pairs.partners
    return embed([side[row] for side in (pairs.texts, pairs.partners) for row in rows], None).chunk(2)


def _contrast(cosines: Tensor, is_positive: list[list[bool]], is_negative: list[list[bool]]) -> Tensor:
    """The cross-entropy of each positive against its row's negatives. A cell that is neither plays no part."""
    positive, negative = (torch.tensor(mask, device=cosines.device) for mask in (is_positive, is_negative))
    scores = _SCALE * cosines
    losses = functional.softplus(scores.masked_fill(~negative, _LEFT_OUT).logsumexp(1, keepdim=True) - scores)
    return (losses * positive).sum() / positive.sum().clamp(min=1)
