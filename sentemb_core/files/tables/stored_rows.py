"""Stores a collection's rows as JSON, exactly as they were read, so that a later release's reader cannot change them.

A workspace file from anybody may hold such rows, so every value has its type and its bounds here.
"""

import re
from collections.abc import Sequence, Sized
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from sentemb_core.errors import user_error
from sentemb_core.files.json_size import has_more_marks
from sentemb_core.files.source import MAX_MB, MOST_ROWS, ON_A_PAGE, page_limits
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.search_data import MOST_DOCUMENTS, MOST_NEGATIVES, MOST_QUERIES, Judgement, SearchData
from sentemb_core.files.tables.search_rows import MOST_COLUMNS
from sentemb_core.files.tables.tasks import QUESTIONS
from sentemb_core.messages import Message
from sentemb_core.text.lines import MAX_CHARACTERS
from sentemb_core.text.tokens import is_blank

VERSION = 1

_GROWTH = 3  # text can take more bytes in UTF-8 than it did in its file
_COLUMNS = ("texts", "lines", "partners", "labels", "scores")
_SEARCH_LISTS = ("queries", "query_ids", "query_lines", "documents", "document_ids", "negatives")
_JUDGEMENT_LISTS = ("judged_queries", "judged_documents", "grades")
_MOST_NOTES = 20
_HEAD = re.compile(rb'\{"version":(\d{1,6}),("search":)?')
_VALUES_PER_ROW = len(_COLUMNS) + 1
_MOST_SEARCH_VALUES = _VALUES_PER_ROW * (ON_A_PAGE.rows or 0) + MOST_COLUMNS * MOST_QUERIES + 3 * MOST_NEGATIVES

Item = TypeVar("Item")
_Column = Annotated[tuple[Item, ...], Field(fail_fast=True, max_length=MOST_ROWS, strict=False)]
_PerQuery = Annotated[tuple[Item, ...], Field(fail_fast=True, max_length=MOST_QUERIES, strict=False)]
_Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
_Number = Annotated[int, Field(ge=0, lt=2**31)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class StoredColumns(_Strict):
    """The columns of a `Collection`, with the checks that its users rely on."""

    texts: _Column[_Text] = Field(min_length=1)
    lines: _Column[_Number]
    partners: _Column[_Text] | None = None
    labels: _Column[_Text] | None = None
    scores: _Column[float] | None = None

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        columns = self.lines, self.partners, self.labels, self.scores
        if any(column is not None and len(column) != len(self.texts) for column in columns):
            raise ValueError("columns of one length")
        if any(map(is_blank, (*self.texts, *(self.partners or ())))) or (self.scores and not self.partners):
            raise ValueError("a sentence in every row")
        return self

    def collection(self, name: str, notes: tuple[Message, ...] = ()) -> Collection:
        return Collection(name, self.texts, self.lines, self.partners, self.labels, self.scores, notes)


class _StoredSearch(_Strict):
    """The fields of `SearchData`. A judgement is a place in each of three lists."""

    queries: _PerQuery[_Text]
    query_ids: _PerQuery[_Text]
    query_lines: _PerQuery[_Number]
    documents: _Column[_Text] = Field(max_length=MOST_DOCUMENTS)
    document_ids: _Column[_Text]
    judged_queries: _Column[_Number] = Field(min_length=1)
    judged_documents: _Column[_Number]
    grades: _Column[Annotated[_Number, Field(ge=1)]]
    columns: dict[_Text, _PerQuery[_Text]] = Field(default={}, max_length=MOST_COLUMNS)
    negatives: _Column[Annotated[tuple[_Number, _Number], Field(strict=False)]] = ()

    @model_validator(mode="after")
    def _is_a_search(self) -> Self:
        queries, documents, judgements = len(self.queries), len(self.documents), len(self.grades)
        lists: Sequence[Sized] = self.query_ids, self.query_lines, *self.columns.values()
        if any(len(each) != queries for each in lists) or len(self.document_ids) != documents:
            raise ValueError("lists of one length")
        if any(map(is_blank, chain(self.queries, self.documents))):
            raise ValueError("a text for every query and document")
        if len(set(self.query_ids) - {""}) != queries or len(set(self.document_ids) - {""}) != documents:
            raise ValueError("an id of its own for every query and document")
        pairs = set(zip(self.judged_queries, self.judged_documents, strict=True))
        if not len(pairs) == len(self.judged_queries) == judgements:
            raise ValueError("one grade for a query and a document")
        if set(self.judged_queries) != set(range(queries)) or max(self.judged_documents) >= documents:
            raise ValueError("an answer for every query")
        if any(query >= queries or document >= documents for query, document in self.negatives):
            raise ValueError("a query and a document for every negative")
        return self

    @staticmethod
    def fields_of(search: SearchData) -> dict[str, Any]:
        judged = dict(zip(_JUDGEMENT_LISTS, zip(*search.judgements, strict=True), strict=True))
        return {name: getattr(search, name) for name in _SEARCH_LISTS} | judged | {"columns": dict(search.columns)}

    def search_data(self) -> SearchData:
        judgements = tuple(map(Judgement, self.judged_queries, self.judged_documents, self.grades))
        lists = {name: getattr(self, name) for name in _SEARCH_LISTS}
        return SearchData(**lists, judgements=judgements, columns=self.columns)


class _Note(_Strict):
    """A note on the rows that were left out or changed. Each message uses only some of the values."""

    key: Literal[
        "file.skipped", "file.blank_texts", "file.not_yes_no", "file.cut_texts", "file.merged_labels",
        "file.extra_cells", "file.no_label", "file.unanswered", "file.no_answer",
        "file.split", "file.split_of_several", "file.missing_ids", "file.unanswered_queries", "file.unjudged_queries",
        "file.empty_documents", "file.cut_documents",
        "file.added_documents", "file.added_from_column", "file.known_documents", "file.empty_added", "file.cut_added",
    ]  # fmt: skip
    count: _Number
    lines: _Text = ""
    limit: _Number = 0
    label: _Text = ""
    other: _Text = ""


class _Versioned(_Strict):
    version: int


class _Question(_Strict):
    """What the user must still say about the reading."""

    key: str
    column: _Text
    values: _Text

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.key not in QUESTIONS:
            raise ValueError("a known question")
        return self


class _Noted(_Strict):
    notes: tuple[_Note, ...] = Field(default=(), max_length=_MOST_NOTES)
    question: _Question | None = None


class _StoredRows(_Noted, StoredColumns, _Versioned):  # the keys are written from the last of these to the first
    is_rated: bool = False


class _SearchKey(_Strict):
    search: _StoredSearch


class _StoredSearchRows(_Noted, _SearchKey, _Versioned):
    pass


def write_rows(collection: Collection) -> bytes:
    """The same rows always give the same bytes. They hold no file name, and no note that names a file."""
    notes = tuple({"key": note.key, **note.values} for note in collection.notes if "count" in note.values)
    fields: dict[str, Any] = {"version": VERSION, "notes": notes}
    if question := collection.open_question:
        fields["question"] = {"key": question.key, **question.values}
    stored: _Strict
    try:
        if collection.search:
            stored = _StoredSearchRows.model_validate(fields | {"search": _StoredSearch.fields_of(collection.search)})
        else:
            fields |= {name: getattr(collection, name) for name in (*_COLUMNS, "is_rated")}
            stored = _StoredRows.model_validate(fields)
    except ValidationError as error:
        raise user_error("rows_not_kept", name=collection.name, reason=error.errors()[0]["msg"]) from error
    content = stored.model_dump_json(exclude_defaults=True).encode()
    check_size(len(content), collection.name)
    return content


def read_rows(content: bytes, name: str) -> Collection:
    """The collection that `write_rows` stored. Raises `SentembError` if the content is damaged or too large."""
    check_size(len(content), name)
    head = _HEAD.match(content)
    if head and int(head[1]) > VERSION:
        raise user_error("rows_newer", name=name)
    most_rows = page_limits().rows or 0
    most_values = max(_MOST_SEARCH_VALUES if head and head[2] else 0, _VALUES_PER_ROW * most_rows)
    if not head or int(head[1]) != VERSION or has_more_marks(content, b",[{", most_values):
        raise user_error("rows_damaged", name=name)
    try:
        stored = (_StoredSearchRows if head[2] else _StoredRows).model_validate_json(content)
    except ValidationError:
        raise user_error("rows_damaged", name=name) from None  # pydantic's error would keep the rows in memory
    notes, question = tuple(map(_message, stored.notes)), _message(stored.question) if stored.question else None
    if len(stored.search.grades if isinstance(stored, _StoredSearchRows) else stored.texts) > most_rows:
        raise user_error("too_many_rows", path=name, limit=most_rows)
    if isinstance(stored, _StoredSearchRows):
        return replace(Collection.for_search(name, stored.search.search_data(), notes), open_question=question)
    return replace(stored.collection(name, notes), is_rated=stored.is_rated, open_question=question)


def _message(stored: _Note | _Question) -> Message:
    return Message(stored.key, **stored.model_dump(exclude={"key"}))


def check_size(size: int, name: str) -> None:
    if size > _GROWTH * (limit := page_limits().megabytes or MAX_MB) * 1_000_000:
        raise user_error("file_too_large", path=name, limit=limit)
