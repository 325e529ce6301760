"""The class's SQLite file, which lies beside the store. docs/file-formats.md describes its tables."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.workspace.store.database import Database, Schema
from sentemb_core.workspace.store.faults import StoreFault

_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE teachers (owner TEXT PRIMARY KEY, secret_digest TEXT NOT NULL)",
    """CREATE TABLE polls (
        id INTEGER PRIMARY KEY AUTOINCREMENT, lesson TEXT NOT NULL, language TEXT NOT NULL, choices INTEGER NOT NULL,
        opened_at REAL NOT NULL, state TEXT NOT NULL)""",
    """CREATE TABLE votes (
        poll INTEGER NOT NULL REFERENCES polls ON DELETE CASCADE, voter TEXT NOT NULL, choice INTEGER NOT NULL,
        PRIMARY KEY (poll, voter)) WITHOUT ROWID""",
    "CREATE TABLE exercises (id TEXT PRIMARY KEY, body TEXT NOT NULL)",
    """CREATE TABLE hand_ins (
        id TEXT PRIMARY KEY, owner TEXT, audience TEXT NOT NULL, sent_at REAL NOT NULL, name TEXT NOT NULL,
        comment TEXT NOT NULL, browser TEXT NOT NULL, exercise TEXT NOT NULL, attempt INTEGER NOT NULL,
        summary TEXT NOT NULL, content BLOB NOT NULL)""",
    "CREATE INDEX hand_ins_by_owner ON hand_ins (owner)",
)
_SCHEMA = Schema("class.sqlite", int.from_bytes(b"SEMC"), [_VERSION_1])


class ClassRecords:
    """Transactions on the file, for any thread. A fault of the disk is raised as a `SentembError` without any path."""

    def __init__(self, folder: Path) -> None:
        self._database, self._lock = Database(folder.absolute(), schema=_SCHEMA), threading.RLock()
        self._last_fault = ""

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._guarded(), self._database.reading() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._guarded(), self._database.writing() as connection:
            yield connection

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except StoreFault as fault:
                if fault.kind != self._last_fault:  # every open page asks again within seconds
                    logging.getLogger(__name__).warning("%s cannot be used: %s", self._database.path, fault)
                self._last_fault = fault.kind
                raise user_error("class.records", cause=Message(f"store.server_cause.{fault.kind}")) from fault
