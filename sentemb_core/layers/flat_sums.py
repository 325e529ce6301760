"""The fast path for large batches: weighted sums of word vectors, with no loop over words in Python."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from sentemb_core.layers.poolings.base import WordWeighing
from sentemb_core.layers.similarity import Floats
from sentemb_core.layers.sources.lexicon import FlatText
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.text.fast.spacing import spaced_words
from sentemb_core.text.fast.spelling import Bags
from sentemb_core.text.fast.word_index import Indices

FEWEST_SENTENCES = 64  # smaller batches take the ordinary forward pass, which needs no index of the vocabulary
_FEWEST_TO_COMPILE = 5000  # sentences; a smaller batch never waits for numba
_MOST_THREADS = 4  # only part of the work is done without the interpreter's lock
_CHUNK_CHARACTERS = 600_000


def flat_sums(table: WordTable, pooling: WordWeighing, sentences: Sequence[str]) -> Tensor:
    """Give the same vectors as `pooling`'s forward pass, up to rounding. The table must have the plain tokeniser."""
    threads = min(torch.get_num_threads(), _MOST_THREADS)

    def weigh(lengths: Floats, rows: Indices) -> Floats:
        return pooling.weigh(lengths, lambda: table.lexicon.probability.take(rows))

    def bags_of(chunk: Sequence[str]) -> Bags:
        if is_compiled:
            return table.lexicon.compiled.weighted_bags(chunk, table.tokeniser.words, weigh)
        return _bags(table.lexicon.look_up(spaced_words(chunk, table.tokeniser.words)), weigh)

    if is_compiled := len(sentences) >= _FEWEST_TO_COMPILE and not table.spells_only_chinese:
        count = threads * math.ceil((1 + sum(map(len, sentences))) / _CHUNK_CHARACTERS / threads)
        size = math.ceil(len(sentences) / count)
        chunks = [sentences[start : start + size] for start in range(0, len(sentences), size)]
    else:
        chunks = _equal_chunks(sentences)
    with ThreadPoolExecutor(threads) as pool:
        columns = zip(*(pool.map if len(chunks) > 1 else map)(bags_of, chunks), strict=True)
    rows, shares, counts = (torch.from_numpy(np.concatenate(column)).to(table.device) for column in columns)
    # All chunks go into one call, because on a busy machine each call waits for torch's slowest thread.
    return embedding_bag(rows, table.vectors, counts.cumsum(0) - counts, mode="sum", per_sample_weights=shares)


def _equal_chunks(sentences: Sequence[str]) -> list[Sequence[str]]:
    ends = (np.fromiter(map(len, sentences), np.intp, len(sentences)) + 1).cumsum()
    count = math.ceil(ends[-1] / _CHUNK_CHARACTERS)
    cuts = ends.searchsorted(np.arange(1, count) * ends[-1] / count).tolist()
    return [sentences[start:stop] for start, stop in pairwise([0, *cuts, len(sentences)]) if start < stop]


def _bags(text: FlatText, weigh: Callable[[Floats, Indices], Floats]) -> Bags:
    """Each sentence's table rows and their weights, with each unknown word replaced by the rows of its pieces."""
    spellings, sizes = text.spellings, np.diff(text.ends, prepend=0)
    pieces = spellings.counts[text.which]  # how many pieces each unknown word has
    owners = text.ends.searchsorted(text.unknown, side="right")  # the sentence of each unknown word
    lengths = (sizes - np.bincount(owners[pieces == 0], minlength=len(sizes))).clip(min=1).astype(np.float32)
    weights = weigh(lengths.repeat(sizes), text.rows)

    # Each unknown word's pieces are inserted before it, and share its weight.
    sources = (spellings.counts.cumsum()[text.which] - pieces.cumsum()).repeat(pieces) + np.arange(pieces.sum())
    places = text.unknown.repeat(pieces)
    shares = np.insert(weights, places, weights[places] * spellings.shares[sources])
    rows = np.insert(text.rows, places, spellings.rows[sources])
    emptied = text.unknown + pieces.cumsum()  # the unknown words' own entries; zeroing is cheaper than deleting
    rows[emptied], shares[emptied] = 0, 0
    return Bags(rows, shares, sizes + np.bincount(owners.repeat(pieces), minlength=len(sizes)))
