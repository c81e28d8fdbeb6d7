"""The SQLite file: private, versioned, shared by running copies, and never a reason to stop."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# One entry for each format version. A later one is appended; none is ever edited.
MIGRATIONS = (
    (
        "CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, at REAL, kind TEXT, subject TEXT,"
        " lane TEXT, slot TEXT, material TEXT, detail TEXT)",
        "CREATE TABLE versions "
        "(id INTEGER PRIMARY KEY, run TEXT, name TEXT, at REAL, hash TEXT, size INTEGER, text TEXT)",
        "CREATE INDEX versions_by_name ON versions (run, name, id, hash, size)",
        "CREATE TABLE facts (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name))",
    ),
)
_WAIT_SECONDS = 0.5


class NewerFormatError(Exception):
    pass


class LockedError(Exception):
    """Another program holds the file. Nothing was written, so the work can be tried again."""


class Stamp(NamedTuple):
    """Differs once another copy has written, or the file is another."""

    openings: int
    data_version: int


class Database:
    """Use it from one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notice = ""
        self.is_saved = True
        self._connection: sqlite3.Connection | None = None
        self._openings = self._inode = 0

    def read(self, work: Callable[[sqlite3.Connection], T], absent: T) -> T:
        """Reading never creates the file."""
        if self._connection is None and not os.path.exists(self.path):
            return absent
        return self._attempt(work)

    def write(self, work: Callable[[sqlite3.Connection], object]) -> None:
        def transaction(connection: sqlite3.Connection) -> None:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                work(connection)

        self._attempt(transaction)

    def stamp(self) -> Stamp:
        data_version = self.read(lambda connection: connection.execute("PRAGMA data_version").fetchone()[0], 0)
        return Stamp(self._openings, data_version)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T:
        for _ in range(2):
            try:
                self._connection = self._connection or self._open()
                return work(self._connection)
            except (sqlite3.Error, OSError, NewerFormatError) as error:
                if _code(error) == sqlite3.SQLITE_BUSY:
                    raise LockedError from error
                if not self.is_saved:
                    raise
                is_damaged = _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
                if not (is_damaged and self._set_aside()):
                    self._go_on_in_memory(error)
        return work(self._connection or self._open())

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        self._inode = self.path.stat().st_ino
        self._openings += 1
        connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA cache_size = -200")  # KB; what is read often is in memory already
            _migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _set_aside(self) -> bool:
        self.close()
        aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        try:
            if not self.path.exists() or self.path.stat().st_ino != self._inode:
                return True  # another running copy has done it, and may have begun a new one
            self.path.rename(aside)
        except OSError:
            return False
        self.notice = f"The journal was damaged; it is kept as {aside}"
        return True

    def _go_on_in_memory(self, error: Exception) -> None:
        memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        with suppress(sqlite3.Error):
            # A backup would wait for ever on a file that another program has locked.
            if self._connection and self._connection.execute("SELECT count(*) FROM facts").fetchone():
                self._connection.backup(memory)
        self.close()
        _migrate(memory)
        self._connection, self.is_saved = memory, False
        self.notice = (
            f"The journal cannot be saved ({getattr(error, 'strerror', None) or error}); marks last until you quit"
        )


def _code(error: Exception) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _migrate(connection: sqlite3.Connection) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if version() > len(MIGRATIONS):
        raise NewerFormatError("a newer apm-tui wrote it")
    if version() < len(MIGRATIONS):
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for statements in MIGRATIONS[version() :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
