"""The journal's numbered formats, and bringing a file up to the latest without risk to what it holds."""

import sqlite3
from contextlib import closing
from pathlib import Path

from apm_tui import __version__
from apm_tui.journal import format_2


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in (
        "CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, at REAL, kind TEXT, subject TEXT,"
        " lane TEXT, slot TEXT, material TEXT, detail TEXT)",
        "CREATE TABLE versions "
        "(id INTEGER PRIMARY KEY, run TEXT, name TEXT, at REAL, hash TEXT, size INTEGER, text TEXT)",
        "CREATE INDEX versions_by_name ON versions (run, name, id, hash, size)",
        "CREATE TABLE facts (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name))",
    ):
        connection.execute(statement)


# The step to each format, from format 1 on. A later one is appended; a released one is never edited.
MIGRATIONS = (_create_tables, format_2.migrate)
FORMAT = len(MIGRATIONS)


class NewerJournalError(Exception):
    """A later release wrote the journal. The message names the file and the way out."""


def checked_format(connection: sqlite3.Connection, path: Path) -> int:
    """The number of the journal's format, which is 0 for an empty file. Raises NewerJournalError."""
    number = _format_of(connection)
    if number > FORMAT:
        raise NewerJournalError(
            f"a newer apm-tui wrote the journal {path} (format {number}; apm-tui {__version__} reads up to {FORMAT})."
            " Upgrade apm-tui, or move that file away to start without its marks"
        )
    return number


def migrate(connection: sqlite3.Connection) -> None:
    """Run the steps that the journal lacks, all in one transaction."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[_format_of(connection) :]:
            step(connection)
        connection.execute(f"PRAGMA user_version = {FORMAT}")


def needs_upgrade(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether the file has an earlier format, or its upgrade was cut short. Raises NewerJournalError."""
    return checked_format(connection, path) < FORMAT or _unmasked_backup(path).exists()


def upgrade(connection: sqlite3.Connection, path: Path) -> None:
    """Back the file up, migrate it, and clear secrets out of both. It stays locked until the connection is closed.

    The backup gets its final name last. So whenever the process is killed, the next one sees what is left to do.
    """
    connection.execute("BEGIN EXCLUSIVE")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    connection.execute("PRAGMA journal_size_limit = 0")  # or the rollback file would keep old pages after a commit
    connection.execute("COMMIT")
    number, backup = checked_format(connection, path), _unmasked_backup(path)
    if number == 1:
        _back_up(connection, backup)
    if number < FORMAT:
        migrate(connection)
    if backup.exists():
        connection.execute("VACUUM")  # free pages hold rows as they were
        _mask_backup(backup)


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _unmasked_backup(path: Path) -> Path:
    return path.with_name(f"{path.name}.format-1.unmasked")


def _back_up(connection: sqlite3.Connection, backup: Path) -> None:
    backup.unlink(missing_ok=True)
    backup.touch(mode=0o600)
    with closing(sqlite3.connect(backup)) as copy:
        connection.backup(copy)


def _mask_backup(backup: Path) -> None:
    try:
        with closing(sqlite3.connect(backup)) as connection:
            with connection:
                format_2.mask_format_1(connection)
            connection.execute("VACUUM")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise
        backup.unlink()  # a damaged backup restores nothing, and can't be masked
    else:
        backup.replace(backup.with_suffix(""))
