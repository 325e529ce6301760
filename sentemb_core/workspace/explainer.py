"""The Explain page's results for one method. They share the result cache's memory budget."""

from typing import NamedTuple

from sentemb_core.analysis.calibration import UnrelatedScores, languages_of_pair, unrelated_scores
from sentemb_core.catalogue.entry import Entry
from sentemb_core.layers.neighbours import NOBODY, TIE_DECIMALS
from sentemb_core.models.explaining.explanation import PairExplanation
from sentemb_core.models.explaining.trace import Trace
from sentemb_core.models.method import Method
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.memory import Cache
from sentemb_core.text.reference import JUDGING_COUNT
from sentemb_core.workspace.explained_search import OpenSearch, SearchScores, score_search
from sentemb_core.workspace.results import BYTES_PER_WORD, MethodResults, ResultCache, size_to_explain


class TypedSearch(NamedTuple):
    """What one of the typed sentences finds when it is the query, and the others are the documents."""

    scores: dict[int, float]  # of the sentences that were found, by index, best first
    documents: int

    def rank(self, index: int) -> int:
        """A sentence's rank from 1. A tie takes the worse rank, and a sentence that is not found comes after all."""
        if index not in self.scores:
            return self.documents + 1
        return sum(score >= self.scores[index] - 10**-TIE_DECIMALS for score in self.scores.values())


class Explainer:
    """Computes each explanation once, for all visitors. Sentences are named by their index in `results`."""

    def __init__(self, result_cache: ResultCache) -> None:
        self._method, self._method_of = result_cache.method, result_cache.method_of
        self._work_out = result_cache.work_out
        self._pairs = result_cache.results.section(_pair_size)
        self._searches = result_cache.results.section(_search_size)
        self._traces = result_cache.results.section(_trace_size)
        self._unrelated: Cache[UnrelatedScores] = result_cache.results.section(lambda found: found.scores.nbytes + 1000)
        self._edits: Cache[float] = result_cache.results.section(lambda _: 500)
        self._typed: Cache[TypedSearch] = result_cache.results.section(lambda found: 500 + 100 * found.documents)

    def pair(self, results: MethodResults, first: int, second: int) -> PairExplanation:
        """The similarity of two sentences, split over their tokens."""
        a, b = results.sentences[first], results.sentences[second]
        key, size = results.key_for(a, b), size_to_explain(a, b)
        return self._work_out(
            self._pairs, key, lambda: self._method_of(results).explain_pair(a, b), "pair", results.entry, size
        )

    def search(self, owner: str, search: OpenSearch, entry: Entry, fitted: Method) -> SearchScores:
        """A search's scores for its documents, with that of the shown one split over the tokens."""
        key = owner, digest([entry.key, repr(entry.prompts), repr(search.choices)])
        size = size_to_explain(search.choices.query, *search.documents)
        return self._work_out(self._searches, key, lambda: score_search(search, entry, fitted), "found", entry, size)

    def trace(self, results: MethodResults, index: int) -> Trace:
        """The arrays that a sentence becomes at each step of the method."""
        sentence = results.sentences[index]
        key, size = results.key_for(sentence), size_to_explain(sentence)
        return self._work_out(
            self._traces, key, lambda: self._method_of(results).trace(sentence), "trace", results.entry, size
        )

    def unrelated(self, results: MethodResults, first: int, second: int) -> UnrelatedScores:
        """The method's scores for unrelated sentences in the same languages as these two."""
        languages = languages_of_pair(results.sentences[first], results.sentences[second])
        typed = min(len(results.sentences), JUDGING_COUNT) if results.fitted else 0
        key = digest([results.entry.key, *languages, str(typed)])
        return self._unrelated.get_or_make(key, lambda: unrelated_scores(self._method(results.entry), languages, typed))

    def typed_search(self, results: MethodResults, query: int) -> TypedSearch:
        """Search the other sentences for sentence `query`. A count method is fitted on those others alone."""
        others = [index for index in range(len(results.sentences)) if index != query]

        def search() -> TypedSearch:
            documents = [results.sentences[index] for index in others]
            found = self._method(results.entry).search([results.sentences[query]], documents, max(1, len(others)))
            hits = zip(found.rows[0].tolist(), found.scores[0].tolist(), strict=True)
            return TypedSearch({others[row]: score for row, score in hits if row != NOBODY}, len(others))

        key = "" if results.public else results.owner, digest([results.key, str(query)])
        return self._work_out(self._typed, key, search, "typed", results.entry, sum(map(len, results.sentences)))

    def similarity_after(self, results: MethodResults, index: int, edited: str) -> float:
        """The similarity of a sentence to an edit of it. A count method is fitted on the edit too, for new words."""
        sentence = results.sentences[index]

        def measure() -> float:
            method = self._method(results.entry)
            fitted = method.fit([*results.sentences, edited]) if method.needs_fit else method
            return float(fitted.similarity([sentence], [edited])[0, 0])

        size = len(edited) + sum(map(len, results.sentences if results.fitted else [sentence]))
        return self._work_out(self._edits, results.key_for(sentence, edited), measure, "edit", results.entry, size)


def _pair_size(pair: PairExplanation) -> int:
    tokens = BYTES_PER_WORD * (1 + len(pair.tokens_a) + len(pair.tokens_b))
    return tokens + (0 if pair.matrix is None else pair.matrix.nbytes)


def _search_size(found: SearchScores) -> int:
    return 3000 + (_pair_size(found.pair) if isinstance(found.pair, PairExplanation) else 0)


def _trace_size(trace: Trace) -> int:
    return trace.nbytes + 10_000 * (len(trace.matrices) + len(trace.vectors))
