"""Named workspaces for each owner. A change that the disk refuses waits in memory, and is tried again until it fits."""

import logging
import threading
import time
import weakref
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message
from sentemb_core.workspace.documents import Document
from sentemb_core.workspace.store.database import PAUSE_FACTOR
from sentemb_core.workspace.store.disk import DOCUMENT_COLUMNS, DiskStore
from sentemb_core.workspace.store.faults import StoreFault
from sentemb_core.workspace.store.files import StoredBytes
from sentemb_core.workspace.store.limits import StoreLimits
from sentemb_core.workspace.store.records import LONGEST_WORKSPACE_NAME, WorkspaceRecord, WorkspaceSummary, new_id

_RETRY_SECONDS = 5
_HOUR = 3600
_MOST_WAITING_BYTES = 10**9  # past this, a shared server forgets the unsaved work of visitors who have left


@dataclass
class _Unsaved:
    """A workspace whose latest changes are not on the disk."""

    record: WorkspaceRecord
    replaces: str  # the revision on the disk that the changes started from
    since: float  # when the tab that made them was opened
    columns: set[str] = field(default_factory=set)  # those that have changed
    revisions: set[str] = field(default_factory=set)  # those that have only ever been in memory
    fault: StoreFault | None = None
    paused_until: float = 0


class Store:
    """One server's view of a folder, which other servers may use too. It is safe to use from any thread.

    Every method takes the owner, and treats another owner's workspace exactly like one that does not exist. A fault of
    the disk is not raised, except by `erase`; `problem` describes it.
    """

    def __init__(self, folder: Path, limits: StoreLimits | None = None) -> None:
        self.folder, self.limits = folder.absolute(), limits or StoreLimits()
        self._disk = DiskStore(self.folder, self.limits)
        self._lock = threading.RLock()
        self._unsaved: dict[tuple[str, str], _Unsaved] = {}  # by owner and id
        self._last_saved: weakref.WeakValueDictionary[tuple[str, str], WorkspaceRecord] = weakref.WeakValueDictionary()
        self._moved: dict[str, str] = {}  # from a revision that never reached the disk to the id of its copy
        self._erased_at: dict[str, float] = {}
        self._cleared_at = 0.0
        self._closed = threading.Event()
        self.maintain()
        threading.Thread(target=_keep_maintaining, args=(weakref.ref(self), self._closed), daemon=True).start()

    def workspaces(self, owner: str) -> list[WorkspaceSummary]:
        """The owner's workspaces, with the last changed first."""
        return [each for each in self._summaries(owner) if each.deleted_at is None]

    def deleted(self, owner: str) -> list[WorkspaceSummary]:
        """The deleted workspaces that can still be restored."""
        return [each for each in self._summaries(owner) if each.deleted_at is not None]

    def latest(self, owner: str) -> str | None:
        """The id of the workspace that was last opened or changed."""
        found = max(self.workspaces(owner), key=lambda each: each.used_at, default=None)
        return found.id if found else None

    def usage(self, owner: str) -> int:
        """The bytes of the owner's workspaces. A file that several of them use is counted once."""
        with self._lock:
            records = [record for each in self.workspaces(owner) if (record := self._find(owner, each.id))]
        sizes = {digest: each.size for record in records for digest, each in record.attachments.items()}
        return sum(len(record.body) for record in records) + sum(sizes.values())

    def free_name(self, owner: str, name: str) -> str:
        """The name within the limit on length, and with a number after it if another workspace has it."""
        taken = {each.name for each in self.workspaces(owner)}
        name = " ".join(name.split())[:LONGEST_WORKSPACE_NAME].strip()
        numbered = (f"{name[: LONGEST_WORKSPACE_NAME - 6]} {number}" for number in count(2))
        return next(other for other in numbered if other not in taken) if name in taken else name

    def create(self, owner: str, name: str, document: Document) -> str:
        return self.add(owner, WorkspaceRecord(new_id(), _checked(name)).holding(document), time.time()).id

    def rename(self, owner: str, workspace_id: str, name: str) -> None:
        self._change(owner, workspace_id, name=_checked(name))

    def duplicate(self, owner: str, workspace_id: str, name: str) -> str:
        with self._lock:
            original, now = self._get(owner, workspace_id), time.time()
            copy = replace(original, id=new_id(), name=_checked(name), changed_at=now, deleted_at=None)
            return self.add(owner, replace(copy, revision=new_id(), used_at=original.used_at - 1e-3), now).id

    def delete(self, owner: str, workspace_id: str) -> None:
        """It can be restored for `KEPT_DAYS`, unless the owner's quota needs the room before then."""
        self._change(owner, workspace_id, deleted_at=time.time())

    def restore(self, owner: str, workspace_id: str) -> None:
        self._change(owner, workspace_id, deleted_at=None)

    def erase(self, owner: str) -> None:
        """Delete all of an owner's work for good. Their open tabs, on this server or another, save nothing more."""
        with self._lock:
            self._erased_at[owner] = now = time.time()
            self._unsaved = {key: unsaved for key, unsaved in self._unsaved.items() if key[0] != owner}
            try:
                self._disk.erase(owner, now)
            except StoreFault as fault:
                if self._disk.database.path.exists():  # otherwise the work was only ever in memory
                    raise user_error("store.not_erased", why=fault.explain(owner, self.folder)) from fault

    def problem(self, owner: str) -> Message | None:
        """Why some of the owner's work is not being saved, and what to do about it."""
        with self._lock:
            for (whose, _), unsaved in reversed(self._unsaved.items()):
                if whose == owner and unsaved.fault and unsaved.record.deleted_at is None:
                    why = unsaved.fault.explain(owner, self.folder)
                    return Message("store.workspace_not_saved", name=unsaved.record.name, why=why)
            with suppress(StoreFault):
                if self._disk.database.fault:
                    self._disk.erased_at(owner)  # any question tries to connect again
            fault = self._disk.database.fault
            return Message("store.not_saved", why=fault.explain(owner, self.folder)) if fault else None

    def is_readable(self, owner: str) -> bool:
        """If it is not, a workspace that is missing from the list may still be on the disk."""
        with self._lock, suppress(StoreFault):
            self._disk.summaries(owner)
            return True
        return False

    def maintain(self) -> None:
        """Try again to save what waits in memory, and once an hour clear away what has expired."""
        with self._lock:
            self._retry(list(self._unsaved))
            if (now := time.time()) - self._cleared_at > _HOUR:
                self._forget_abandoned(now)
                self._cleared_at = now
                with suppress(StoreFault):
                    self._disk.clear_away(now)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._retry(list(self._unsaved))
            self._disk.database.close()

    # What `Autosave` uses. `since` is the time at which its tab was opened.

    def open(self, owner: str, workspace_id: str) -> WorkspaceRecord:
        with self._lock:
            record = self._get(owner, workspace_id)
        if record.deleted_at is not None:
            raise user_error("store.unknown")
        return record

    def note_visit(self, owner: str, workspace_id: str) -> None:
        with suppress(SentembError):  # it has just been erased
            self._change(owner, workspace_id, used_at=time.time())

    def intact(self, owner: str, record: WorkspaceRecord) -> WorkspaceRecord:
        """The record without the attachments whose files are missing or altered."""
        attachments = {
            digest: attachment
            for digest, attachment in record.attachments.items()
            if not isinstance(attachment.read, StoredBytes)
            or attachment.read.rescued is not None
            or self._disk.files.is_intact(owner, digest)
        }
        return replace(record, attachments=attachments)

    def add(self, owner: str, record: WorkspaceRecord, since: float) -> WorkspaceRecord:
        with self._lock:
            self._write(owner, record, DOCUMENT_COLUMNS, "", since)
            return record

    def was_erased(self, owner: str, since: float) -> bool:
        with self._lock, suppress(StoreFault):
            return self._erased_at.get(owner, 0) >= since or self._disk.erased_at(owner) >= since
        return False

    def current(self, owner: str, known: WorkspaceRecord, since: float) -> WorkspaceRecord:
        """The latest revision of a workspace that a tab has open.

        If the disk no longer has the workspace, the latest revision in memory is put back. The id is another if the
        tab's changes waited in memory while another server changed the workspace.
        """
        with self._lock:
            self._retry([key for key in self._unsaved if key[0] == owner])
            if known.revision in self._moved:
                known = replace(known, id=self._moved[known.revision])
            if found := self._find(owner, known.id):
                return found
            last = self._last_saved.get((owner, known.id), known)
            files = {digest: known.attachments.get(digest, each) for digest, each in last.attachments.items()}
            self._write(owner, replace(last, attachments=files), (), last.revision, since)
            return last

    def save(self, owner: str, record: WorkspaceRecord, document: Document, since: float) -> WorkspaceRecord | None:
        """Store the revision after `record`. Returns None, and stores nothing, if `record` is no longer the latest."""
        saved = record.holding(document)
        with self._lock:
            if unsaved := self._unsaved.get((owner, record.id)):
                if unsaved.record.revision != record.revision or unsaved.record.deleted_at is not None:
                    return None
                saved = replace(saved, name=unsaved.record.name)
            return saved if self._write(owner, saved, {*DOCUMENT_COLUMNS, "used_at"}, record.revision, since) else None

    def _summaries(self, owner: str) -> list[WorkspaceSummary]:
        with self._lock:
            found: dict[str, WorkspaceSummary] = {}
            with suppress(StoreFault):
                found = {each.id: each for each in self._disk.summaries(owner)}
            found |= {key[1]: unsaved.record.summary() for key, unsaved in self._unsaved.items() if key[0] == owner}
        return sorted(found.values(), key=lambda each: -each.changed_at)

    def _find(self, owner: str, workspace_id: str) -> WorkspaceRecord | None:
        if unsaved := self._unsaved.get((owner, workspace_id)):
            return unsaved.record
        with suppress(StoreFault):
            return self._disk.read(owner, workspace_id)
        return None

    def _get(self, owner: str, workspace_id: str) -> WorkspaceRecord:
        if not (workspace_id.isascii() and (found := self._find(owner, workspace_id))):
            raise user_error("store.unknown")
        return found

    def _change(self, owner: str, workspace_id: str, **values: Any) -> None:
        with self._lock:
            since, record = time.time(), self._get(owner, workspace_id)
            self._write(owner, replace(record, **values), values, record.revision, since)
            self._retry([key for key in self._unsaved if key[0] == owner])  # a deletion may have made room

    def _write(self, owner: str, record: WorkspaceRecord, columns: Iterable[str], replaces: str, since: float) -> bool:
        """Write a change, or leave it waiting. Returns False if another change to the workspace came first."""
        if self._erased_at.get(owner, 0) >= since:
            return False
        key = owner, record.id
        unsaved = self._unsaved.setdefault(key, _Unsaved(record, replaces, since))
        unsaved.record = record
        unsaved.columns.update(columns)
        if "body" in columns:
            unsaved.revisions.add(record.revision)
            self._last_saved[key] = record
        return self._flush(key)

    def _retry(self, keys: Iterable[tuple[str, str]]) -> None:
        for key in keys:
            if key in self._unsaved:
                self._flush(key)

    def _flush(self, key: tuple[str, str]) -> bool:
        owner, unsaved, started = key[0], self._unsaved[key], time.monotonic()
        if started < unsaved.paused_until and not self._closed.is_set():
            return True
        try:
            outcome = self._disk.write(owner, unsaved.record, unsaved.columns, unsaved.replaces, unsaved.since)
        except StoreFault as fault:
            self._keep_waiting(owner, unsaved, fault, started)
            return True
        del self._unsaved[key]
        if outcome != "written":
            self._last_saved.pop(key, None)
        if outcome == "outdated" and unsaved.fault:  # its tab takes it for saved, and may be closed by now
            copy = replace(unsaved.record, id=new_id(), name=copy_name(unsaved.record.name, "en"))
            self._moved |= dict.fromkeys(unsaved.revisions, copy.id)
            self.add(owner, copy, unsaved.since)
            return True
        return outcome == "written"

    def _keep_waiting(self, owner: str, unsaved: _Unsaved, fault: StoreFault, started: float) -> None:
        if not (unsaved.fault and unsaved.fault.kind == fault.kind) and fault.kind != "owner_quota":
            logging.getLogger(__name__).warning("Work is not being saved. %s", fault.explain("", self.folder))
        unsaved.fault = StoreFault(fault.kind, fault.detail)  # without the traceback, which holds the work in memory
        if not fault.kind.endswith("quota"):
            unsaved.paused_until = time.monotonic() + PAUSE_FACTOR * (time.monotonic() - started)
        elif unsaved.replaces:  # a new name, a visit and a deletion need no room
            with suppress(StoreFault):
                self._disk.write(owner, unsaved.record, unsaved.columns - DOCUMENT_COLUMNS, "", unsaved.since)

    def _forget_abandoned(self, now: float) -> None:
        size = sum(unsaved.record.summary().size for unsaved in self._unsaved.values())
        for key, unsaved in sorted(self._unsaved.items(), key=lambda item: item[1].record.used_at):
            if key[0] and size > _MOST_WAITING_BYTES and unsaved.record.used_at < now - _HOUR:
                size -= self._unsaved.pop(key).record.summary().size


def copy_name(name: str, language: str, key: str = "store.copy_name") -> str:
    """A name for a copy of a workspace, within the limit on names."""
    room = LONGEST_WORKSPACE_NAME - len(Message(key, name="").render(language))
    return Message(key, name=name[:room]).render(language)


def _checked(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().replace("\0", " ").split())
    if not 0 < len(name) <= LONGEST_WORKSPACE_NAME:
        raise user_error("store.name", most=LONGEST_WORKSPACE_NAME)
    return name


def _keep_maintaining(reference: "weakref.ref[Store]", closed: threading.Event) -> None:
    while not closed.wait(_RETRY_SECONDS) and (store := reference()):
        store.maintain()
        del store
