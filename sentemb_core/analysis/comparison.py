"""One method's results for a set of sentences, computed once and kept within a memory budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor

from sentemb_core.analysis import notices, projection
from sentemb_core.analysis.cache import BYTES_PER_WORD, MB, Cache, digest
from sentemb_core.analysis.neighbours import Ranking, rank
from sentemb_core.layers.similarity import Floats, Vectors, cosines, lengths, to_numpy
from sentemb_core.messages import Message
from sentemb_core.methods.cards import Card
from sentemb_core.methods.entry import Entry
from sentemb_core.methods.explanation import Explanation
from sentemb_core.methods.loading import load
from sentemb_core.methods.method import Method

Progress = Callable[[int, int], None]  # sentences encoded, of how many

_CHARACTERS_PER_STEP = 8000  # between two reports of progress


@dataclass(frozen=True, eq=False)
class Column:
    entry: Entry
    fitted: Method | None = field(repr=False)  # only for count methods; a column must not keep a large model alive
    sentences: tuple[str, ...]
    key: str
    vectors: Vectors | None  # None for a method that has no sentence vector
    similarity: Tensor  # (n, n), on the method's device
    has_vector: Tensor  # (n,)
    warnings: list[Message]
    notes: list[Message]
    card: Card | None

    @cached_property
    def matrix(self) -> Floats:
        return to_numpy(self.similarity)

    @cached_property
    def pca(self) -> projection.Layout:
        return projection.pca(self.similarity)

    @cached_property
    def umap_request(self) -> dict[str, Any] | None:
        """None where there are too few distinct points."""
        enough = len(self.pca.points) >= projection.FEWEST_FOR_UMAP
        return projection.umap_request(self.similarity, self.pca) if enough else None

    def key_for(self, *texts: str) -> str:
        """For a result of this method on these texts. Only a count method's depends on the other sentences."""
        return digest([self.key if self.fitted else self.entry.id, *texts])

    def neighbours_of(self, focus: int) -> Ranking:
        candidates = self.has_vector & self.has_vector[focus]
        candidates[focus] = False
        return rank(self.similarity[focus], candidates)


@dataclass(frozen=True)
class Search:
    ranking: Ranking
    warnings: list[Message]


class Workbench:
    """Shared by every visitor. Keys are digests of the text itself, so nobody is served another's sentences."""

    def __init__(self, device: str = "auto") -> None:
        self._device = device
        self._bundled: Cache[Method] = Cache(128)
        self._pretrained: Cache[Method] = Cache(6)
        self._lent: WeakValueDictionary[str, Method] = WeakValueDictionary()
        self._rows: Cache[tuple[Floats, notices.Checked]] = Cache(64 * MB, lambda row: row[0].nbytes + 500)
        self._columns: Cache[Column] = Cache(256 * MB, _column_size)
        self._explanations: Cache[Explanation] = Cache(256 * MB, _explanation_size)
        self._searches: Cache[Search] = Cache(256)

    def column(self, entry: Entry, sentences: Sequence[str], progress: Progress = lambda *_: None) -> Column:
        key = digest([entry.id, *sentences])
        return self._columns.get_or_make(key, lambda: self._make_column(entry, tuple(sentences), key, progress))

    def explain(self, column: Column, index: int) -> Explanation:
        sentence = column.sentences[index]
        return self._explanations.get_or_make(
            column.key_for(sentence), lambda: self.method_of(column).explain(sentence)
        )

    def search(self, column: Column, query: str) -> Search:
        def make() -> Search:
            method = self.method_of(column)
            if column.vectors is None:
                scores = method._similarity(list(column.sentences), [query])[:, 0]
                candidates = column.has_vector & (scores != 0)
            else:
                vector = method.encode([query])
                scores = cosines(column.vectors, vector, method.device)[:, 0]
                candidates = column.has_vector & (lengths(vector, method.device) > 0)
            warnings = notices.query_warnings(column.entry, notices.check(column.entry, query, method.read(query)))
            return Search(rank(scores, candidates), warnings)

        return self._searches.get_or_make(digest([column.key, query]), make)

    def lend(self, entry: Entry, method: Method) -> None:
        """Serve a visitor's own method under this entry, for as long as the visitor keeps it."""
        self._lent[entry.id] = method

    def depth(self, entry: Entry) -> int:
        """The number of a pretrained model's layers."""
        return getattr(getattr(self.method(entry), "_source", None), "depth", 0)

    def method(self, entry: Entry) -> Method:
        if entry.id in self._lent:
            return self._lent[entry.id]
        loaded = self._pretrained if entry.needs_download else self._bundled
        return loaded.get_or_make(entry.id, lambda: load(entry.id, self._device))

    def method_of(self, column: Column) -> Method:
        return column.fitted or self.method(column.entry)

    def _make_column(self, entry: Entry, sentences: tuple[str, ...], key: str, progress: Progress) -> Column:
        method, fitted, vectors = self.method(entry), None, None
        if entry.needs_fit:
            method = fitted = method.fit(sentences)
            vectors = method.encode(sentences)
            knows_all = entry.recipe.counts_words and entry.recipe.tokens.settings.keys() == {"ngrams"}
            checks = [
                notices.Checked(int(notices.has_words(s)), 0, False, True)
                if knows_all
                else notices.check(entry, s, method.read(s))
                for s in sentences
            ]
        elif not entry.has_vector:
            checks = [notices.check(entry, sentence, method.read(sentence)) for sentence in sentences]
        else:
            rows = self._encode(entry, method, sentences, progress)
            vectors, checks = np.stack([vector for vector, _ in rows]), [checked for _, checked in rows]
        similarity = (
            method._similarity(list(sentences), None) if vectors is None else cosines(vectors, vectors, method.device)
        )
        has_vector = similarity.diagonal() > 0
        warnings = notices.warnings_for(entry, checks, has_vector.tolist())
        # Summing thousands of terms leaves a sentence's cosine with itself a hair short of 1.
        own = torch.where(has_vector, similarity.diagonal(), 1.0).sqrt()
        similarity = (similarity / own / own[:, None]).clamp(-1, 1)
        return Column(
            entry, fitted, sentences, key, vectors, similarity, has_vector, warnings, method.notes, method.card
        )

    def _encode(
        self, entry: Entry, method: Method, sentences: Sequence[str], progress: Progress
    ) -> list[tuple[Floats, notices.Checked]]:
        """Only sentences not seen before are encoded, in steps, so that an interrupted run loses little."""
        keys = {sentence: digest([entry.id, sentence]) for sentence in sentences}
        rows = {sentence: row for sentence, key in keys.items() if (row := self._rows.get(key))}
        missing = sorted((sentence for sentence in keys if sentence not in rows), key=len, reverse=True)
        while missing:
            size = max(1, _CHARACTERS_PER_STEP // max(1, len(missing[0])))
            batch, missing = missing[:size], missing[size:]
            for sentence, vector in zip(batch, method.encode(batch), strict=True):
                checked = notices.check(entry, sentence, method.read(sentence))
                rows[sentence] = self._rows.put(keys[sentence], (vector.copy(), checked))
            if missing:
                progress(len(rows), len(keys))
        return [rows[sentence] for sentence in sentences]


def _column_size(column: Column) -> int:
    vectors, characters = column.vectors, sum(map(len, column.sentences))
    stored = 0 if vectors is None else vectors.nbytes if isinstance(vectors, np.ndarray) else 2 * vectors.data.nbytes
    state = column.fitted._state().values() if column.fitted else ()
    fitted = sum(BYTES_PER_WORD * len(v) if isinstance(v, list) else getattr(v, "nbytes", 0) for v in state)
    return int(stored + fitted + 8 * column.similarity.numel() + 4 * characters)


def _explanation_size(explanation: Explanation) -> int:
    return sum(view.values.nbytes + 500 for view in explanation.views.values()) + BYTES_PER_WORD * len(
        explanation.tokens
    )
