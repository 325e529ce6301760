"""One method's results for the typed sentences, and the server's cache of methods and results."""

import gc
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from sentemb_core.analysis import notices
from sentemb_core.analysis.encoding import CachedSentence, encode_with_cache, sentence_key, vector_bytes
from sentemb_core.analysis.maps import projection, umap_requests
from sentemb_core.analysis.maps.packets import MapRequest
from sentemb_core.analysis.rankings import Ranking, rank
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.loading import load
from sentemb_core.catalogue.outside import import_function
from sentemb_core.errors import user_error
from sentemb_core.files.tables.collection import Collection as Rows
from sentemb_core.layers.similarity import Floats, Vectors, cosines, lengths, to_numpy
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card
from sentemb_core.models.explaining.explanation import Explanation
from sentemb_core.models.explaining.word_groups import MAX_GROUPS
from sentemb_core.models.method import Method
from sentemb_core.runtime.access import running_access
from sentemb_core.runtime.costs import TakeTurn, WorkCosts
from sentemb_core.runtime.devices import choose_device, one_cpu_thread
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.memory import Cache, memory_budget
from sentemb_core.text.examples import examples
from sentemb_core.text.prompts import LONGEST_PROMPT, Prompts
from sentemb_core.workspace.method_files import load_own
from sentemb_core.workspace.own_entries import MissingEntry, OutsideEntry, OwnEntry, why_unavailable
from sentemb_core.workspace.parts.methods import OWN_PREFIX

Value = TypeVar("Value")

BYTES_PER_WORD = 150  # that a token, or a word of a fitted vocabulary, takes in memory
_OVERHEAD = 700  # bytes of a key and of the objects around an array
_MOST_FOR_ONE_THREAD = 5000  # characters
_MOST_WHEN_QUICK = 2000  # characters
_MOST_PUBLISHED = 2000  # lists of sentences


@dataclass(frozen=True, eq=False)
class MethodResults:
    """One method's vectors, similarities and warnings for the typed sentences. The panels draw from this."""

    entry: Entry
    fitted: Method | None = field(repr=False)  # only for count methods; results must not keep a large model alive
    sentences: tuple[str, ...]
    key: str  # identifies the method and the sentences together
    vectors: Vectors | None  # None for a method that has no sentence vector
    similarity: Tensor  # (n, n), computed on the method's device but stored on the CPU
    has_vector: Tensor  # (n,), False where a sentence's vector is zero
    warnings: list[Message]
    notes: list[Message]
    card: Card | None
    owner: str = ""  # whose sentences these are, on a shared server
    public: "MethodResults | None" = None  # the results that all visitors share, if the sentences are published ones
    _last_ranking: dict[int, Ranking] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def matrix(self) -> Floats:
        """The similarities as a NumPy array."""
        return to_numpy(self.similarity)

    @cached_property
    def pca(self) -> projection.MapLayout:
        return self.public.pca if self.public else projection.pca(self.similarity)

    @cached_property
    def umap_request(self) -> MapRequest | None:
        """What the UMAP worker needs to map the sentences, or None if there are too few distinct points."""
        if self.public:
            return self.public.umap_request
        return umap_requests.from_similarities(self.similarity, self.pca, self.owner)

    def key_for(self, *texts: str) -> tuple[str, str]:
        """A cache key for this method's result on `texts`. Only a count method's depends on the other sentences."""
        owner = "" if self.public and {*texts} <= {*self.sentences} else self.owner
        return owner, digest([self.key if self.fitted else self.entry.key, *texts])

    def neighbours_of(self, focus: int) -> Ranking:
        """The other sentences, ranked by their similarity to sentence `focus`."""
        if (found := self._last_ranking.get(focus)) is None:  # two panels ask for it
            candidates = self.has_vector & self.has_vector[focus]
            candidates[focus] = False
            self._last_ranking.clear()
            found = self._last_ranking[focus] = rank(self.similarity[focus], candidates)
        return found


@dataclass(frozen=True)
class QueryResults:
    """The typed sentences ranked by their similarity to a query, with any warnings about the query."""

    ranking: Ranking
    warnings: list[Message]


class LoadedMethods(Cache[Method]):
    """A cache of methods by id. The one loaded last stays even if it passes the budget, and so do those beside it."""

    def __init__(self, budget: int, device: str) -> None:
        super().__init__(budget, size=lambda _: 0)  # methods share weights, so `used` measures them all together
        self._device = device
        self._side_by_side: list[Hashable] = []

    @property
    def used(self) -> int:
        """The bytes of all the loaded weights. Weights that several methods share count once."""
        return sum({block: size for method in self.values() for block, size in method.footprint().items()}.values())

    def method(self, entry: Entry) -> Method:
        """The entry's method, which is loaded if it is not in memory."""
        return self.get_or_make(entry.key, lambda: self._load(entry))

    def keep_together(self, entries: Sequence[Entry]) -> None:
        """Name the methods of the page that is being drawn. They would otherwise push each other out at every edit."""
        self._side_by_side = [entry.key for entry in entries]

    def make_room(
        self, needed: int, protected: Collection[Hashable] = (), most_others: int | None = None
    ) -> list[Hashable]:
        models = self._count_models()
        dropped = super().make_room(needed, [*protected, *self._side_by_side], most_others)
        if self._count_models() < models:
            gc.collect()  # a pretrained model's modules refer to one another, so only the collector frees them
        return dropped

    def _count_models(self) -> int:
        return sum(recipe.model is not None for method in self.values() for recipe in method.recipe.each)

    def _load(self, entry: Entry) -> Method:
        if isinstance(entry, MissingEntry):
            raise entry.error
        if isinstance(entry, OutsideEntry):
            if entry.endpoint:  # it can be used only through a visitor's connection
                raise user_error("api.not_connected", method=entry.id)
            if problem := why_unavailable(entry, running_access()):
                raise problem
            return import_function(entry.id)
        if isinstance(entry, OwnEntry):
            return load_own(entry, choose_device(self._device))
        has_weights = any(method.recipe.model == entry.recipe.model for method in self.values())
        if entry.download_mb and not has_weights:  # so that the old model and the new are never both in memory
            self.make_room(entry.download_mb * 1_000_000)
        return load(entry.id, self._device)


class ResultCache:
    """Loads methods and computes their results once, within the memory budget.

    All visitors share the methods. A result's key is its owner and a digest of its text, so no visitor can be served
    another's sentences, or tell from a quick answer that another has typed them. Only published sentences, such as a
    lesson's, are worked on once for everybody.
    """

    def __init__(self, device: str = "auto", take_turn: TakeTurn | None = None) -> None:
        budget = memory_budget()
        self.costs = WorkCosts(take_turn)
        self._published: Cache[bool] = Cache(_MOST_PUBLISHED)
        for example in examples().values():
            self.publish(example.sentences)
        self.loaded = LoadedMethods(budget.models, device)
        self.results = Cache(budget.results, _results_size)
        self._registered: WeakValueDictionary[str, Method] = WeakValueDictionary()
        self._sentences: Cache[CachedSentence] = self.results.section(lambda cached: cached.vector.nbytes + _OVERHEAD)
        self._explanations = self.results.section(_explanation_size)
        self._searches = self.results.section(_search_size)
        self._prompts: Cache[Prompts | None] = self.results.section(lambda _: 8 * LONGEST_PROMPT)
        self._prompted_documents: Cache[bool] = self.results.section(lambda _: _OVERHEAD)
        self.collections: Cache[Rows] = self.results.section(lambda rows: rows.nbytes)  # by owner, digest and name

    def results_for(
        self, entry: Entry, sentences: Sequence[str], progress: Progress | None = None, disk: OwnerCache | None = None
    ) -> MethodResults:
        """The results of the entry's method for these sentences. Only those new to it and to `disk` are encoded."""
        owner = disk.owner if disk else ""
        if owner and self._is_public(entry, sentences):
            public = self.results_for(entry, sentences, progress)
            return replace(public, owner=owner, public=public)
        key = digest([owner, entry.key, *sentences])
        if found := self.results.get((owner, key)):
            return found
        compute = partial(self._compute, entry, sentences, key, progress or Progress(), disk)
        size = self._characters_to_encode(entry, sentences, owner)
        return self.work_out(self.results, (owner, key), compute, "encode", entry, size)

    def is_slow_to_encode(self, entry: Entry, sentences: Sequence[str], owner: str) -> bool:
        """Whether `results_for` would wait for a turn in a shared server's queue."""
        owner = "" if self._is_public(entry, sentences) else owner
        if self.results.get((owner, digest([owner, entry.key, *sentences]))):
            return False
        size = self._characters_to_encode(entry, sentences, owner)
        return self.costs.is_slow(("encode", entry.key), size, is_light=not entry.needs_download)

    def work_out(
        self, cache: Cache[Value], key: Hashable, make: Callable[[], Value], kind: str, entry: Entry, size: int
    ) -> Value:
        """The cached value, or else the result of `make`, which is this `kind` of work with the entry's method.

        Slow work waits for its turn first. A served model's work is done elsewhere, and so never takes a turn here.
        """
        if (found := cache.get(key)) is not None:
            return found
        if entry.recipe.is_served:
            return cache.get_or_make(key, make)
        self.method(entry)  # loading is no part of the work's cost
        is_light = not entry.needs_download
        with self.costs.paying((kind, entry.key), size, is_light), _threads_for(is_light, size):
            return cache.get_or_make(key, make)

    def publish(self, sentences: Sequence[str]) -> None:
        """Say that this list of sentences is no visitor's own, because the app or the teacher gives it to everybody."""
        self._published.put(digest(sentences), True)

    def explain(self, results: MethodResults, index: int) -> Explanation:
        """The tokens and weights of sentence `index`."""
        text = results.sentences[index]
        key, size = results.key_for(text), size_to_explain(text)
        return self.work_out(
            self._explanations, key, lambda: self.method_of(results).explain(text), "explain", results.entry, size
        )

    def search(self, results: MethodResults, query: str) -> QueryResults:
        """Rank the sentences by their similarity to `query`."""

        def make() -> QueryResults:
            method = self.method_of(results)
            scores, is_comparable = method.run_within_memory(lambda placed: _query_scores(placed, results, query))
            warnings = notices.warnings_for_query(results.entry, method, query)
            return QueryResults(rank(scores, results.has_vector & is_comparable), warnings)

        size = len(query) + (0 if results.entry.has_vector else sum(map(len, results.sentences)))
        key = results.owner, digest([results.key, query])
        return self.work_out(self._searches, key, make, "search", results.entry, size)

    def forget(self, owner: str, own_entries: Collection[Entry]) -> None:
        """Drop an owner's sentences, rows and results, and the weights of these methods of theirs."""
        self.results.discard_where(lambda key: isinstance(key, tuple) and key[0] == owner)
        for entry in own_entries:
            self.loaded.discard(entry.key)

    def register(self, entry: Entry, method: Method) -> None:
        """Serve a draft's, a lesson's or a command's method under this entry. It goes when its holder does."""
        self._registered[entry.id] = method

    def method(self, entry: Entry) -> Method:
        """The entry's method, before any fitting on typed sentences."""
        connection = entry.connection if isinstance(entry, OutsideEntry) else None
        return self._registered.get(entry.id) or (connection.method if connection else self.loaded.method(entry))

    def own_prompts(self, entry: Entry) -> Prompts | None:
        """The method's prompts before any edit. They are remembered, so that asking again need not load a model."""
        if not any(recipe.model or recipe.is_served for recipe in entry.recipe.each):
            return None
        return self._prompts.get_or_make(entry.key, lambda: self.method(entry).prompts)

    def has_document_prompt(self, entry: Entry) -> bool:
        """Whether, with the entry's edits, the method reads a search's documents otherwise than it reads sentences."""

        def find_out() -> bool:
            method = self.method(entry).with_prompts(document=entry.prompts.document)
            return method.for_documents() is not method

        key = digest([entry.key, repr(entry.prompts.document)])
        return self.own_prompts(entry) is not None and self._prompted_documents.get_or_make(key, find_out)

    def method_of(self, results: MethodResults) -> Method:
        """The method that gave these results. A count method is the copy fitted on their sentences."""
        return results.fitted or self.method(results.entry)

    def _is_public(self, entry: Entry, sentences: Sequence[str]) -> bool:
        is_for_all = not (isinstance(entry, OutsideEntry) or entry.id.startswith(OWN_PREFIX))
        return is_for_all and bool(self._published.get(digest(sentences)))

    def _characters_to_encode(self, entry: Entry, sentences: Sequence[str], owner: str) -> int:
        """A method that is fitted, or that has no sentence vector, has no cached sentences and reads them all."""
        return sum(len(text) for text in sentences if not self._sentences.get(sentence_key(owner, entry, text)))

    def _compute(
        self, entry: Entry, sentences: Sequence[str], key: str, progress: Progress, disk: OwnerCache | None
    ) -> MethodResults:
        method = self.method(entry)
        method, vectors, warnings = encode_with_cache(entry, method, sentences, progress, self._sentences, disk)
        if vectors is None:
            similarity = torch.from_numpy(method.similarity(sentences))
        else:
            similarity = method.run_within_memory(lambda placed: cosines(vectors, vectors, placed.device)).cpu()
        has_vector = similarity.diagonal() > 0
        # Rounding leaves a sentence's cosine with itself just short of 1, so the matrix is scaled by its diagonal.
        scale = torch.where(has_vector, similarity.diagonal(), 1.0).sqrt()
        similarity = (similarity / scale / scale[:, None]).clamp(-1, 1)
        fitted = method if entry.needs_fit else None
        about = warnings, method.notes, method.card, disk.owner if disk else ""
        return MethodResults(entry, fitted, tuple(sentences), key, vectors, similarity, has_vector, *about)


def is_quick(entry: Entry, texts: Sequence[str]) -> bool:
    """Whether this is a bundled method with so little text that nobody will notice the wait."""
    return entry.id in BY_ID and not entry.needs_download and sum(map(len, texts)) <= _MOST_WHEN_QUICK


def size_to_explain(*texts: str) -> int:
    """An explanation may read its text again for each word that it leaves out, up to a limit."""
    return sum(len(text) * min(1 + len(text) // 10, MAX_GROUPS) for text in texts)


def _query_scores(method: Method, results: MethodResults, query: str) -> tuple[Tensor, Tensor]:
    """The query's similarity to each sentence, and a mask that is False where the query gave nothing to compare."""
    if results.vectors is None:
        scores = torch.from_numpy(method.similarity(results.sentences, [query]))[:, 0]
        return scores, scores != 0
    vector = method.encode([query])
    return cosines(results.vectors, vector, method.device)[:, 0].cpu(), (lengths(vector, method.device) > 0).cpu()


def _results_size(results: MethodResults) -> int:
    state = results.fitted.state().values() if results.fitted else ()
    fitted = sum(BYTES_PER_WORD * len(item) if isinstance(item, list) else getattr(item, "nbytes", 0) for item in state)
    text = 4 * sum(map(len, results.sentences))
    return int(vector_bytes(results.vectors) + fitted + 8 * results.similarity.numel() + text + 20 * _OVERHEAD)


def _explanation_size(explanation: Explanation) -> int:
    views = sum(view.values.nbytes + _OVERHEAD for view in explanation.views.values())
    blocks = explanation.pooling.blocks if explanation.pooling else []
    arrays = {id(array): getattr(array, "nbytes", 0) for block in blocks for array in vars(block).values()}
    return views + sum(arrays.values()) + BYTES_PER_WORD * len(explanation.tokens) + 4 * _OVERHEAD


def _search_size(search: QueryResults) -> int:
    return 4 * _OVERHEAD + 150 * len(search.ranking.scores)


def _threads_for(is_light: bool, size: int) -> AbstractContextManager[object]:
    """A small model is quickest on one thread when there is little text.

    Its threads would wait for one another at every word, and the browser often has the other cores just then.
    """
    return one_cpu_thread() if is_light and size <= _MOST_FOR_ONE_THREAD else nullcontext()
