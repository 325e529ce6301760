"""From sentences and a method to vectors with their warnings. Every page and command encodes through this module.

The work has three parts: fitting a count method, `encode_in_steps`, and the checks in `notices`. `encode_all` does it
for a collection, and `encode_with_cache` for typed sentences. `sentemb embed` calls the three parts on a stream.
The pages also pass `disk`, their visitor's part of the disk cache, and then only what is missing there is encoded.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from sentemb_core.analysis.saved_vectors import SavedVectors, fit_once, has_saved_fit, saved_vectors
from sentemb_core.catalogue.entry import Entry
from sentemb_core.layers.neighbours import Index, RowNumbers
from sentemb_core.layers.similarity import Floats, Vectors, stack
from sentemb_core.messages import Message
from sentemb_core.models import notices
from sentemb_core.models.concatenation import Concatenation
from sentemb_core.models.counts import Counts
from sentemb_core.models.method import Method
from sentemb_core.models.sentence_checks import SentenceCheck, check_each, has_words
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.memory import Cache
from sentemb_core.runtime.scratch import LARGEST_IN_MEMORY, empty_vectors


class StepSize(NamedTuple):
    """How much is encoded between two reports of progress. A job can be cancelled only at a report."""

    sentences: int
    characters: float = np.inf  # a step ends early, with the sentence that passes this
    seconds: float | None = None  # if given, later steps take more sentences, until a step lasts about this long


class SentenceEncoder(Protocol):
    """A method, or something that encodes in its place."""

    def encode(self, sentences: list[str], /) -> Vectors: ...


class CachedSentence(NamedTuple):
    """What `encode_with_cache` remembers of one sentence under one method."""

    vector: Floats
    check: SentenceCheck


_LARGEST_STEP = 8192  # sentences
_COLLECTION_STEP = StepSize(32, seconds=0.5)
_MODEL_STEP, _TABLE_STEP = StepSize(_LARGEST_STEP, 8000), StepSize(_LARGEST_STEP, 64_000)  # for typed sentences
_FITTING_STEP = _READING_STEP = 1024  # sentences
_FIRST_TRIAL, _TRIAL_SECONDS = 8, 0.1
_USUAL_WIDTH = 1024  # stands for the width of a served model's vectors until the first has come
_UNTIMED_CHARACTERS = 8000  # so little new text is encoded at once, since a trial would encode it twice


@dataclass(frozen=True, eq=False)
class EncodedSentences:
    """Some sentences with their vectors under one method."""

    method: Method  # fitted on the sentences, if it needed that
    sentences: tuple[str, ...]
    vectors: Vectors | None  # one row for each sentence; None for a method that has no sentence vector
    seconds: float  # that fitting and encoding took
    encoded_now: int | None = None  # how many distinct sentences were encoded, if the others' vectors were on disk
    cut_rows: Sequence[int] = ()  # every row whose end the method did not read

    @property
    def has_speed(self) -> bool:
        """Whether Evaluate times the method. It does if the method makes sentence vectors, and makes them here."""
        return self.vectors is not None and self.method.runs_here

    @cached_property
    def warnings(self) -> list[Message]:
        """Warnings of text cut short and of zero vectors, and of unknown words in a sample of the sentences."""
        return self._checked.warnings()

    @cached_property
    def unread_share(self) -> float:
        """The share of a sample of the sentences, from 0 to 1, that is in another language or full of unknown words."""
        return self._checked.unread_share

    @cached_property
    def _checked(self) -> notices.TextChecker:
        checker = notices.TextChecker(self.method, len(self.sentences))
        checker.add(self.sentences, None if self.vectors is None else notices.zero_rows(self.vectors), self.cut_rows)
        return checker

    @cached_property
    def row_of(self) -> dict[str, int]:
        """For each distinct sentence, the last row that holds it."""
        return {sentence: row for row, sentence in enumerate(self.sentences)}

    @cached_property
    def index(self) -> Index:
        """The vectors, prepared for neighbour search."""
        assert self.vectors is not None
        return Index(self.vectors, self.method.device)


class EncodingCost(NamedTuple):
    """How long encoding will take, and how much memory the vectors will need."""

    seconds: float
    nbytes: int
    missing: int | None = None  # how many distinct sentences must be encoded, if the others' vectors are on disk


def encode_all(
    method: Method, sentences: Sequence[str], progress: Progress, disk: OwnerCache | None = None
) -> EncodedSentences:
    """Encode a collection. A count method is fitted on it first, and a repeated sentence is encoded once."""
    started = time.perf_counter()
    fitted: Method
    if isinstance(method, Counts) and method.needs_fit and not method.recipe.adjustments:
        (fitted, vectors), encoded_now = method.fit_and_encode(_fitting(sentences, len(sentences), progress)), None
    else:
        fitted = fit_once(method, sentences, disk, lambda: fit_if_needed(method, sentences, len(sentences), progress))
        vectors, encoded_now = _encode_distinct(fitted, sentences, progress, _COLLECTION_STEP, disk)
    seconds, cut_rows = time.perf_counter() - started, _cut_rows(fitted, sentences, progress)
    return EncodedSentences(fitted, tuple(sentences), vectors, seconds, encoded_now, cut_rows)


def encode_with_cache(
    entry: Entry,
    method: Method,
    sentences: Sequence[str],
    progress: Progress,
    cache: Cache[CachedSentence],
    disk: OwnerCache | None = None,
) -> tuple[Method, Vectors | None, list[Message]]:
    """Encode typed sentences, and check every one. Returns the method that was used, the vectors and the warnings.

    Only sentences that are not in `cache` are encoded, so an edit is cheap and an interrupted run loses little. A
    count method's vectors depend on all the sentences, so it is fitted afresh and does not use the cache. Only a
    pretrained model uses the `disk`, because other methods encode a few sentences in no time.
    """
    owner = disk.owner if disk else ""
    is_slow = any(recipe.model or recipe.is_served for recipe in entry.recipe.each)
    step, disk = (_MODEL_STEP, disk) if is_slow else (_TABLE_STEP, None)
    if entry.needs_fit or not entry.has_vector:
        method = method.fit(sentences) if entry.needs_fit else method  # even one that was saved fitted
        vectors, _ = _encode_distinct(method, sentences, progress, step, disk)
        checks = check_each(method, sentences)
    else:
        keys = {sentence: sentence_key(owner, entry, sentence) for sentence in sentences}
        found = {sentence: cached for sentence, key in keys.items() if (cached := cache.get(key))}
        missing = [sentence for sentence in keys if sentence not in found]
        for rows, block, _ in _read_or_encode(method, missing, progress, step, saved_vectors(method, disk)):
            batch = [missing[row] for row in rows]
            for sentence, vector, check in zip(batch, block, check_each(method, batch), strict=True):
                found[sentence] = cache.put(keys[sentence], CachedSentence(vector.copy(), check))
        vectors = np.stack([found[sentence].vector for sentence in sentences])
        checks = [found[sentence].check for sentence in sentences]
    zeros = [] if vectors is None else notices.zero_rows(vectors)
    return method, vectors, notices.warnings_for(method, checks, zeros) + notices.sign_warnings(method, sentences)


def sentence_key(owner: str, entry: Entry, sentence: str) -> tuple[str, str]:
    """The key under which `encode_with_cache` keeps a sentence."""
    return owner, digest([entry.key, sentence])


def fit_if_needed(method: Method, sentences: Iterable[str], total: int, progress: Progress) -> Method:
    """Fit a count method that is not fitted yet, in one pass over the `total` sentences. Others are returned as is."""
    return method.fit_stream(_fitting(sentences, total, progress)) if method.needs_fit else method


def encode_in_steps(
    method: SentenceEncoder,
    sentences: Iterable[str],
    total: int,
    progress: Progress,
    step: StepSize,
    costs: Sequence[int] = (),
) -> Iterator[tuple[list[str], Vectors]]:
    """Yield each batch of the `total` sentences with its vectors. Only one batch is in memory at a time.

    The sentences' `costs`, if they are known, improve the estimate of the time left.
    """
    remaining, count, done = iter(sentences), step.sentences, 0
    progress.report(0, total, Message("encoding.encoding"))
    progress.weigh(costs)
    while batch := _take(remaining, count, step.characters):
        started = time.perf_counter()
        vectors = method.encode(batch)
        if step.seconds:
            affordable = int(count * step.seconds / max(time.perf_counter() - started, 1e-6))
            count = max(step.sentences, min(affordable, 4 * count, _LARGEST_STEP))
        yield batch, vectors
        done += len(batch)
        progress.report(done, total)


def estimate(method: Method, sentences: Sequence[str], disk: OwnerCache | None = None) -> EncodingCost:
    """Estimate what `encode_all` will cost. Sentences whose vectors are on `disk` take memory, but no time."""
    if not method.has_vector:
        return EncodingCost(0, 0)
    if not method.runs_here:  # a trial would send texts, or call a user's function
        return EncodingCost(0, 4 * (method.encode([]).shape[1] or _USUAL_WIDTH) * len(sentences))
    if disk and isinstance(method, Concatenation):
        seconds, sizes, counts = zip(*(estimate(member, sentences, disk) for member in method.members), strict=True)
        return EncodingCost(sum(seconds), sum(sizes), _most(counts))
    if has_saved_fit(method, sentences, disk):
        method = fit_once(method, sentences, disk, lambda: method)
    if (saved := saved_vectors(method, disk)) is None:
        return _cost_of_trial(method, sentences)
    distinct = list(dict.fromkeys(sentences))
    missing, nbytes = saved.missing(distinct), 4 * method.encode([]).shape[1] * len(sentences)
    expected = _cost_of_trial(method, missing).seconds if sum(map(len, missing)) > _UNTIMED_CHARACTERS else 0
    return EncodingCost(expected, nbytes, len(missing) if len(missing) < len(distinct) else None)


def first_rows(sentences: Sequence[str]) -> RowNumbers:
    """For each row, the first row that holds the same text."""
    firsts: dict[str, int] = {}
    return np.fromiter(map(firsts.setdefault, sentences, range(len(sentences))), np.int64, len(sentences))


def lies_on_disk(method: Method, nbytes: int) -> bool:
    """Whether `encode_all`, if it is given a disk, writes vectors of this size to a file there."""
    is_filled_in_place = not (method.recipe.members or (method.recipe.counts_words and not method.recipe.adjustments))
    return is_filled_in_place and nbytes > LARGEST_IN_MEMORY


def vector_bytes(vectors: Vectors | None) -> int:
    """The memory that vectors take. A sparse matrix stores a column number with each value."""
    if vectors is None:
        return 0
    return int(2 * vectors.data.nbytes if sparse.issparse(vectors) else vectors.nbytes)


def _fitting(sentences: Iterable[str], total: int, progress: Progress) -> Iterator[str]:
    """Yield the sentences, and report how far a fit has read them."""
    progress.report(0, total, Message("encoding.fitting"))
    for done, sentence in enumerate(sentences, 1):
        yield sentence
        if done % _FITTING_STEP == 0 or done == total:
            progress.report(done, total)


def _cost_of_trial(method: Method, sentences: Sequence[str]) -> EncodingCost:
    """Scale up the cost of a sample that grows until it takes long enough to be timed.

    The clock is the thread's own, because next to another method's job a short trial spends most of its time waiting.
    """
    count = _FIRST_TRIAL
    while True:
        trial = [sentences[row] for row in notices.spread_rows(len(sentences), count)]
        if method.needs_fit and not any(map(has_words, trial)):
            return EncodingCost(0, 0)
        started = time.thread_time()
        vectors = encode_all(method, trial, Progress()).vectors
        seconds = time.thread_time() - started
        is_timed = seconds > _TRIAL_SECONDS and count > _FIRST_TRIAL  # the first trial also pays for warming up
        if is_timed or len(trial) == len(sentences):
            share = sum(map(len, trial)) / sum(map(len, sentences))
            return EncodingCost(seconds / share, vector_bytes(vectors) * len(sentences) // len(trial))
        count *= 4


def _cut_rows(method: Method, sentences: Sequence[str], progress: Progress) -> list[int]:
    """Find the cut texts in steps, because tokenising many long ones takes long enough to be cancelled."""
    found: list[int] = []
    for start in range(0, len(sentences), _READING_STEP):
        if start and method.reads_context:  # no other method cuts any text
            progress.report(start, len(sentences), Message("encoding.checking") if start == _READING_STEP else None)
        found += [start + row for row in method.cut_rows(sentences[start : start + _READING_STEP])]
    return found


def _input_lengths(method: Method, sentences: Sequence[str], progress: Progress) -> list[int]:
    """Count each text's tokens under a pretrained model, in steps. For any other method the list is empty."""
    lengths: list[int] = []
    for start in range(0, len(sentences), _READING_STEP):
        if lengths:
            progress.report(start, len(sentences), Message("encoding.sorting") if start == _READING_STEP else None)
        lengths += method.input_lengths(sentences[start : start + _READING_STEP])
    return lengths


def _encode_distinct(
    method: Method, sentences: Sequence[str], progress: Progress, step: StepSize, disk: OwnerCache | None
) -> tuple[Vectors | None, int | None]:
    """One row for each sentence, with each distinct sentence encoded once. Also returns the value of `encoded_now`."""
    if not method.has_vector:
        return None, None
    if disk and isinstance(method, Concatenation):  # a slow member's vectors are kept even if another counts words
        members = [_encode_distinct(member, sentences, progress, step, disk) for member in method.members]
        return method.join([block for block, _ in members]), _most(count for _, count in members)
    first_of = first_rows(sentences)
    firsts = np.flatnonzero(first_of == np.arange(len(sentences)))
    distinct = [sentences[row] for row in firsts.tolist()]
    blocks = _read_or_encode(method, distinct, progress, step, saved_vectors(method, disk))
    vectors, read = method.encode([]), 0
    if sparse.issparse(vectors):
        vectors = stack([vectors, *(block for _, block, _ in blocks)])
        return (vectors if len(distinct) == len(sentences) else vectors[firsts.searchsorted(first_of)]), None
    for places, block, was_saved in blocks:  # filled in place, as joining the blocks would take twice the memory
        if not len(vectors):  # a served model's width is known only from its first answer
            vectors = empty_vectors(len(sentences), block.shape[1], disk.cache.path.parent if disk else None)
        vectors[firsts[places]] = block
        read += len(places) if was_saved else 0
    repeats = np.flatnonzero(first_of != np.arange(len(sentences)))
    for start in range(0, len(repeats), _LARGEST_STEP):
        rows = repeats[start : start + _LARGEST_STEP]
        vectors[rows] = vectors[first_of[rows]]
    return vectors, len(distinct) - read if read else None


def _read_or_encode(
    method: Method, sentences: list[str], progress: Progress, step: StepSize, saved: SavedVectors | None
) -> Iterator[tuple[list[int], Vectors, bool]]:
    """Yield positions among the distinct `sentences`, their vectors, and whether these were read from disk.

    The saved vectors come first. The others are saved step by step, so a job that is killed loses one step at most.
    """
    method.before_encoding(sentences)
    is_missing = np.ones(len(sentences), bool)
    if saved:
        found = saved.read(sentences)
        while part := dict(islice(found, _READING_STEP)):
            is_missing[list(part)] = False
            yield list(part), np.stack(list(part.values())), True
            progress.report(0, 0, Message("encoding.reading"))
    missing, done = np.flatnonzero(is_missing).tolist(), 0
    if costs := _input_lengths(method, [sentences[row] for row in missing], progress):
        # Texts of one length share a step, so that the model gets full batches without padding.
        missing = [missing[place] for place in np.argsort(np.negative(costs), kind="stable")]
        costs.sort(reverse=True)
    in_order = map(sentences.__getitem__, missing)
    for batch, block in encode_in_steps(method, in_order, len(missing), progress, step, costs):
        if saved:
            saved.write(batch, block)
        yield missing[done : done + len(batch)], block, False
        done += len(batch)


def _most(counts: Iterable[int | None]) -> int | None:
    """The largest of the members' counts of sentences to encode, among those that found some on disk."""
    return max((count for count in counts if count is not None), default=None)


def _take(sentences: Iterator[str], count: int, characters: float) -> list[str]:
    """The next `count` sentences, or fewer if they pass `characters` first."""
    batch = []
    for sentence in islice(sentences, count):
        batch.append(sentence)
        if (characters := characters - len(sentence)) < 0:
            break
    return batch
