"""Adds, corrects, renames and removes a workspace's data sets, and makes the `Collection` of one."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath
from typing import Any

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.search import beir
from sentemb_core.files.search.documents import with_documents, without_documents
from sentemb_core.files.source import InputFile, page_limits
from sentemb_core.files.tables import stored_rows
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.reader import collect
from sentemb_core.files.tables.samples import SAMPLE_NAMES, sample
from sentemb_core.files.tables.table import Table
from sentemb_core.messages import Message
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.parts.data_sets import (
    LONGEST_DATA_NAME,
    LONGEST_FILE_NAME,
    MAIN,
    MOST_DATA_SETS,
    DataPart,
    DataSet,
    OriginalFile,
    RowPicks,
    Slot,
)

# Other kinds of data that can serve where one kind is wanted.
_ALSO_FITS: dict[DataKind, tuple[DataKind, ...]] = {"pairs": ("yes-no-pairs", "retrieval"), "sentences": ("labelled",)}


def data_set_of(collection: Collection) -> DataSet:
    """A data set that holds these rows and no original file. Of a name that is a path, only the last part is kept."""
    rows = Attachment.of(stored_rows.write_rows(collection))
    return DataSet(distinct_name(PureWindowsPath(collection.name).name), rows, collection.kind)


def collection_of(data_set: DataSet) -> Collection:
    """Read a data set's rows. Raises `SentembError` if they are lost or damaged. `ResultCache` keeps the result."""
    stored_rows.check_size(data_set.rows.size, data_set.name)
    return stored_rows.read_rows(data_set.rows.read(), data_set.name)


def collection_in_use(data: DataPart, slot: Slot = MAIN) -> Collection | None:
    """Read the data set or the sample that a slot uses, if it uses one."""
    chosen = data.in_use.get(slot)
    if chosen in data.sets:
        return collection_of(data.sets[chosen])
    return sample(chosen) if chosen in SAMPLE_NAMES else None


def original_of(source: InputFile, wanted: DataKind | None = None) -> OriginalFile:
    """Copy a file into the workspace, so that it no longer matters what happens to it on disk."""
    name = _printable(source.name)[-LONGEST_FILE_NAME:]
    return OriginalFile(name, Attachment.of(source.read_packed()), wanted=wanted)


def table_of(file: OriginalFile) -> Table:
    return Table(_source_of(file), file.choices, file.wanted)


def splits_of(table: Table) -> list[str]:
    """The splits of a BEIR data set, the usual one first. Any other file has none."""
    return beir.splits_of(table.source) if beir.is_beir(table.source) else []


def read_table(file: OriginalFile, table: Table, documents: OriginalFile | None = None) -> DataSet:
    """Read the file as a data set. After an error, `table.layout` holds what was found out before it.

    `documents` is added if the file is read as a search, and otherwise kept until it is.
    """
    layout = table.layout
    if beir.is_beir(table.source):
        collection = beir.read_beir(table.source, file.choices.split)
    else:
        table.detect_layout()
        collection = collect(table)
    is_plain = layout.separator == "" and not layout.header
    blank_lines = collection.lines[-1] - len(collection.lines) if is_plain else 0
    if documents and collection.search:
        collection = with_documents(collection, _source_of(documents))
    data_set = replace(data_set_of(collection), name=distinct_name(file.name), original=file, documents=documents)
    return replace(data_set, doubts=len(layout.doubts), blank_lines=blank_lines)


def with_second_file(data_set: DataSet, documents: OriginalFile | None) -> tuple[DataSet, list[Message]]:
    """Give a search these added documents, or none, in place of any it has. Also return the notes on reading them."""
    collection = alone = without_documents(collection_of(data_set))
    if documents:
        collection = with_documents(alone, _source_of(documents))
    notes = list(collection.notes[len(alone.notes) :])
    return replace(data_set, rows=data_set_of(collection).rows, documents=documents), notes


def without_question(data_set: DataSet) -> DataSet:
    """Accept the proposed reading of rows that came without their file, and so cannot be read in another way."""
    return replace(data_set, rows=data_set_of(replace(collection_of(data_set), open_question=None)).rows)


def add(data: DataPart, data_set: DataSet, slot: Slot = MAIN) -> str:
    """Put a data set in use and return its id. If the list has it already, that one is used, with its own name."""
    data_id = next((key for key, other in data.sets.items() if _is_same(data_set, other)), None)
    if data_id is None:
        check_room(data)
        data_id, name = secrets.token_hex(6), distinct_name(data_set.name, (s.name for s in data.sets.values()))
        data.sets[data_id] = replace(data_set, name=name)
    elif data_set.original and not data.sets[data_id].original:
        data.sets[data_id] = replace(data_set, name=data.sets[data_id].name)
    else:  # the new bytes take the place of the stored ones, in case those are lost
        data.sets[data_id] = replace(data.sets[data_id], rows=data_set.rows)
    data.in_use[slot] = data_id
    return data_id


def check_room(data: DataPart) -> None:
    if len(data.sets) >= MOST_DATA_SETS:
        raise user_error("too_many_data_sets", most=MOST_DATA_SETS)


def find_file(data: DataPart, file: OriginalFile) -> str | None:
    """The id of a data set that was read from the same bytes for the same purpose, whatever its other choices."""
    for data_id, data_set in data.sets.items():
        other, is_wanted = data_set.original, file.wanted and fits(data_set, file.wanted)
        if other and other.content == file.content and (is_wanted or other.wanted == file.wanted):
            return data_id
    return None


def fits(data_set: DataSet, wanted: DataKind | None) -> bool:
    return wanted is None or data_set.kind in (wanted, *_ALSO_FITS.get(wanted, ()))


def correct(data: DataPart, data_id: str, reading: DataSet) -> None:
    """Replace a data set by another reading of its file. Its picks stay only while its sentences are the same."""
    earlier = data.sets[data_id]
    data.sets[data_id] = replace(reading, name=earlier.name)
    if data_id in data.picks and not _has_same_sentences(earlier, reading):
        del data.picks[data_id]


def rename(data: DataPart, data_id: str, name: str) -> None:
    taken = (other.name for key, other in data.sets.items() if key != data_id)
    data.sets[data_id] = replace(data.sets[data_id], name=distinct_name(name, taken))


def remove(data: DataPart, data_id: str) -> None:
    """Remove a data set, with its picks. The slots that used it are left without data."""
    data.sets.pop(data_id, None)
    data.picks.pop(data_id, None)
    data.in_use = {slot: chosen for slot, chosen in data.in_use.items() if chosen != data_id}
    data.refused = {slot: refused for slot, refused in data.refused.items() if refused.corrects != data_id}


def picks(data: DataPart) -> RowPicks:
    """The picks in the data that Corpus and Evaluate use. A row number may be past the end of the data."""
    return data.picks.get(data.in_use.get(MAIN, ""), RowPicks())


def pick(data: DataPart, data_id: str, **changes: Any) -> None:
    """Change some of a data set's picks, unless it has been removed since they were drawn."""
    if data_id in data.sets or data_id in SAMPLE_NAMES:
        data.picks[data_id] = replace(data.picks.get(data_id, RowPicks()), **changes)


def for_sharing(data: DataPart, slot: Slot = MAIN) -> DataPart:
    """Only what a slot has on screen: its data set without the original file, or its sample, and the picks in it."""
    if (chosen := data.in_use.get(slot)) is None:
        return DataPart()
    sets = {key: DataSet(each.name, each.rows, each.kind) for key, each in data.sets.items() if key == chosen}
    shown_picks = {key: each for key, each in data.picks.items() if key == chosen and slot == MAIN}
    return DataPart(sets, {slot: chosen}, shown_picks, precision=data.precision)


def receive(data: DataPart, shared: DataPart) -> None:
    """Add the data that another workspace has in use, with its picks, and use it in the same slots."""
    for slot, chosen in shared.in_use.items():
        if chosen in shared.sets:
            add(data, for_sharing(shared, slot).sets[chosen], slot)
        elif chosen in SAMPLE_NAMES:
            data.in_use[slot] = chosen
        else:
            continue
        if slot == MAIN:
            data.picks[data.in_use[slot]], data.precision = picks(shared), shared.precision


def distinct_name(wanted: str, taken: Iterable[str] = ()) -> str:
    """`wanted` as one line that is not too long, with a number after it if that name is taken."""
    stem, used = " ".join(_printable(wanted).split())[:LONGEST_DATA_NAME] or "?", set(taken)
    numbered = (f"{stem[: LONGEST_DATA_NAME - 6]} ({number})" for number in count(2))
    return stem if stem not in used else next(name for name in numbered if name not in used)


def _source_of(file: OriginalFile) -> InputFile:
    return InputFile(file.name, file.content.read(), page_limits())


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _is_same(new: DataSet, other: DataSet) -> bool:
    """Two files can give the same rows and differ in other columns, so a file is the same only if its bytes are."""
    is_other_file = new.original and other.original and other.original.content != new.original.content
    return new.rows == other.rows and not is_other_file


def _has_same_sentences(first: DataSet, second: DataSet) -> bool:
    try:
        return first.rows == second.rows or collection_of(first).sentences == collection_of(second).sentences
    except SentembError:
        return False
