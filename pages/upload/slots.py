"""Reads files into the workspace's data sets. A callback only leaves a request, which the next run carries out."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from pages.state import data_in_use
from pages.state.visitor import visitor
from pages.ui.text import say
from pages.ui.widgets import mirror, widget_key
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.layout import ROLES, Choices, TableLayout
from sentemb_core.messages import Message
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.parts.data_sets import (
    LONGEST_FILE_NAME,
    MAIN,
    TUNING,
    DataPart,
    DataSet,
    OriginalFile,
    RefusedFile,
    Slot,
)
from sentemb_core.workspace.visitor import Visitor

_NOT_CORRECTABLE = ("error.too_many_rows", "error.file_too_large", "error.file_kind", "error.web_page")


class FilePreview(NamedTuple):
    """What reading a file with its choices found, and why it failed, if it did."""

    file: OriginalFile
    layout: TableLayout
    error: SentembError | None = None
    splits: Sequence[str] = ()  # of a BEIR data set, which has no table, so its layout is empty


@dataclass
class UploadSlot:
    """One upload box with its preview. The data sets and choices are in the workspace; its messages are here.

    It refers to its visitor directly, because Streamlit may stop a run wherever it reads the session's state.
    """

    owner: Visitor
    name: Slot
    kind: DataKind | None = None
    error: SentembError | None = None  # of the last request, if there is nothing to correct
    notices: Sequence[Message] = ()
    request: Callable[[], None] | None = None
    page: str = ""  # the page on which it was last drawn
    _reading: threading.Lock = field(default_factory=threading.Lock)  # an interrupted run may still be reading
    _previews: list[FilePreview] = field(default_factory=list)  # of the data in use, and of a refused file

    @property
    def data(self) -> DataPart:
        return self.owner.workspace.data

    @property
    def data_id(self) -> str:
        return self.data.in_use.get(self.name, "")

    @property
    def data_set(self) -> DataSet | None:
        """The data set in use, unless that is a sample."""
        return self.data.sets.get(self.data_id)

    @property
    def refused(self) -> RefusedFile | None:
        return self.data.refused.get(self.name)

    @property
    def is_for_scoring(self) -> bool:
        """Whether it is on Evaluate or for fine-tuning, where the task and its columns stand outside the preview."""
        return self.page == "evaluate" or self.name == TUNING

    @property
    def takes_any_kind(self) -> bool:
        """Whether any data will do, including the samples. The other slots ask for one kind."""
        return self.name in (MAIN, TUNING)

    def mirror(self, name: str, texts: Iterable[str], value: object, choose: Callable[[Any], None]) -> dict[str, Any]:
        return mirror(widget_key(f"intake-{self.name}-{name}", texts), value, choose)

    def expand(self, is_open: bool) -> None:
        self.data.expanded[self.name] = is_open

    def dismiss(self) -> None:
        """Close the preview, and let go of a refused file."""
        self._forget_problems()
        self.data.expanded.pop(self.name, None)

    def use(self, data_id: str) -> None:
        self.data.in_use[self.name] = data_id
        self.dismiss()

    def run_request(self) -> None:
        """Carry out the pending request. The outcome is stored inside the spinner, as a rerun can interrupt its end."""
        with st.container(key=f"intake-work-{self.name}"):
            if self.request is None and not self._reading.locked() and not self._has_unexplained_refusal():
                return
            last_step = self.owner.undo_steps[-1:]
            with st.spinner(say("intake.reading")), self._reading:
                request, self.request = self.request, None
                if request is None and (refused := self.refused) and self._has_unexplained_refusal():
                    request = partial(self._read, refused.file, refused.corrects)
                if request:
                    self._forget_problems()
                    try:
                        request()
                    except SentembError as error:
                        self.error = _without_traceback(error)
        if self.owner.undo_steps[-1:] != last_step:  # the bar that offers Undo is drawn before the page
            st.rerun()

    def follow_page(self) -> None:
        """On another page the preview starts closed, unless it shows a file that waits to be corrected."""
        earlier, self.page = self.page, self.owner.workspace.page
        if earlier not in ("", self.page) and not self.refused:
            self.dismiss()

    def add_file(self, source: InputFile) -> None:
        """Read a new file, as part of a request. One that is in the list already is read with its earlier choices."""
        file = data_sets.original_of(source, self.kind)
        known = data_sets.find_file(self.data, file)
        if known is None or (earlier := self.data.sets[known].original) is None:
            data_sets.check_room(self.data)
            self._read(file, None)
            return
        # The new bytes take the place of the stored ones, which mends a data set whose files were lost.
        self.data.sets[known] = replace(self.data.sets[known], original=replace(earlier, content=file.content))
        self.use(known)
        self.expand(True)
        self.notices = [Message("data_sets.already_listed", name=self.data.sets[known].name)]

    def add_rows(self, collection: Collection) -> None:
        data_sets.add(self.data, data_sets.data_set_of(collection), self.name)
        self.expand(True)

    def corrector(self, file: OriginalFile) -> Callable[[Choices], None]:
        """A function that requests the file again with other choices. A late click still goes to this data set."""
        data_id = self.refused.corrects if self.refused else self.data_id

        def correct(choices: Choices) -> None:
            if len(choices.yes or "") > LONGEST_FILE_NAME:  # a workspace could not keep it
                choices = replace(choices, yes=None)
            wanted = None if choices.task else file.wanted  # a task takes the place of what Train once asked for
            self.request = partial(self._read, replace(file, choices=choices, wanted=wanted), data_id)

        return correct

    def set_documents(self, data_id: str, source: InputFile | None) -> None:
        """Add a file of documents to a search, or with None remove them, as part of a request."""
        if data_set := self.data.sets.get(data_id):
            changed, notes = data_sets.with_second_file(data_set, data_sets.original_of(source) if source else None)
            self._change(data_id, changed, "documents_added" if source else "documents_removed")
            self.notices = notes

    def accept_reading(self, data_id: str) -> None:
        """Close the question about a data set that has no original file, as part of a request."""
        if data_set := self.data.sets.get(data_id):
            self._change(data_id, data_sets.without_question(data_set), "corrected")

    def collection(self) -> Collection | None:
        """The data in use. Raises `SentembError` if it is lost and cannot be read again from its original file."""
        data_id, data_set = self.data_id, self.data_set
        try:
            if (found := data_in_use.collection(self.name)) or not data_id:
                return found
        except SentembError as error:
            if data_set:
                return self._recover(data_id, data_set, error)
        raise user_error("data_set_gone")

    def preview_of(self, file: OriginalFile) -> FilePreview:
        """How the file is read. After a restart this opens it again, but reads only its first rows."""
        if known := self._known_preview(file):
            return known
        try:
            table = data_sets.table_of(file)
            if not (splits := data_sets.splits_of(table)):
                table.detect_layout()
        except SentembError as error:
            return FilePreview(file, TableLayout(), _without_traceback(error))
        return self._remember(FilePreview(file, table.layout, splits=splits))

    def _read(self, file: OriginalFile, data_id: str | None) -> None:
        """Add the file, or correct the data set `data_id`. If other choices may mend a failure, keep the file."""
        table, earlier = data_sets.table_of(file), self.data.sets.get(data_id or "")
        layout, splits = table.layout, data_sets.splits_of(table)
        try:
            reading = data_sets.read_table(file, table, earlier.documents if earlier else None)
        except SentembError as error:
            has_choices = layout.encoding or layout.sheets or layout.names or len(splits) > 1
            if not has_choices or getattr(error.message, "key", "") in _NOT_CORRECTABLE:
                raise
            self.data.refused[self.name] = RefusedFile(file, data_id)
            self._remember(FilePreview(file, layout, _without_traceback(error), splits))
            self.expand(True)
        else:
            if data_id is None or earlier is None:
                data_sets.add(self.data, reading, self.name)
                self.expand(not self.is_for_scoring or _needs_a_look(layout))
            elif reading.rows == earlier.rows:
                data_sets.correct(self.data, data_id, reading)
            else:
                self._change(data_id, reading, "corrected")
            self._remember(FilePreview(file, layout, splits=splits))

    def _change(self, data_id: str, changed: DataSet, what: str) -> None:
        with self.owner.undoable(Message(f"data_sets.{what}", name=self.data.sets[data_id].name)):
            data_sets.correct(self.data, data_id, changed)

    def _recover(self, data_id: str, data_set: DataSet, cause: SentembError) -> Collection | None:
        """Read a data set whose rows are lost from its original file, and tell the visitor what happened."""
        lost = user_error("data_set_lost", name=data_set.name, reason=cause.message)
        if data_set.original is None:
            raise lost
        try:
            reading = data_sets.read_table(data_set.original, data_sets.table_of(data_set.original), data_set.documents)
        except SentembError:
            raise lost from None
        data_sets.correct(self.data, data_id, reading)
        if reading.rows != data_set.rows:  # the same rows again are no loss
            self.owner.losses.append(Message("data_sets.read_again", name=data_set.name, reason=cause.message))
        return data_in_use.collection(self.name)

    def _has_unexplained_refusal(self) -> bool:
        """After a restart, a refused file has to be read again to say what is wrong with it."""
        return bool(self.refused and not self._known_preview(self.refused.file))

    def _known_preview(self, file: OriginalFile) -> FilePreview | None:
        return next((preview for preview in self._previews if preview.file == file), None)

    def _remember(self, preview: FilePreview) -> FilePreview:
        others = [other for other in self._previews if bool(other.error) != bool(preview.error)]
        self._previews = [*others, preview]
        return preview

    def _forget_problems(self) -> None:
        self.error, self.notices = None, ()
        self.data.refused.pop(self.name, None)
        in_use = self.data_set and self.data_set.original
        self._previews = [preview for preview in self._previews if preview.file == in_use]


class _Slots(dict[Slot, UploadSlot]):
    """All of a visitor's upload boxes."""


def upload_slot(name: Slot, kind: DataKind | None = None) -> UploadSlot:
    return visitor().state_of(_Slots).setdefault(name, UploadSlot(weakref.proxy(visitor()), name, kind))


def _needs_a_look(layout: TableLayout) -> bool:
    """Whether the first rows are worth the room that they take from the scores. The columns are on show anyway."""
    return bool(layout.question or layout.doubts.keys() - ROLES or (layout.names and not layout.task))


def _without_traceback(error: SentembError) -> SentembError:
    """A traceback would keep the file and its rows in memory."""
    return SentembError(error.message)
