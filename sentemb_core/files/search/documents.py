"""Adds a second file's documents to a search. They answer no query, so they make the search as hard as a real one."""

from dataclasses import replace
from itertools import count

from sentemb_core.errors import user_error
from sentemb_core.files.search.texts import DOCUMENT_IDS, DOCUMENT_TEXTS, TextFile, open_table
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.layout import ROLES, Choices
from sentemb_core.files.tables.rows import LineCounter
from sentemb_core.files.tables.search_data import MOST_DOCUMENTS, fingerprint
from sentemb_core.messages import Message
from sentemb_core.text.tokens import is_blank

_ADDED = ("file.added_documents", "file.added_from_column")
_NOTES = (*_ADDED, "file.known_documents", "file.empty_added", "file.cut_added")


def with_documents(collection: Collection, source: InputFile) -> Collection:
    """Return the collection with the documents of a list, a table or a corpus.jsonl after its own.

    A text that is there already, with or without its title, is not added again: a copy of an answer would count as a
    wrong result.
    """
    if not (search := collection.search):
        raise user_error("documents_need_search", path=source.name)
    file = _open(source)
    texts, ids = set(map(fingerprint, search.documents)), set(search.document_ids)
    added, known, empty = {}, LineCounter(), LineCounter()
    for row in file:
        untitled = file.table.text_of(row.line, row.cells, "text")
        if is_blank(row.text):
            empty.add(row.line)
        elif any(fingerprint(text) in texts for text in (row.text, untitled)):
            known.add(row.line)
        else:
            added[_free_id(row.id, row.line, ids)] = row.text
            texts.add(fingerprint(row.text))
            if len(search.documents) + len(added) > MOST_DOCUMENTS:
                raise user_error("too_many_added", path=source.name, count=len(search.documents), limit=MOST_DOCUMENTS)
    columns = ", ".join(file.table.layout.title(at) for at in (file.title_at, file.text_at) if at is not None)
    notes = (
        Message(_ADDED[len(file.names) > 1], count=len(added), label=columns if len(file.names) > 1 else ""),
        *known.notes("file.known_documents"),
        *empty.notes("file.empty_added"),
        *file.notes("file.cut_added"),
        *(doubt for setting, doubt in file.table.layout.doubts.items() if setting not in ROLES),
    )
    larger = replace(
        search, documents=(*search.documents, *added.values()), document_ids=(*search.document_ids, *added)
    )
    return replace(collection, search=larger, notes=collection.notes + notes)


def added_count(collection: Collection) -> int:
    """How many of the documents `with_documents` added."""
    return collection.noted(_ADDED)


def without_documents(collection: Collection) -> Collection:
    """Take back what `with_documents` did. An answer is never removed, whatever a stranger's notes may say."""
    if not (search := collection.search):
        return collection
    kept = max(len(search.documents) - added_count(collection), *(each.document + 1 for each in search.judgements))
    smaller = replace(search, documents=search.documents[:kept], document_ids=search.document_ids[:kept])
    smaller = replace(smaller, negatives=tuple(pair for pair in search.negatives if pair[1] < kept))
    return replace(collection, search=smaller, notes=tuple(n for n in collection.notes if n.key not in _NOTES))


def _open(source: InputFile) -> TextFile:
    """Without one of the usual headings of documents, read the column that the table's guesses take for its text."""
    table = open_table(source, Choices())
    file = TextFile(table, DOCUMENT_IDS, DOCUMENT_TEXTS)
    if file.text_at is None:
        file.text_at = table.layout.roles["text"]
    table.layout.roles["text"] = file.text_at
    if file.title_at == file.text_at:
        file.title_at = None
    return file


def _free_id(wanted: str, line: int, taken: set[str]) -> str:
    """Keep the file's own id unless another document has it. The new id is added to `taken`."""
    if not wanted or wanted in taken:
        names = (f"added{line}" + (f"-{number}" if number else "") for number in count())
        wanted = next(name for name in names if name not in taken)
    taken.add(wanted)
    return wanted
