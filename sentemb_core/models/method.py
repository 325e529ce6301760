"""`Method`, the base class of every sentence embedding method."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch

from sentemb_core.errors import user_error
from sentemb_core.layers.neighbours import Index, Neighbours
from sentemb_core.layers.part import State
from sentemb_core.layers.similarity import Floats, Vectors, cosines, dots, lengths, to_numpy
from sentemb_core.layers.sources.base import Reading
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card
from sentemb_core.models.explaining.explanation import Explanation, PairExplanation
from sentemb_core.models.explaining.trace import Trace, vector_stage
from sentemb_core.models.explaining.word_groups import groups_to_leave_out
from sentemb_core.models.langchain import LangChainEmbeddings
from sentemb_core.models.memory_fallback import MemoryFallback
from sentemb_core.models.notices import check_all
from sentemb_core.models.python_warnings import about_argument, explanation_warnings, similarity_warnings, warn_caller
from sentemb_core.models.recipe import Recipe
from sentemb_core.models.searching import DocumentScorer, best_documents, check_count
from sentemb_core.models.storage import SavedMethod, write_method
from sentemb_core.models.trained_texts import TrainedTexts
from sentemb_core.runtime.precision import Precision
from sentemb_core.text.edits import without_tokens
from sentemb_core.text.prompts import Prompts

MAX_EXPLAINED_TOKENS = 5000  # an explanation's memory grows with the square of this number


@dataclass(frozen=True)
class TokenTerms:
    """A sentence vector written as a sum: one term for each token, plus an offset that belongs to no token."""

    terms: Vectors  # (T, D)
    offset: Vectors  # (1, D)


class Method(MemoryFallback, LangChainEmbeddings, ABC):
    """A way to turn sentences into vectors and compare them. Get one from `load`, `build` or a `from_…` call.

    Its public calls are `fit`, `encode`, `encode_query`, `encode_document`, `similarity`, `search`, `explain`,
    `explain_pair` and `save`, and for LangChain `embed_documents` and `embed_query`. None of them changes the method's
    answers. Its other calls are for the rest of this package, and may change.

    The public calls give a `SentembWarning` for text that the method misreads: words that it does not know, another
    language, an end that it cuts off, a vector of zeros, or signs that it ignores.

    Attributes:
        id: Its name, such as "sif".
        recipe: The part, with its settings, that it uses at each step.
        device: The torch device that it runs on. This becomes the CPU if a GPU runs out of memory.
        notes: Messages about choices and doubts that came up in building or fitting it. `str(note)` gives the text.
        card: The record of its training, or None if it was not trained by this package.
        needs_fit: Whether `fit` must be called first, as it must for a method that counts words.
        prompts: The `.query` and `.document` texts that a search puts in front, or None without a pretrained model.
        precision: "fast" if `load` was asked for that and the method has a pretrained transformer, or else "exact".
        number_type: What its pretrained model computes in: "float32", or in fast precision "bfloat16" or "float16".
        has_vector: Whether `encode` works. It does for all but "maxsim", which keeps a matrix for each sentence.

    Example:
        >>> import sentemb_core as se
        >>> method = se.load("sif")
        >>> isinstance(method, se.Method), method.id, method.needs_fit
        (True, 'sif', False)
    """

    runs_here = True  # whether this package computes its vectors; if not, no text is encoded just to time it
    precision: Precision = "exact"

    def __init__(self, name: str, recipe: Recipe, device: torch.device) -> None:
        self.id, self.recipe, self.device = name, recipe, device
        self.notes: list[Message] = []
        self.card: Card | None = None
        self.trained_on = TrainedTexts()  # empty unless it was trained on a user's data
        self.reads_context = False  # whether a token's vector depends on the words around it
        self.languages: tuple[str, ...] = ("en", "zh")  # or only one, if its model is known to read no other
        self.depth = 0  # the number of layers of its pretrained model, if it has one

    def __repr__(self) -> str:
        return f"Method({self.id!r}, device={str(self.device)!r})"

    # The public interface.

    @property
    def needs_fit(self) -> bool:
        return False

    @property
    def has_vector(self) -> bool:
        return not self.recipe.matches_words

    @property
    def prompts(self) -> Prompts | None:
        return None

    @property
    def number_type(self) -> str:
        return "float32"

    def fit(self, corpus: Iterable[str]) -> Self:
        """Learn from a corpus: a count method's vocabulary, or another method's IDF, components or z-scores.

        Args:
            corpus: The sentences to learn from.

        Returns:
            A fitted copy. This method stays as it was.

        Raises:
            SentembError: `corpus` is not an iterable of strings, has no words, or is too small for an adjustment.

        Example:
            >>> import sentemb_core as se
            >>> se.load("tfidf").fit(["red fox", "red hen"]).encode(["A red fox."]).shape
            (1, 3)
        """
        listed = checked_sentences(corpus)
        fitted = self._exact.run_within_memory(lambda method: method._fit(listed)).with_precision(self.precision)
        warn_caller(lambda: [note for note in fitted.notes if str(note) not in map(str, self.notes)])
        return fitted

    def encode(self, sentences: Iterable[str]) -> Vectors:
        """Turn sentences into vectors. A sentence's vector does not depend on the other sentences.

        Args:
            sentences: A list or other iterable of strings. A single string is refused.

        Returns:
            A float32 array (n, d), or a SciPy CSR matrix for a sparse method. A sentence without words gets zeros.

        Raises:
            SentembError: `sentences` is not an iterable of strings, or the method needs fitting or has no vector.

        Example:
            >>> import sentemb_core as se
            >>> se.load("sif").encode(["I enjoy tea.", "我喜欢喝茶。"]).shape
            (2, 128)
        """
        listed = checked_sentences(sentences)
        vectors = self.run_within_memory(lambda method: method._encode(listed))
        warn_caller(lambda: check_all(self, listed, vectors).warnings())
        return vectors

    def encode_query(self, texts: Iterable[str]) -> Vectors:
        """Encode search queries, with the model's query prompt. A method without one gives the same as `encode`.

        Args:
            texts: The queries.

        Returns:
            One row for each query, as `encode` returns.

        Raises:
            SentembError: `texts` is not an iterable of strings, or the method needs fitting or has no vector.

        Example:
            >>> import sentemb_core as se
            >>> se.load("sif").encode_query(["When does the shop open?"]).shape
            (1, 128)
        """
        method, listed = self.for_queries(), checked_sentences(texts)
        vectors = method.encode(listed)
        warn_caller(lambda: check_all(method, listed, vectors).warnings())
        return vectors

    def encode_document(self, texts: Iterable[str]) -> Vectors:
        """Encode documents to search in, with the model's document prompt. Without one, it is the same as `encode`.

        Args:
            texts: The documents.

        Returns:
            One row for each document, as `encode` returns.

        Raises:
            SentembError: `texts` is not an iterable of strings, or the method needs fitting or has no vector.

        Example:
            >>> import sentemb_core as se
            >>> se.load("sif").encode_document(["The shop opens at nine."]).shape
            (1, 128)
        """
        method, listed = self.for_documents(), checked_sentences(texts)
        vectors = method.encode(listed)
        warn_caller(lambda: check_all(method, listed, vectors).warnings())
        return vectors

    def search(self, queries: Iterable[str], documents: Iterable[str], k: int = 10) -> Neighbours:
        """Find the best documents for each query. A method that needs fitting is fitted on the documents first.

        Args:
            queries: The texts to search for.
            documents: The texts to search in.
            k: How many documents to find for each query.

        Returns:
            `.rows` and `.scores`, each of the shape (queries, k), best first. A row is a position in `documents`, and
            of two equal scores the earlier document comes first. A document that scores exactly 0 shares nothing with
            the query, and is not found. A list that is too short is filled up with row −1 and score −inf.

        Raises:
            SentembError: An argument is not an iterable of strings, or `k` is not a whole number of 1 or more.

        Example:
            >>> import sentemb_core as se
            >>> se.load("tfidf").search(["red hen"], ["blue sky", "a red fox", "the red hen"], k=2).rows
            array([[2, 1]])
        """
        asked, listed = checked_sentences(queries), checked_sentences(documents)
        check_count(k)
        found = best_documents(self.index_documents(listed), asked, len(listed), k)
        warn_caller(lambda: self.search_warnings(asked, listed))
        return found

    def similarity(self, sentences: Iterable[str], others: Iterable[str] | None = None) -> Floats:
        """Score each sentence against each of the others, by the cosine of their vectors (or by MaxSim).

        Args:
            sentences: The n sentences of the rows.
            others: The m sentences of the columns. By default they are `sentences` again.

        Returns:
            A float32 array (n, m) of scores from −1 to 1. A sentence without words scores 0, even with itself.

        Raises:
            SentembError: An argument is not an iterable of strings, or the method needs fitting.

        Example:
            >>> import sentemb_core as se
            >>> se.load("sif").similarity(["I enjoy tea."], ["I enjoy coffee.", "我喜欢喝茶。"]).round(1)
            array([[0.8, 0.9]], dtype=float32)
        """
        left, right = checked_sentences(sentences), None if others is None else checked_sentences(others)
        scores = self.run_within_memory(lambda method: to_numpy(method._similarity(left, right)))
        warn_caller(lambda: similarity_warnings(self, left, right, scores))
        return scores

    def explain(self, sentence: str) -> Explanation:
        """Show how much each token contributes to a sentence's vector.

        Args:
            sentence: One string.

        Returns:
            An `Explanation` with the tokens, a weight for each, and the arrays behind those weights.

        Raises:
            SentembError: `sentence` is not a string or has over 5,000 tokens, or the method needs fitting.

        Example:
            >>> import sentemb_core as se
            >>> se.load("sif").explain("The dog barked.").weights[:2].round(1)
            array([0. , 0.9], dtype=float32)
        """
        reading = self._read_to_explain(sentence)
        explanation = self._exact.run_within_memory(lambda method: method._explain(sentence, reading))
        warn_caller(lambda: explanation_warnings(self, [sentence]))
        return explanation

    def explain_pair(self, a: str, b: str) -> PairExplanation:
        """Show how much each token contributes to the similarity of two sentences.

        Args:
            a: The first sentence.
            b: The second sentence.

        Returns:
            A `PairExplanation`. It splits the score over pairs of tokens if that is exact, and else leaves words out.

        Raises:
            SentembError: A sentence is not a string or has over 5,000 tokens, or the method needs fitting.

        Example:
            >>> import sentemb_core as se
            >>> pair = se.load("sif").explain_pair("I enjoy tea.", "I enjoy coffee.")
            >>> round(pair.score, 2), pair.matrix.shape
            (0.77, (3, 3))
        """
        readings = self._read_to_explain(a), self._read_to_explain(b)
        explanation = self._exact.run_within_memory(lambda method: method._explain_pair(a, b, *readings))
        warn_caller(lambda: explanation_warnings(self, [a, b]))
        return explanation

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the method as JSON and safetensors, for `load` to read. A method already saved there is replaced.

        Args:
            folder: The folder to write, which need not exist. A name that ends in `.zip` gives one archive.

        Raises:
            SentembError: `folder` is not a path, or cannot be written.

        Example:
            >>> import sentemb_core as se
            >>> se.load("tfidf").fit(["red fox", "red hen"]).save("my-tfidf")
            >>> se.load("my-tfidf").needs_fit
            False
        """
        if not isinstance(folder, str | os.PathLike):
            raise user_error("not_a_folder", found=type(folder).__name__)
        write_method(Path(folder), self.to_saved())

    # For the rest of the core, as are `run_within_memory` and `footprint`. These do not check their arguments.

    @abstractmethod
    def read(self, sentence: str) -> Reading:
        """Return the sentence's tokens as this method sees them, without running a forward pass."""

    def with_prompts(self, query: str | None = None, document: str | None = None) -> Self:
        """Return a copy that shares the weights and searches with these prompts. Only a pretrained model uses them."""
        return self

    def with_precision(self, precision: Precision) -> Self:
        """Return a copy that encodes in this precision. Only a pretrained transformer has a fast one."""
        return self

    @property
    def _exact(self) -> Self:
        """Explanations and fits are always exact."""
        return self.with_precision("exact")

    def for_queries(self) -> Self:
        """Return the method that reads its texts as search queries. It differs from this one only by a prompt."""
        return self

    def for_documents(self) -> Self:
        """Return the method that reads its texts as documents to search in. It differs only by a prompt."""
        return self

    def for_role(self, role: str | None) -> Self:
        """Return the method that reads its texts as a "query", as a "document", or for None as `encode` does."""
        return self.for_queries() if role == "query" else self.for_documents() if role else self

    def index_documents(self, documents: list[str]) -> DocumentScorer:
        """Fit on the documents if that is needed, encode them, and return the function that scores queries."""
        if not documents:
            return lambda queries: np.zeros((len(queries), 0), np.float32)
        reader = (self.fit(documents) if self.needs_fit else self).for_documents()
        return reader.document_scorer(documents, reader.encode(documents) if reader.has_vector else None)

    def document_scorer(self, documents: Sequence[str], vectors: Vectors | None) -> DocumentScorer:
        """Return the function that scores queries against documents, whose `vectors` came from `for_documents`."""
        asker = self.for_queries()
        if vectors is None:
            return lambda queries: asker.similarity(queries, documents)
        index = Index(vectors, self.device)
        return lambda queries: index.cosines(asker.encode(queries)).clip(None, 1)

    def search_warnings(self, queries: list[str], documents: list[str]) -> list[Message]:
        """Return the warnings about a search's texts. Only a count method that is joined to others is fitted again."""
        if not documents:
            return []
        method = self.fit(documents) if self.needs_fit and not self.recipe.counts_words else self
        found = about_argument("queries", check_all(method.for_queries(), queries).warnings())
        return found + about_argument("documents", check_all(method.for_documents(), documents).warnings())

    def explain_search(self, query: str, document: str) -> PairExplanation:
        """Like `explain_pair`, but for the score that a search gives to this document for this query."""
        asker, reader = self._exact.for_queries(), self._exact.for_documents()
        readings = asker._read_to_explain(query), reader._read_to_explain(document)
        if asker is reader:
            return asker.run_within_memory(lambda method: method._explain_pair(query, document, *readings))
        return asker.run_within_memory(
            lambda first: reader.run_within_memory(
                lambda second: first._explain_with(second, query, document, *readings)
            )
        )

    def before_encoding(self, sentences: Sequence[str], queries: Sequence[str] = (), is_data_set: bool = False) -> None:
        """Is told of all the texts of a job that works in steps, so that a method can object before the first."""

    def count_tokens(self, sentences: Sequence[str]) -> list[tuple[int, int]] | None:
        """Quickly count each sentence's tokens, and those without a vector. None means that `read` must be used."""
        return None

    def doubtful_rows(self, sentences: Sequence[str]) -> Sequence[int]:
        """Return the positions of the sentences that it may not be able to read. It knows every word of the others."""
        return range(len(sentences))

    def cut_rows(self, sentences: Sequence[str]) -> list[int]:
        """Return the positions of the sentences whose end it does not read. This is much quicker than `read`."""
        return []

    def input_lengths(self, sentences: Sequence[str]) -> list[int]:
        """Return the number of tokens that its pretrained model reads of each sentence, or [] if it has no model."""
        return []

    def trace(self, sentence: str) -> Trace:
        """Return the arrays that one sentence becomes at each step of the method. The sentence must have tokens."""
        return self._exact.run_within_memory(lambda method: method._trace(sentence, method.read(sentence)))

    def fit_stream(self, corpus: Iterable[str]) -> Self:
        """Like `fit`, but a count method reads the corpus in one pass, so the corpus need not fit in memory."""
        return self.fit(corpus)

    def to_saved(self) -> SavedMethod:
        """Return everything that `save` writes, as data."""
        record = self.card, [note for note in self._notes_to_save() if note.key.startswith("note.")], self.trained_on
        return SavedMethod(self.id, self.recipe, self.dependencies(), self.state(), *record)

    @abstractmethod
    def dependencies(self) -> dict[str, str | int]:
        """Return the tokeniser's version and the word table's digest, which must be the same when it is loaded."""

    @abstractmethod
    def state(self) -> State:
        """Return what was fitted or trained, under the keys that it is saved with."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Load what `state` returned into a newly assembled method, in place."""

    # For subclasses to implement. The public calls check the arguments, and retry these when memory runs out.

    @abstractmethod
    def _fit(self, corpus: list[str]) -> Self: ...

    @abstractmethod
    def _encode(self, sentences: list[str]) -> Vectors: ...

    @abstractmethod
    def _explain(self, sentence: str, reading: Reading) -> Explanation: ...

    def _trace(self, sentence: str, reading: Reading) -> Trace:
        return Trace(vectors=[vector_stage(self.recipe.pooling, self._encode([sentence]))])

    def _similarity(self, sentences: list[str], others: list[str] | None) -> torch.Tensor:
        vectors = self._encode(sentences)
        return cosines(vectors, vectors if others is None else self._encode(others), self.device)

    def _explain_pair(self, a: str, b: str, read_a: Reading, read_b: Reading) -> PairExplanation:
        return self._explain_with(self, a, b, read_a, read_b)

    def _explain_with(self, other: Self, a: str, b: str, read_a: Reading, read_b: Reading) -> PairExplanation:
        """`other` reads `b`. If both vectors are sums of token terms, their dot product is a sum over pairs of them."""
        vector_a, vector_b = self._encode([a]), other._encode([b])
        score = float(cosines(vector_a, vector_b, self.device))
        tokens = read_a.tokens, read_b.tokens
        split_a, split_b = self._token_terms(a), other._token_terms(b)
        if split_a is None or split_b is None:
            drops_a = self._leave_one_out_changes(a, read_a, vector_b)
            drops_b = other._leave_one_out_changes(b, read_b, vector_a)
            return PairExplanation(score, False, *tokens, drops_a, drops_b, None, 0.0)
        scale = float(lengths(vector_a, self.device) * lengths(vector_b, self.device)) or np.inf
        matrix = to_numpy(dots(split_a.terms, split_b.terms, self.device) / scale)
        rest = dots(split_a.offset, vector_b, self.device) + dots(split_a.terms, split_b.offset, self.device).sum()
        return PairExplanation(score, True, *tokens, matrix.sum(1), matrix.sum(0), matrix, float(rest) / scale)

    def _token_terms(self, sentence: str) -> TokenTerms | None:
        """Split the sentence's vector into a term for each token, or return None if it is not such a sum."""
        return None

    def _leave_one_out_changes(self, sentence: str, reading: Reading, target: Vectors) -> Floats:
        """Return how far the cosine with `target` drops without each token's word. Used if there are no terms."""
        groups = groups_to_leave_out(reading.tokens)
        variants = [without_tokens(sentence, reading.tokens[group.start : group.stop]) for group in groups.groups]
        scores = to_numpy(cosines(self._encode([sentence, *variants]), target, self.device))[:, 0]
        return groups.score_drops(scores, len(reading.tokens))

    def _explain_by_leaving_out(self, sentence: str, reading: Reading) -> Explanation:
        drops = self._leave_one_out_changes(sentence, reading, self._encode([sentence]))
        meaning = "meaning.leave_runs_out" if groups_to_leave_out(reading.tokens).in_runs else "meaning.leave_one_out"
        return Explanation(reading.tokens, drops, "leave-one-out", {}, Message(meaning), reading.cut_at)

    def _read_to_explain(self, sentence: str) -> Reading:
        if not isinstance(sentence, str):
            raise user_error("not_a_sentence", found=type(sentence).__name__)
        reading = self.read(sentence)
        if len(reading.tokens) > MAX_EXPLAINED_TOKENS:
            raise user_error("too_long_to_explain", count=len(reading.tokens), limit=MAX_EXPLAINED_TOKENS)
        return reading


def checked_sentences(given: Iterable[str]) -> list[str]:
    """Return a user's argument as a list of strings, or raise an error that says what it is instead."""
    # Iterating over a data frame or a dictionary would quietly give its labels.
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise user_error("not_a_list", found=type(given).__name__)
    sentences = list(given)
    if not all(issubclass(kind, str) for kind in set(map(type, sentences))):
        index = next(index for index, sentence in enumerate(sentences) if not isinstance(sentence, str))
        raise user_error("not_text", index=index, found=type(sentences[index]).__name__)
    return sentences
