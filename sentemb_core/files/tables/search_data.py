"""Defines `SearchData`: queries, documents, and which documents answer which query."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sentemb_core.errors import user_error

MOST_QUERIES = 10_000
MOST_DOCUMENTS = 200_000
MOST_NEGATIVES = 100_000  # any more are still documents, but are not tied to their queries


class Judgement(NamedTuple):
    """How well one document answers one query. Both are given by their position, from 0."""

    query: int
    document: int
    grade: int  # 1 or more, and the higher the better


@dataclass(frozen=True, eq=False)
class SearchData:
    """What a search is evaluated on. Every query has a judgement, and a document without one answers nothing.

    A BEIR data set brings its own ids, so two of its queries or documents may have the same text. In a sheet, texts
    with one `fingerprint` are one query or one document, whose id is made from the line on which it first appears.
    """

    queries: tuple[str, ...]
    query_ids: tuple[str, ...]
    query_lines: tuple[int, ...]  # each query's first row in its file
    documents: tuple[str, ...]  # each with its title in front, if it has one
    document_ids: tuple[str, ...]
    judgements: tuple[Judgement, ...]  # at most one for a query and a document
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by heading: a value for each query
    negatives: tuple[tuple[int, int], ...] = ()  # a query and a document that its row names as a wrong answer


def check_counts(path: str, queries: int, documents: int) -> None:
    """Refuse a file that has too many queries or documents. Readers call this as they go, so that they stop early."""
    if queries > MOST_QUERIES or documents > MOST_DOCUMENTS:
        raise user_error("search_too_large", path=path, queries=MOST_QUERIES, documents=MOST_DOCUMENTS)


def fingerprint(text: str) -> int:
    """Return a number that is the same for texts that differ only in spacing or in a final full stop.

    Keeping this number takes less memory than keeping a tidied copy of each text. It changes from one process to the
    next, so it must never be stored.
    """
    return hash(" ".join(text.split()).rstrip(".。"))
