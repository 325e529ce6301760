"""Makes one of a visitor's own methods from uploaded vectors. Their texts may come in a second file."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from sentemb_core.catalogue.outside import from_read_vectors
from sentemb_core.errors import SentembError
from sentemb_core.files.sentence_vectors import SentenceVectors, read_vector_uploads
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.text.lines import MAX_CHARACTERS
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.method_files import own_method
from sentemb_core.workspace.visitor import Visitor

# The reader's errors for half of a pair of files, with what to say instead.
_HALVES = {"error.vectors_without_texts": "outside.needs_texts", "error.no_sentence_vectors": "outside.needs_vectors"}


@dataclass
class VectorUpload:
    """A file that has arrived, an earlier one that waits for its other half, and what came of the last one."""

    arrived: tuple[str, bytes] | None = None
    outcome: SentembError | Message | None = None
    _waiting: tuple[str, bytes, str] | None = None  # with the key of the message that says which half it is

    def add(self, name: str, content: bytes) -> None:
        self.arrived = name, content

    def read_into(self, visitor: Visitor) -> None:
        """Read the file that has arrived. If the vectors and their texts are now both here, add the method."""
        arrived, self.arrived = self.arrived, None
        try:
            if arrived and (found := self._read(*arrived)):
                self.outcome = _add_method(visitor, *found)
        except SentembError as error:
            self.outcome = SentembError(error.message)  # a traceback would keep the file in memory

    def _read(self, name: str, content: bytes) -> tuple[str, SentenceVectors] | None:
        """Return the name of the file of vectors, and what was read, or None if the other half is still to come."""
        waiting, self._waiting = self._waiting, None
        try:
            return name, read_vector_uploads({name: content})
        except SentembError as error:
            if (half := _HALVES.get(getattr(error.message, "key", ""))) is None:
                raise
        if waiting is None or waiting[2] == half:
            self._waiting, self.outcome = (name, content, half), Message(half, name=name[:200])
            return None
        vectors_name = name if half == "outside.needs_texts" else waiting[0]
        return vectors_name, read_vector_uploads({waiting[0]: waiting[1], name: content})


def _add_method(visitor: Visitor, file_name: str, read: SentenceVectors) -> Message:
    name = PureWindowsPath(file_name).name.partition(".")[0]
    read = read._replace(texts=[text[:MAX_CHARACTERS] for text in read.texts])  # as the pages cut their data
    method = from_read_vectors(read, name)
    with visitor.undoable(Message("outside.vectors_opened", name=file_name[:200])):
        method_id = visitor.keep_method(own_method(method, name))
        has_column = visitor.choose_method(method_id)
        texts = _offer_texts(visitor, method, file_name, read)
    facts = {"name": visitor.user_methods[method_id].name, "count": len(read.texts), "width": read.vectors.shape[1]}
    return Message("outside.vectors_added" if has_column else "outside.vectors_no_room", texts=texts, **facts)


def _offer_texts(visitor: Visitor, method: Method, name: str, read: SentenceVectors) -> Message:
    """Make the texts the data of Corpus and Evaluate, unless the method can encode what is there and adds no label."""
    data = visitor.workspace.data
    with suppress(SentembError):
        if (in_use := data_sets.collection_in_use(data)) and not (read.labels and in_use.kind == "sentences"):
            method.before_encoding(in_use.sentences)
            return Message("outside.fits_data")
    rows = Collection(name, tuple(read.texts), tuple(range(1, len(read.texts) + 1)))
    try:
        data_set = data_sets.data_set_of(replace(rows, labels=tuple(read.labels)) if read.labels else rows)
        data_sets.collection_of(data_set)  # the pages have limits of their own for texts
        data_sets.add(data, data_set)
    except SentembError as error:
        return Message("outside.texts_refused", reason=error.message)
    return Message("outside.texts_added")
