"""`Concatenation` joins the vectors of several methods, its members, into one longer vector."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Self

import numpy as np
from scipy import sparse

from sentemb_core.layers.part import State, prefixed, require, unprefixed
from sentemb_core.layers.similarity import Floats, Vectors, lengths, to_numpy
from sentemb_core.layers.sources.base import Reading
from sentemb_core.messages import Message
from sentemb_core.models.explaining.explanation import Explanation, View, numbered
from sentemb_core.models.explaining.trace import MemberTrace, Trace
from sentemb_core.models.explaining.word_groups import token_owners
from sentemb_core.models.method import Method, TokenTerms
from sentemb_core.models.readers import reader_of
from sentemb_core.models.recipe import Recipe, step
from sentemb_core.runtime.devices import Footprint
from sentemb_core.runtime.precision import Precision
from sentemb_core.text.prompts import Prompts
from sentemb_core.text.tokeniser import tokenise

MAX_MEMBERS = 6


class Concatenation(Method):
    """s = [s₁/‖s₁‖; s₂/‖s₂‖; …]. A cosine is therefore the mean of the members' cosines, unless one vector is zero.

    The members may split text differently, so explanations are by whole word: a piece's term goes to the word that it
    begins in, and the terms of markers and punctuation go to the remainder.
    """

    def __init__(self, name: str, members: Sequence[Method]) -> None:
        require(2 <= len(members) <= MAX_MEMBERS, "the number of methods")
        if not all(member.has_vector and not member.recipe.members for member in members):
            raise ValueError("a member must have a vector, and not be a concatenation itself")
        recipe = Recipe(vectors=step("members"), pooling=step("concatenate"), members=tuple(m.recipe for m in members))
        super().__init__(name, recipe, members[0].device)
        self.members = list(map(copy.copy, members))  # copied, because an original may later move to the CPU
        self.notes = [note for member in members for note in member.notes]
        self.trained_on = reduce(or_, (member.trained_on for member in members))
        self.runs_here = all(member.runs_here for member in members)
        self.precision = "fast" if any(member.precision == "fast" for member in members) else "exact"
        self.reads_context = any(member.reads_context for member in members)
        self.languages = tuple(dict.fromkeys(language for member in members for language in member.languages))

    @property
    def needs_fit(self) -> bool:
        return any(member.needs_fit for member in self.members)

    @property
    def prompts(self) -> Prompts | None:
        """Those of its first pretrained member. Each member searches with its own, and an edit goes to them all."""
        return next((member.prompts for member in self.members if member.prompts), None)

    def with_prompts(self, query: str | None = None, document: str | None = None) -> Self:
        members = [member.with_prompts(query, document) for member in self.members]
        return self if members == self.members else type(self)(self.id, members)

    @property
    def number_type(self) -> str:
        return next((member.number_type for member in self.members if member.number_type != "float32"), "float32")

    def with_precision(self, precision: Precision) -> Self:
        return self._reader(precision, [member.with_precision(precision) for member in self.members])

    def for_queries(self) -> Self:
        return self._reader("query", [member.for_queries() for member in self.members])

    def for_documents(self) -> Self:
        return self._reader("document", [member.for_documents() for member in self.members])

    def _reader(self, role: str, members: list[Method]) -> Self:
        return self if members == self.members else reader_of(self, role, lambda: type(self)(self.id, members))

    def read(self, sentence: str) -> Reading:
        """A word is known if any member knows it. The text counts as cut where the first member stops reading."""
        readings, words = [member.read(sentence) for member in self.members], tokenise(sentence)
        understood = [token for reading in readings for token in reading.tokens if not token.unread]
        known = set(token_owners(words, understood))
        cut_at = min((reading.cut_at for reading in readings if reading.cut_at is not None), default=None)
        return Reading([replace(word, known=index in known) for index, word in enumerate(words)], cut_at)

    def cut_rows(self, sentences: Sequence[str]) -> list[int]:
        return sorted({row for member in self.members for row in member.cut_rows(sentences)})

    def _fit(self, corpus: list[str]) -> Self:
        """Fit only the members that count words. The others would lose the statistics that they were built with."""
        return type(self)(self.id, [m.fit(corpus) if m.recipe.counts_words else m for m in self.members])

    def _encode(self, sentences: list[str]) -> Vectors:
        return self.join([member._encode(sentences) for member in self.members])

    def join(self, blocks: Sequence[Vectors]) -> Vectors:
        """Make the sentences' vectors from each member's vectors of them."""
        return _concatenate([_scaled(block, self._inverse_lengths(block)) for block in blocks])

    def _explain(self, sentence: str, reading: Reading) -> Explanation:
        if not reading.tokens:
            return Explanation([], np.zeros(0, np.float32), "weights", {}, Message("meaning.none"))
        splits, labels = self._member_terms(sentence), [token.text for token in reading.tokens]
        if splits is None:
            return self._explain_by_leaving_out(sentence, reading)
        sizes = np.stack([to_numpy(lengths(split.terms, self.device)) for split in splits], 1)  # (T, members)
        view = View(sizes, labels, numbered(len(splits)), "entries", Message("view.members"))
        weights = np.linalg.norm(sizes, axis=1)
        return Explanation(reading.tokens, weights, "weights", {"members": view}, Message("meaning.term_length"))

    def _trace(self, sentence: str, reading: Reading) -> Trace:
        members = []
        for member in self.members:
            own = member.read(sentence)
            trace = member._trace(sentence, own) if own.tokens else Method._trace(member, sentence, own)
            members.append(MemberTrace(member._explain(sentence, own), trace))
        return replace(super()._trace(sentence, reading), members=members)

    def _token_terms(self, sentence: str) -> TokenTerms | None:
        if (splits := self._member_terms(sentence)) is None:
            return None
        return TokenTerms(_concatenate([split.terms for split in splits]), _concatenate([s.offset for s in splits]))

    def _member_terms(self, sentence: str) -> list[TokenTerms] | None:
        """Return each member's terms, scaled and added up by whole word, or None if some member has no terms."""
        words, splits = tokenise(sentence), []
        for member in self.members:
            if (split := member._token_terms(sentence)) is None:
                return None
            owners = token_owners(words, member.read(sentence).tokens)
            scale = self._inverse_lengths(member._encode([sentence]))
            cells = np.full(len(owners), scale[0]), (owners, range(len(owners)))
            gathered = sparse.csr_matrix(cells, (len(words) + 1, len(owners)), np.float32) @ split.terms
            splits.append(TokenTerms(gathered[:-1], gathered[-1:] + _scaled(split.offset, scale)))
        return splits

    def _inverse_lengths(self, vectors: Vectors) -> Floats:
        found = to_numpy(lengths(vectors, self.device))
        return np.divide(1, found, out=np.zeros_like(found), where=found > 0)

    def _with_smaller_batches(self) -> Self | None:
        members = [member._with_smaller_batches() for member in self.members]
        smaller = copy.copy(self)
        smaller.members = [new or old for new, old in zip(members, self.members, strict=True)]
        return smaller if any(members) else None

    def _on_cpu(self) -> Self:
        moved = super()._on_cpu()
        moved.members = [member._on_cpu() for member in self.members]
        return moved

    def footprint(self) -> Footprint:
        return {key: size for member in self.members for key, size in member.footprint().items()}

    def dependencies(self) -> dict[str, str | int]:
        members = enumerate(self.members)
        return {f"member{n}.{key}": value for n, member in members for key, value in member.dependencies().items()}

    def state(self) -> State:
        return prefixed({f"member{number}": member.state() for number, member in enumerate(self.members)})

    def restore(self, state: State) -> None:
        for number, member in enumerate(self.members):
            member.restore(unprefixed(state, f"member{number}"))


def _scaled(vectors: Vectors, factors: Floats) -> Vectors:
    return vectors * factors[:, None] if isinstance(vectors, np.ndarray) else sparse.diags(factors) @ vectors


def _concatenate(blocks: Sequence[Vectors]) -> Vectors:
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.concatenate(blocks, 1)
    joined = sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr", dtype=np.float32)
    joined.sort_indices()  # scaling leaves a row's entries out of order, and a trace lists them as they are stored
    return joined
