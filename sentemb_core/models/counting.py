"""Counts features into sparse rows. The results equal those of scikit-learn, which takes two seconds to import."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentemb_core.errors import user_error
from sentemb_core.text.fast.numbering import NumberedWords
from sentemb_core.text.fast.word_index import Indices


class CountedRows(NamedTuple):
    """One row of counts for each document."""

    counts: sparse.csr_matrix
    lengths: Indices  # each document's number of features, including those that have no column


class Vocabulary(NamedTuple):
    """The features of a corpus, and how they are spread over its documents."""

    columns: dict[str, int]  # each feature's column, in alphabetical order
    document_counts: Indices  # by column: how many documents have the feature
    documents: int
    empty_documents: int
    total_length: int
    rows: CountedRows | None  # if they were asked for


def build_vocabulary(batches: Iterable[NumberedWords], keep_rows: bool, most_features: int | None = None) -> Vocabulary:
    """Read the documents once. Without `keep_rows`, memory grows only with the vocabulary."""
    first_seen: defaultdict[str, int] = defaultdict(count().__next__)
    document_counts, kept = np.zeros(0, np.intp), []
    documents = empty_documents = total_length = 0
    for batch in batches:
        numbers = np.fromiter(map(first_seen.__getitem__, batch.forms), np.int32, len(batch.forms))
        if most_features and len(first_seen) > most_features:
            raise user_error("too_many_features", most=most_features)
        if len(first_seen) > len(document_counts):
            document_counts = np.pad(document_counts, (0, len(first_seen)))
        by_feature = _counts_by_feature(batch)
        document_counts[numbers] += np.diff(by_feature.indptr)
        documents += len(batch.lengths)
        empty_documents += int((batch.lengths == 0).sum())
        total_length += len(batch.numbers)
        if keep_rows:
            kept.append((by_feature, numbers, batch.lengths))
    columns = {feature: column for column, feature in enumerate(sorted(first_seen))}
    column_of = np.fromiter(map(columns.__getitem__, first_seen), np.int32, len(columns))
    in_order = np.empty(len(columns), np.intp)
    in_order[column_of] = document_counts[: len(columns)]
    parts = (CountedRows(_rows(counts, column_of[numbers], len(columns)), lengths) for counts, numbers, lengths in kept)
    rows = _joined(parts, len(columns)) if keep_rows else None
    return Vocabulary(columns, in_order, documents, empty_documents, total_length, rows)


def count_rows(batches: Iterable[NumberedWords], columns: Mapping[str, int]) -> CountedRows:
    """Count each document's features. Those that have no column are ignored."""

    def counted(batch: NumberedWords) -> CountedRows:
        places = np.fromiter(map(columns.get, batch.forms, repeat(-1)), np.int32, len(batch.forms))
        return CountedRows(_rows(_counts_by_feature(batch), places, len(columns)), batch.lengths)

    return _joined(map(counted, batches), len(columns))


def scale_to_unit_length(rows: sparse.csr_matrix) -> None:
    row_of_entry = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    lengths = np.sqrt(np.bincount(row_of_entry, np.square(rows.data, dtype=np.float64)))
    rows.data /= np.where(lengths > 0, lengths, 1)[row_of_entry]


def _counts_by_feature(batch: NumberedWords) -> sparse.csc_matrix:
    """Return the batch's documents × features table. Going by column puts repeats side by side without a sort."""
    starts, ones = np.append(0, batch.lengths.cumsum()), np.ones(len(batch.numbers), np.float32)
    counts = sparse.csr_matrix((ones, batch.numbers, starts), (len(batch.lengths), len(batch.forms))).tocsc()
    counts.sum_duplicates()
    return counts


def _rows(by_feature: sparse.csc_matrix, places: NDArray[np.int32], width: int) -> sparse.csr_matrix:
    """Move each feature of a batch to its place among `width` columns, and leave out those whose place is −1."""
    known = np.flatnonzero(places >= 0)
    known = known[places[known].argsort()]
    rows = by_feature[:, known].tocsr()
    return sparse.csr_matrix((rows.data, places[known][rows.indices], rows.indptr), (rows.shape[0], width))


def _joined(parts: Iterable[CountedRows], width: int) -> CountedRows:
    listed = list(parts) or [CountedRows(sparse.csr_matrix((0, width), dtype=np.float32), np.zeros(0, np.intp))]
    if len(listed) == 1:
        return listed[0]
    counts, lengths = zip(*listed, strict=True)
    return CountedRows(sparse.vstack(counts, format="csr"), np.concatenate(lengths))
