"""Opens a folder of Parquet parts from `sentemb embed`: its texts as a data set, and the method that encoded them."""

from pathlib import Path

from sentemb_core.analysis.saved_vectors import saved_vectors
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.loading import load, method_from_saved
from sentemb_core.errors import SentembError
from sentemb_core.files import vector_parts
from sentemb_core.files.source import page_limits
from sentemb_core.messages import Message
from sentemb_core.models.identity import identity_of
from sentemb_core.models.method import Method
from sentemb_core.models.storage import read_method
from sentemb_core.runtime.access import running_access
from sentemb_core.runtime.devices import choose_device
from sentemb_core.runtime.disk_cache import OwnerCache, disk_budget
from sentemb_core.runtime.memory import MB
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.method_files import own_method
from sentemb_core.workspace.own_entries import absent_models
from sentemb_core.workspace.parts.data_sets import Slot
from sentemb_core.workspace.visitor import Visitor

_BYTES_BESIDE_A_VECTOR = 200  # its key, its indexes and unused room in the cache's file


def open_parts(folder: Path, visitor: Visitor, slot: Slot, disk: OwnerCache) -> list[Message]:
    """Add the texts and the method to the visitor's workspace, and return what there is to say about that.

    The vectors are copied to the disk cache, where the pages find them as if they had encoded the texts themselves.
    """
    record = vector_parts.read_record(folder)
    collection = vector_parts.read_texts(folder, record, page_limits())
    data_sets.add(visitor.workspace.data, data_sets.data_set_of(collection), slot)
    notes = [Message("parts.incomplete")] if any(source.rows is None for source in record.sources.values()) else []
    try:
        if (method := _saved_method(folder)) is None:
            return [*notes, Message("parts.only_texts")]
        is_in_catalogue = method.id in BY_ID and BY_ID[method.id].recipe == method.recipe
        if is_in_catalogue and identity_of(load(method.id)) == identity_of(method):
            method_id = method.id
        else:
            method_id = visitor.keep_method(own_method(method, f"{method.id} ({folder.name})"))
        key = "parts.method_added" if visitor.choose_method(method_id) else "parts.method_no_room"
        notes.append(Message(key, name=visitor.entry(method_id).text("name")))
        running = method.with_precision(visitor.workspace.data.precision)
        # Exact vectors may stand for rounded ones, but not the other way round.
        is_precise_enough = record.settings.get("precision") is None or running.number_type != "float32"
        if record.vectors_by == identity_of(method) and is_precise_enough:
            reader = running.for_role(record.settings.get("role"))
            notes += _copy_vectors(folder, reader, len(collection.texts), disk)
    except SentembError as error:
        notes.append(Message("parts.method_failed", reason=error.message))
    return notes


def _saved_method(folder: Path) -> Method | None:
    """It is None if no method was saved, or if its model is not here or is not allowed on this server."""
    if not (place := folder / vector_parts.METHOD_FOLDER).is_dir():
        return None
    saved = read_method(place)
    is_allowed = all(running_access().allows_model(each.model) for each in saved.recipe.each if each.model)
    return method_from_saved(saved, place, choose_device()) if is_allowed and not absent_models(saved.recipe) else None


def _copy_vectors(folder: Path, method: Method, rows: int, disk: OwnerCache) -> list[Message]:
    """A method that is quick to run again is never kept on disk. Return a note if the cache is too small."""
    if (saved := saved_vectors(method, disk)) is None:
        return []
    width = method.encode([]).shape[1]
    if (needed := rows * (4 * width + _BYTES_BESIDE_A_VECTOR)) > disk_budget():
        return [Message("parts.cache_too_small", needed=needed // MB + 1)]
    for texts, vectors in vector_parts.read_vectors(folder, width):
        saved.write(texts, vectors)
    return []
