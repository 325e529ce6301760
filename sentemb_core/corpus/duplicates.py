"""Near-duplicates. We store only each sentence's nearest earlier sentence, which is enough to answer any threshold."""

import time
import timeit
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sentemb_core.analysis.encoding import EncodedSentences, first_rows
from sentemb_core.corpus import approximate
from sentemb_core.layers.neighbours import NOBODY, QUERY_BATCH, TIE_DECIMALS, Index, RowNumbers
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.models.sentence_checks import SAME_SCORE, check_each, signs_of
from sentemb_core.runtime.jobs import Progress
from sentemb_core.text.tokeniser import words

# Why a pair's score says less than it seems to. The texts are under `near_duplicates.remark` and `.remarks`.
REMARKS = ("", "cut", "unknown", "signs", "words", "no_vector")

_TRIAL_ROWS = 8192
_APPROXIMATE_WORK = 40  # a row takes about as long as comparing it exactly with this many times √n rows
_CHECKED_AT_ONCE = 1024  # sentences


@dataclass(frozen=True, eq=False)
class Duplicates:
    """For each sentence, its nearest neighbour among the sentences before it, and their cosine."""

    earlier: RowNumbers  # `NOBODY` where it has no such neighbour
    scores: Floats
    remarks: NDArray[np.int8]  # positions in `REMARKS`
    # The share of the true nearest sentences that were found, if the search was approximate.
    recall: float | None = None

    def remark(self, row: int) -> str:
        """The reason to doubt this row's pair, as one of `REMARKS`. It is empty if there is none."""
        return REMARKS[self.remarks[row]]

    def summary(self, threshold: float) -> list[Message]:
        """For each reason to doubt a pair, how many of the pairs at this threshold it concerns."""
        counts = np.bincount(self.remarks[self.above(threshold)], minlength=len(REMARKS)).tolist()
        found = zip(REMARKS, counts, strict=True)
        return [Message(f"near_duplicates.remarks.{name}", count=count) for name, count in found if name and count]

    def above(self, threshold: float) -> RowNumbers:
        """Return the rows that are near-duplicates at this threshold, closest first."""
        rows = np.flatnonzero(self.scores >= threshold - 10**-TIE_DECIMALS)  # an exact copy may score just below 1
        return rows[np.argsort(-self.scores[rows].round(TIE_DECIMALS), kind="stable")]


def find_duplicates(
    encoded: EncodedSentences, least: float, progress: Progress, approximately: bool | None = None
) -> Duplicates:
    """Pair each sentence with an earlier one, and remark on the doubtful pairs among those that score `least` or more.

    A repeated text is paired with its first occurrence and scores 1, even if the method gives it no vector.
    """
    if approximate.is_approximate(index := encoded.index, approximately):
        (earlier, scores), recall = approximate.nearest_earlier(index, progress)
        found = Duplicates(earlier[:, 0], scores[:, 0], np.zeros(index.size, np.int8), recall)
    else:
        found = nearest_earlier(index, progress)
    first_of = first_rows(encoded.sentences)
    repeats = np.flatnonzero(first_of != np.arange(index.size))
    found.earlier[repeats], found.scores[repeats] = first_of[repeats], 1
    return replace(found, remarks=_remarks(encoded, found, least, progress))


def nearest_earlier(index: Index, progress: Progress) -> Duplicates:
    """Compare every vector with all those before it."""
    earlier, scores = np.full(index.size, NOBODY), np.full(index.size, -np.inf, np.float32)
    pairs = index.size * (index.size - 1) // 2
    progress.report(0, pairs, Message("near_duplicates.comparing"))
    for start in range(0, index.size, QUERY_BATCH):
        stop = min(start + QUERY_BATCH, index.size)
        found = index.nearest_earlier(np.arange(start, stop))
        earlier[start:stop], scores[start:stop] = found.rows[:, 0], found.scores[:, 0]
        progress.report(stop * (stop - 1) // 2, pairs)
    return Duplicates(earlier, scores, np.zeros(index.size, np.int8))


def seconds_for_every_pair(index: Index) -> float:
    """Estimate the time to compare every pair. The trial uses the thread's own clock, which ignores other work."""
    if index.size <= _TRIAL_ROWS:
        return 0
    rows = np.arange(_TRIAL_ROWS - QUERY_BATCH, _TRIAL_ROWS)
    trial = min(timeit.repeat(lambda: index.nearest_earlier(rows), timer=time.thread_time, number=1, repeat=4))
    compared = _APPROXIMATE_WORK * index.size**0.5 if approximate.is_approximate(index) else index.size / 2
    return trial * index.size * compared / (QUERY_BATCH * _TRIAL_ROWS)


def _remarks(encoded: EncodedSentences, found: Duplicates, least: float, progress: Progress) -> NDArray[np.int8]:
    sentences, cut = encoded.sentences, set(encoded.cut_rows)
    pairs = [(row, int(found.earlier[row])) for row in found.above(least).tolist()]
    differing = {row for pair in pairs if sentences[pair[0]] != sentences[pair[1]] for row in pair}
    misread = _misread_rows(encoded, sorted(differing - cut), progress)

    def remark(row: int, earlier: int) -> str:
        text, other = sentences[row], sentences[earlier]
        if text == other:
            return "" if encoded.index.has_vector[row] else "no_vector"
        if row in cut or earlier in cut:
            return "cut"
        if row in misread or earlier in misread:
            return "unknown"
        if found.scores[row] < SAME_SCORE:
            return ""
        if words(text) != words(other):
            return "words"
        return "signs" if signs_of(text) != signs_of(other) else ""

    remarks = np.zeros(len(sentences), np.int8)
    for row, earlier in pairs:
        remarks[row] = REMARKS.index(remark(row, earlier))
    return remarks


def _misread_rows(encoded: EncodedSentences, rows: list[int], progress: Progress) -> set[int]:
    """Those of the rows that are in another language than the method's, or are full of words that it does not know."""
    method, found = encoded.method, set[int]()
    if method.recipe.counts_words:
        return found
    for start in range(0, len(rows), _CHECKED_AT_ONCE):
        progress.report(start, len(rows), None if start else Message("near_duplicates.checking"))
        batch = rows[start : start + _CHECKED_AT_ONCE]
        doubtful = [batch[place] for place in method.doubtful_rows([encoded.sentences[row] for row in batch])]
        checks = check_each(method, [encoded.sentences[row] for row in doubtful])
        found.update(row for row, checked in zip(doubtful, checks, strict=True) if checked.misread)
    return found
