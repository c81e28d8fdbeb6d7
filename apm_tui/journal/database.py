"""The SQLite file: private and shared by running copies. If it cannot be written, memory stands in for it."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from apm_tui.journal.migrations import NewerJournalError, checked_format, migrate, needs_upgrade, upgrade

T = TypeVar("T")

_WAIT_SECONDS = 0.5


class LockedError(Exception):
    """Another program holds the file. Nothing was written, so the work can be tried again."""


class FileRevision(NamedTuple):
    """The state of the file. It differs once another process has written to the file, or it has been replaced."""

    openings: int
    data_version: int


class Database:
    """A journal's SQLite file, opened when first needed. Use it from one thread. Methods raise LockedError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notice = ""  # what the user should know about the file
        self.is_saved = True  # False once memory stands in for the file
        self.newer_format: NewerJournalError | None = None  # set once the file is found to be a later release's
        self._connection: sqlite3.Connection | None = None
        self._openings = self._inode = 0

    def read(self, work: Callable[[sqlite3.Connection], T], absent: T) -> T:
        """What `work` reads, or `absent` if there is no file. Reading never creates it."""
        if self._connection is None and not os.path.exists(self.path):
            return absent
        return self._attempt(work)

    def write(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """Run `work` in one transaction."""

        def transaction(connection: sqlite3.Connection) -> None:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                checked_format(connection, self.path)
                work(connection)

        self._attempt(transaction)

    def revision(self) -> FileRevision:
        def read_data_version(connection: sqlite3.Connection) -> int:
            checked_format(connection, self.path)  # a later release may upgrade the file while this one runs
            return int(connection.execute("PRAGMA data_version").fetchone()[0])

        data_version = self.read(read_data_version, 0)
        return FileRevision(self._openings, data_version)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T:
        for _ in range(2):
            try:
                self._connection = self._connection or self._open()
                return work(self._connection)
            except NewerJournalError as error:
                self.newer_format = error
                self._go_on_in_memory(error)
            except (sqlite3.Error, OSError) as error:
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
        with closing(_connect(self.path)) as connection:
            if needs_upgrade(connection, self.path):
                upgrade(connection, self.path)
        connection = _connect(self.path)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -200")  # KB; what is read often is in memory already
        return connection

    def _set_aside(self) -> bool:
        """Rename a damaged file, so that a new one can begin. Returns False if that fails."""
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
        self.close()
        self._connection, self.is_saved = self._copy_in_memory(), False
        self.notice = (
            f"The journal cannot be saved ({getattr(error, 'strerror', None) or error}); marks last until you quit"
        )

    def _copy_in_memory(self) -> sqlite3.Connection:
        """What the file holds, in the latest format. It is empty if the file can't be read."""
        memory = _connect(":memory:")
        with (
            suppress(sqlite3.Error, NewerJournalError),
            closing(_connect(f"{self.path.absolute().as_uri()}?mode=ro")) as file,
        ):
            # Take the read lock first: a backup would wait for ever on a file that another program has locked.
            file.execute("BEGIN")
            checked_format(file, self.path)
            file.backup(memory)
            migrate(memory)
            return memory
        memory.close()
        migrate(memory := _connect(":memory:"))
        return memory


def _connect(target: Path | str) -> sqlite3.Connection:
    """Open a path, or an SQLite URI given as text."""
    is_uri = isinstance(target, str)
    return sqlite3.connect(target, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=is_uri)


def _code(error: Exception) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
