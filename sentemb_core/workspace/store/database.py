"""An SQLite file with versioned tables, by default the store's. Whatever goes wrong is raised as a `StoreFault`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sentemb_core.workspace.store.faults import StoreFault, fault_of

DATABASE_NAME = "workspaces.sqlite"
LOCK_SECONDS = 1.0  # how long a write waits for another server's
PAUSE_FACTOR = 5  # after a failure, the next try waits this many times as long as the failed one took


class Schema(NamedTuple):
    """What kind of file a `Database` is."""

    file_name: str
    application_id: int
    # Each entry brings the tables from one version to the next. Add an entry; never change one that has been released.
    migrations: list[tuple[str, ...]]


_MIGRATIONS: list[tuple[str, ...]] = [
    (
        """CREATE TABLE workspaces (
            owner TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL,
            changed_at REAL NOT NULL, used_at REAL NOT NULL, deleted_at REAL,
            revision TEXT NOT NULL, version INTEGER NOT NULL, body BLOB NOT NULL,
            PRIMARY KEY (owner, id))""",
        """CREATE TABLE files (
            owner TEXT NOT NULL, digest TEXT NOT NULL, size INTEGER NOT NULL, unused_since REAL,
            PRIMARY KEY (owner, digest))""",
        """CREATE TABLE uses (
            owner TEXT NOT NULL, workspace TEXT NOT NULL, digest TEXT NOT NULL,
            PRIMARY KEY (owner, workspace, digest),
            FOREIGN KEY (owner, workspace) REFERENCES workspaces ON DELETE CASCADE)""",
        "CREATE TABLE erasures (owner TEXT PRIMARY KEY, erased_at REAL NOT NULL)",
    ),
]
_STORE = Schema(DATABASE_NAME, int.from_bytes(b"SEMB"), _MIGRATIONS)


class Database:
    """One connection, which is opened again after a fault. It is for one thread at a time."""

    def __init__(self, folder: Path, files_folder: Path | None = None, schema: Schema = _STORE) -> None:
        self.path, self._schema = folder / schema.file_name, schema
        self.fault: StoreFault | None = None  # why there is no connection
        self._files_folder = files_folder
        self._connection: sqlite3.Connection | None = None
        self._last_seen: tuple[int, int] | None = None  # the stamp after this connection's last use
        self._paused_until = 0.0

    @contextmanager
    def writing(self, *, despite_pause: bool = False) -> Iterator[sqlite3.Connection]:
        """A transaction during which no other server writes to the tables or the files."""
        if despite_pause:
            self._paused_until = 0
        with self.connected() as connection, self._transaction(connection, "IMMEDIATE"):
            yield connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A transaction that only reads. It also works on a disk that is full or read-only."""
        try:
            with self.connected():
                pass
        except StoreFault as fault:
            if fault.kind in ("damaged", "newer"):
                raise
            try:
                with closing(self._read_only(timeout=0)) as connection, self._transaction(connection):
                    yield connection
            except (OSError, sqlite3.Error):
                raise fault from None
        else:
            with self.connected() as connection, self._transaction(connection):
                yield connection

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        """The connection, outside any transaction. A folder that has been removed is made again."""
        started = time.monotonic()
        if self.fault and started < self._paused_until:
            raise StoreFault(self.fault.kind, self.fault.detail)
        try:
            if self._connection is None or self._stamp() != self._last_seen:
                self.close()
                self._open()
                self._last_seen = self._stamp()
            assert self._connection
            self.fault = None
            yield self._connection
            self._last_seen = self._stamp()
        except (OSError, sqlite3.Error) as error:
            raise self._failed(fault_of(error), started) from error
        except StoreFault as fault:
            if fault.kind in ("damaged", "newer"):
                self._failed(fault, started)
            raise

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _stamp(self) -> tuple[int, int] | None:
        """It changes if the file is removed, replaced or written to, which an open connection would not notice."""
        with suppress(FileNotFoundError):
            found = self.path.stat()
            return found.st_ino, found.st_mtime_ns
        return None

    def _failed(self, fault: StoreFault, started: float) -> StoreFault:
        self.close()
        now = time.monotonic()
        self.fault, self._paused_until = fault, now + PAUSE_FACTOR * (now - started)
        return fault

    def _open(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self.path.touch(mode=0o600, exist_ok=False)  # SQLite gives its other files the same mode
        except FileExistsError:
            self._check_without_writing()
        connection = self._connection = _connect(self.path, "mode=rw", LOCK_SECONDS)
        # With these two, a commit waits for no disk. A power cut can lose the last commits, but damages nothing.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")
        if self._version(connection) < len(self._schema.migrations):
            with self._transaction(connection, "IMMEDIATE") as version:  # another server may just have done it
                for statement in (statement for step in self._schema.migrations[version:] for statement in step):
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {self._schema.application_id}")
                connection.execute(f"PRAGMA user_version = {len(self._schema.migrations)}")

    def _check_without_writing(self) -> None:
        """Refuse a store that is damaged or newer. Even closing a connection that can write would change its file."""
        had_files = self._files_folder is not None and self._files_folder.exists()
        with closing(self._read_only(LOCK_SECONDS)) as connection, self._transaction(connection) as version:
            if version == 0:
                is_ours = not had_files and not connection.execute("SELECT 1 FROM sqlite_schema").fetchone()
            else:
                is_ours = connection.execute("PRAGMA application_id").fetchone() == (self._schema.application_id,)
            if not is_ours or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise StoreFault("damaged")

    def _read_only(self, timeout: float) -> sqlite3.Connection:
        connection = _connect(self.path, "mode=ro", timeout)
        try:
            connection.execute("PRAGMA user_version")
        except sqlite3.Error as error:
            connection.close()
            log_size = 0
            with suppress(FileNotFoundError):
                log_size = Path(f"{self.path}-wal").stat().st_size
            if log_size or fault_of(error).kind not in ("full", "unwritable"):
                raise
            return _connect(self.path, "immutable=1", timeout)  # a reader otherwise needs to make two files
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._schema.migrations):
            raise StoreFault("newer")
        return version

    @contextmanager
    def _transaction(self, connection: sqlite3.Connection, kind: str = "DEFERRED") -> Iterator[int]:
        """Give the version of the tables. It is checked each time, because a newer server may share the folder."""
        connection.execute(f"BEGIN {kind}")
        with connection:
            yield self._version(connection)


def _connect(path: Path, options: str, timeout: float) -> sqlite3.Connection:
    address = f"{path.as_uri()}?{options}"
    return sqlite3.connect(address, timeout, uri=True, isolation_level=None, check_same_thread=False)
