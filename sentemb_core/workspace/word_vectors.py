"""Keeps the word vectors that a visitor has read, so that they come back without their file."""

from functools import partial

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.layers.part import require
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import CPU
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.parts.build import OwnWordVectors
from sentemb_core.workspace.parts.data_sets import LONGEST_FILE_NAME


def word_vectors_of(table: OwnTable, name: str, most_words: int) -> OwnWordVectors:
    """The record of a table that has just been read. Its bytes are made again when needed, to hold one copy only."""
    made = Attachment.of(_packed(table))
    is_capped = any(note.key == "file.vectors_capped" for note in table.notes)
    file = Attachment(made.digest, made.size, partial(_packed, table))
    return OwnWordVectors(name[-LONGEST_FILE_NAME:], most_words, file, is_capped, _count(table, "file.vectors_merged"))


def table_of(vectors: OwnWordVectors) -> OwnTable:
    """Load the table. Raises `SentembError` if its file is lost or damaged."""
    try:
        state = load(vectors.table.read())
        require(all(bool(values.isfinite().all()) for values in state.values()), "a word vector")
        skipped = int(state.pop("skipped", 0))
        table = OwnTable.from_state(state, CPU)
    except (SentembError, SafetensorError, LookupError, ValueError, RuntimeError) as error:
        reason: Message | str = error.message if isinstance(error, SentembError) else first_line(error)
        raise user_error("vectors_lost", name=vectors.name, reason=reason) from error
    table.note_reading(vectors.name, vectors.most_words if vectors.is_capped else None, vectors.merged, skipped)
    return table


def _packed(table: OwnTable) -> bytes:
    state = {key: torch.as_tensor(value).cpu().contiguous() for key, value in table.state().items()}
    if skipped := _count(table, "file.vectors_skipped"):
        state["skipped"] = torch.tensor(skipped)
    return save(state)


def _count(table: OwnTable, key: str) -> int:
    """The number of words that one of the table's notes reports, or 0 if it has no such note."""
    return next((int(str(note.values["count"])) for note in table.notes if note.key == key), 0)
