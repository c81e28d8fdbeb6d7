"""Reads chats from OpenCode's database, whose rows change in place. Its other tables hold credentials."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import ClassVar, NamedTuple

from apm_tui.assistants.transcripts.json_lines import MISSHAPEN
from apm_tui.assistants.transcripts.stamps import FileStamps, Stamp
from apm_tui.assistants.transcripts.transcript import Gap, Transcript

_TABLES = ("sqlite_master", "session", "message", "part", "session_v2", "session_message", "session_part")
_LATE_ROWS_MS = 5_000  # a row may be saved after one that is stamped later


def _only_chats(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that can read the chats and nothing else. In WAL mode a reader holds up no writer."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        database.set_authorizer(_only_chats)
        yield database


class SessionRow(NamedTuple):
    id: str
    parent: str | None
    folder: str
    title: str | None
    created_ms: int
    updated_ms: int


class SessionReader:
    """A subclass names the tables of one version of OpenCode, and says what to take from their rows."""

    sessions_table: ClassVar[str]
    row_tables: ClassVar[tuple[str, ...]]  # those that hold a session's content

    def __init__(self, path: Path, session: SessionRow) -> None:
        self.path, self.session = path, session
        self._updated_ms = 0
        self.forget()

    def begin(self) -> None:
        """Set up what the version keeps between readings."""

    def read_rows(self, database: sqlite3.Connection, since_ms: int) -> None:
        """Take the rows that changed since then. Some of them were taken before."""
        raise NotImplementedError

    def note_last_change(self, database: sqlite3.Connection) -> None:
        """A session's own row does not change with each of its messages."""
        for table in self.row_tables:
            query = f"SELECT max(time_updated) FROM {table} WHERE session_id = ?"
            self._updated_ms = max(self._updated_ms, database.execute(query, (self.session.id,)).fetchone()[0] or 0)

    def stamp(self, stamps: FileStamps) -> Stamp:
        return Stamp(max(self._updated_ms, self.session.updated_ms) * 1_000_000, size=0, mode=0)

    def read(self) -> Transcript:
        chat = self.transcript
        chat.named(self.session.title or "")
        try:
            with opened(self.path) as database:
                database.execute("BEGIN")  # so that all tables are seen at one moment
                self.read_rows(database, self._read_up_to_ms - _LATE_ROWS_MS)
            chat.fault, chat.revision = "", chat.revision + 1
        except (sqlite3.Error, *MISSHAPEN) as error:
            chat.fault = f"{self.path.name} cannot be read: {error}"
        return chat

    def forget(self) -> None:
        session = self.session
        self.transcript = Transcript("opencode", session.id, session.parent or "", folder=session.folder)
        self.transcript.recorded(session.created_ms / 1000)
        self._read_up_to_ms = 0
        self._taken: dict[str, int] = {}  # the hash of each row's data, by its id
        self.begin()

    def take_row(self, row_id: str, updated_ms: int, data: str, take: Callable[[bool], None]) -> None:
        """Call `take` if the row has changed, telling it whether the row is new."""
        if self._taken.get(row_id) == hash(data):
            return
        is_new, self._taken[row_id] = row_id not in self._taken, hash(data)
        self._read_up_to_ms = max(self._read_up_to_ms, updated_ms)
        self.transcript.latest = max(self.transcript.latest, updated_ms / 1000)
        try:
            take(is_new)
        except MISSHAPEN:
            self.transcript.gaps.append(Gap(updated_ms / 1000, f"a row of {self.path.name} is not understood"))
