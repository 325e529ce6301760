"""`Counts` is the vector space model. It has one dimension for each feature (word or n-gram) of its corpus."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sentemb_core.errors import user_error
from sentemb_core.layers.description import Description
from sentemb_core.layers.neighbours import unit_rows
from sentemb_core.layers.other_steps import CountsStep, LsaStep
from sentemb_core.layers.part import State, require
from sentemb_core.layers.sequence import Block
from sentemb_core.layers.similarity import Floats, Vectors
from sentemb_core.layers.sources.base import Reading
from sentemb_core.messages import Message
from sentemb_core.models import lsa
from sentemb_core.models.counting import CountedRows, Vocabulary, build_vocabulary, count_rows, scale_to_unit_length
from sentemb_core.models.explaining.explanation import Explanation, PoolingRecord, View, numbered
from sentemb_core.models.explaining.trace import Stage, Trace, vector_stage
from sentemb_core.models.inverted_index import InvertedIndex
from sentemb_core.models.method import Method, TokenTerms
from sentemb_core.models.recipe import Recipe
from sentemb_core.models.searching import DocumentScorer
from sentemb_core.runtime.access import running_access
from sentemb_core.text.fast.numbering import NumberedWords, number_listed, number_spaced
from sentemb_core.text.fast.spacing import batches, spaced_words
from sentemb_core.text.ngrams import ngram_texts, ngrams
from sentemb_core.text.tokeniser import Tokeniser
from sentemb_core.text.tokens import TOKENISER_VERSION

_FEWEST_FOR_ARRAYS = 5000  # characters; less text is counted faster as lists of words
_MOST_SHARED_FEATURES, _MOST_SHARED_TOPIC_WEIGHTS = 500_000, 20_000_000  # on a shared server; each is about 80 MB
_NGRAM_BATCH = 200_000  # characters, divided by the number of n-gram lengths; each n-gram is a string of its own


class Counts(Method):
    """s_w = count (or presence) × idf(w), with idf = ln((N + 1) / (df + 1)) + 1, as scikit-learn has it.

    Departure: the surveys' ln(N / (df + 1)) is negative for a word in every sentence. N counts sentences with words.
    """

    _weighting_step: ClassVar[type[Description]] = CountsStep

    def __init__(self, name: str, recipe: Recipe, device: torch.device) -> None:
        super().__init__(name, recipe, device)
        settings = dict(recipe.tokens.settings)
        self._shortest, self._longest = settings.pop("ngrams")
        # Character n-grams run over whole words, which remain the tokens that are explained.
        self._characters = recipe.tokens.name == "characters"
        self._tokeniser = Tokeniser("words" if self._characters else recipe.tokens.name, **settings)
        weighting = self._weighting_step
        require(recipe.pooling.settings.keys() <= weighting.settings.keys(), f"a setting of {weighting.name}")
        self._weighting = weighting.complete(recipe.pooling.settings)
        for setting in weighting.settings.values():
            require(setting.accepts(self._weighting[setting.name]), setting.name)
        self._lsa_size = LsaStep.complete(recipe.adjustments[0].settings)["dimensions"] if recipe.adjustments else None
        require(self._longest in range(1, 9) and self._shortest in range(1, self._longest + 1), "ngrams")
        require(not recipe.encoders and recipe.pooling.name == weighting.name, "pooling")
        require([step.name for step in recipe.adjustments] in ([], ["lsa"]), "adjustments")
        require(not recipe.adjustments or weighting is CountsStep, "adjustments")
        require(self._lsa_size is None or LsaStep.dimensions.accepts(self._lsa_size), "dimensions")
        self._columns: dict[str, int] = {}
        self._idf = np.zeros(0, np.float32)
        self._topics: Floats | None = None  # (V, k)

    @property
    def needs_fit(self) -> bool:
        return not self._columns

    def read(self, sentence: str) -> Reading:
        known = np.diff(self._token_shares(sentence)[0].indptr) > 0
        tokens = self._tokeniser.tokenise(sentence)
        return Reading([replace(token, known=bool(is_known)) for token, is_known in zip(tokens, known, strict=True)])

    def fit_stream(self, corpus: Iterable[str]) -> Self:
        return self._fit(corpus)

    def fit_and_encode(self, corpus: Iterable[str]) -> tuple[Self, Vectors]:
        """Return what `fit` does, and its vectors of the corpus. The corpus is split into words only once."""
        fitted, rows = self._fit_with_rows(corpus, keep_rows=True)
        return fitted, fitted._project(rows)

    def index_documents(self, documents: list[str]) -> DocumentScorer:
        if not (documents and self.needs_fit):
            return super().index_documents(documents)
        fitted, vectors = self.fit_and_encode(documents)
        return fitted.document_scorer(documents, vectors)

    def document_scorer(self, documents: Sequence[str], vectors: Vectors | None) -> DocumentScorer:
        if not sparse.issparse(vectors):
            return super().document_scorer(documents, vectors)
        index = InvertedIndex(self._unit_rows(vectors))
        return lambda queries: index.dots(self._unit_rows(self._encode(queries))).clip(None, 1)

    def _unit_rows(self, rows: sparse.csr_matrix) -> sparse.csr_matrix:
        return rows if self._weighting["unit_length"] else unit_rows(rows)

    def _fit(self, corpus: Iterable[str]) -> Self:
        return self._fit_with_rows(corpus, keep_rows=bool(self._lsa_size))[0]

    def _fit_with_rows(self, corpus: Iterable[str], keep_rows: bool) -> tuple[Self, sparse.csr_matrix | None]:
        """Read the corpus only once. Without `keep_rows`, it may be a stream that is larger than memory."""
        is_shared = running_access().shared
        vocabulary = build_vocabulary(self._numbered_features(corpus), keep_rows, is_shared * _MOST_SHARED_FEATURES)
        topics = min(self._lsa_size or 0, vocabulary.documents)
        if is_shared and (features := len(vocabulary.columns)) * topics > _MOST_SHARED_TOPIC_WEIGHTS:
            raise user_error("lsa_too_large", features=features, most=_MOST_SHARED_TOPIC_WEIGHTS // features)
        if not vocabulary.columns:
            raise user_error("no_words_to_fit")
        fitted = copy.copy(self)
        fitted._columns = vocabulary.columns
        fitted._take_statistics(vocabulary)
        if vocabulary.rows is None:
            return fitted, None
        rows = fitted._weigh(vocabulary.rows)
        if self._lsa_size:
            fitted._topics, fitted.notes = lsa.fit_topics(rows[vocabulary.rows.lengths > 0], self._lsa_size)
        return fitted, rows

    def _take_statistics(self, vocabulary: Vocabulary) -> None:
        with_words = np.float32(vocabulary.documents - vocabulary.empty_documents + 1)
        self._idf = np.log(with_words / (vocabulary.document_counts.astype(np.float32) + 1)) + 1

    def _encode(self, sentences: list[str]) -> Vectors:
        return self._project(self._weighted_rows(sentences))

    def _project(self, rows: sparse.csr_matrix) -> Vectors:
        """Apply LSA, if the method has it."""
        if self._topics is None:
            return rows
        vectors = rows @ self._topics
        vectors[np.linalg.norm(vectors, axis=1) < lsa.NEAR_ZERO] = 0
        return vectors

    def _explain(self, sentence: str, reading: Reading) -> Explanation:
        labels = [token.text for token in reading.tokens]
        row, (among_words, _) = self._weighted_rows([sentence]), self._token_shares(sentence)
        entries = among_words.multiply(row).tocsr()  # (T, V); a repeated word shows its whole entry at each position
        record = None
        if self._topics is None:
            values, columns = self._used_columns(entries, sentence)
            weights, name, meaning = values.sum(1), "entries", "meaning.entry"
        else:
            values, columns = self._token_terms(sentence).terms, numbered(self._topics.shape[1])
            weights, name, meaning = np.linalg.norm(values, axis=1), "topics", "meaning.term_length"
            known = np.array([token.known for token in reading.tokens])
            record = PoolingRecord([Block("topics", values, self._encode([sentence])[0])], "lsa", known)
        view = View(values, labels, columns, "entries" if self._topics is None else "signed", Message(f"view.{name}"))
        views = {name: view} if values.size else {}
        return Explanation(reading.tokens, weights, "weights", views, Message(meaning), pooling=record)

    def table(self, sentences: list[str]) -> tuple[sparse.csr_matrix, list[str], int]:
        """Return the sentence × word table before any LSA, its columns' names, and the size of the whole vocabulary.

        The table has only the columns that these sentences use, in the order in which they first appear.
        """
        in_order: dict[str, None] = {}
        for forms in self._tokeniser.words_of_each(sentences):
            found = ngrams(forms, self._shortest, self._longest, self._characters)
            in_order |= dict.fromkeys(gram for gram, _ in sorted(found, key=lambda pair: pair[1].start))
        names = [name for name in in_order if name in self._columns]
        rows = self._weighted_rows(sentences)[:, [self._columns[name] for name in names]]
        return rows, names, len(self._columns)

    def _trace(self, sentence: str, reading: Reading) -> Trace:
        values, columns = self._used_columns(self._token_shares(sentence)[0], sentence)
        ones = View(values, [token.text for token in reading.tokens], columns, "entries", Message("part.one-hot"))
        counted = vector_stage(self.recipe.pooling, self._weighted_rows([sentence]), list(self._columns))
        vectors = [replace(counted, workings=counted.workings | self._workings(self._count([sentence])))]
        vectors += [vector_stage(part, self._encode([sentence])) for part in self.recipe.adjustments]
        return Trace([Stage(self.recipe.vectors, ones)] if columns else [], vectors)

    def _workings(self, counted: CountedRows) -> dict[str, Floats]:
        """The numbers from which one sentence's weights are made, for stepping through it."""
        return {"counts": counted.counts.data, "idf": self._idf[counted.counts.indices]}

    def _used_columns(self, matrix: sparse.csr_matrix, sentence: str) -> tuple[Floats, list[str]]:
        """Return the columns of a (T, V) matrix that this sentence uses, in reading order, and their names."""
        used = list(dict.fromkeys(matrix.indices.tolist()))
        names = {self._columns[f]: f for f in next(self._features([sentence])) if f in self._columns}
        return matrix[:, used].toarray(), [names[column] for column in used]

    def _token_terms(self, sentence: str) -> TokenTerms:
        terms = self._token_shares(sentence)[1].multiply(self._weighted_rows([sentence])).tocsr()
        if self._topics is None:
            return TokenTerms(terms, sparse.csr_matrix((1, terms.shape[1]), dtype=np.float32))
        return TokenTerms(terms @ self._topics, np.zeros((1, self._topics.shape[1]), np.float32))

    def _features(self, sentences: Iterable[str]) -> Iterator[list[str]]:
        for forms in self._tokeniser.words_of_each(sentences):
            yield ngram_texts(forms, self._shortest, self._longest, self._characters)

    def _numbered_features(self, sentences: Iterable[str]) -> Iterator[NumberedWords]:
        """Yield the features of one batch at a time. Single whole words need no string for each occurrence."""
        are_words = self._tokeniser.is_plain and not self._characters and self._longest == 1
        for batch in batches(sentences, None if are_words else _NGRAM_BATCH // (self._longest - self._shortest + 1)):
            if are_words and sum(map(len, batch)) >= _FEWEST_FOR_ARRAYS:
                yield number_spaced(spaced_words(batch, self._tokeniser.words))
            else:
                yield number_listed(self._features(batch))

    def _count(self, sentences: list[str]) -> CountedRows:
        self._require_fit()
        return count_rows(self._numbered_features(sentences), self._columns)

    def _weighted_rows(self, sentences: list[str]) -> sparse.csr_matrix:
        return self._weigh(self._count(sentences))

    def _weigh(self, counted: CountedRows) -> sparse.csr_matrix:
        """Apply the chosen weighting (presence, IDF, unit length) to rows of counts, in place."""
        rows = counted.counts
        if self._weighting["binary"]:
            rows.data.fill(1)
        if self._weighting["idf"]:
            rows.data *= self._idf[rows.indices]
        if self._weighting["unit_length"]:
            scale_to_unit_length(rows)
        return rows

    def _token_shares(self, sentence: str) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """Return two (T, V) matrices that say which tokens each feature comes from.

        In the first, each occurrence of an n-gram is divided equally among its words. The second also divides by the
        number of occurrences, so that each used column adds up to 1.
        """
        self._require_fit()
        forms = self._tokeniser.words(sentence)
        cells = [
            (position, self._columns[gram], 1 / len(word_positions))
            for gram, word_positions in ngrams(forms, self._shortest, self._longest, self._characters)
            if gram in self._columns
            for position in word_positions
        ]
        positions, columns, shares = np.array(cells).reshape(-1, 3).T
        places, shape = (positions.astype(int), columns.astype(int)), (len(forms), len(self._columns))
        occurrences = np.bincount(places[1], shares)[places[1]]
        among_words = sparse.csr_matrix((shares, places), shape, np.float32)
        return among_words, sparse.csr_matrix((shares / occurrences, places), shape, np.float32)

    def _require_fit(self) -> None:
        if self.needs_fit:
            raise user_error("not_fitted", method=self.id)

    def dependencies(self) -> dict[str, str | int]:
        return {"tokeniser": TOKENISER_VERSION}

    def state(self) -> State:
        if self.needs_fit:
            return {}
        topics = {} if self._topics is None else {"topics": torch.from_numpy(self._topics)}
        return {"vocabulary": list(self._columns), "idf": torch.from_numpy(self._idf), **topics}

    def restore(self, state: State) -> None:
        if not state:
            return
        vocabulary, idf, topics = state["vocabulary"], state["idf"], state["topics"] if self._lsa_size else None
        if not (isinstance(vocabulary, list) and isinstance(idf, Tensor) and isinstance(topics, Tensor | None)):
            raise ValueError("the fitted state has the wrong type")
        self._columns = {feature: column for column, feature in enumerate(vocabulary)}
        size = len(self._columns)
        require(len(vocabulary) == size and idf.shape == (size,), "vocabulary size")
        require(topics is None or (topics.ndim == 2 and len(topics) == size), "topic count")
        self._idf, self._topics = idf.float().numpy(), None if topics is None else topics.float().numpy()
