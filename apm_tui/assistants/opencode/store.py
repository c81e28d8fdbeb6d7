"""Finds OpenCode's chats, in opencode.db or, for a build of another channel, opencode-CHANNEL.db."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.opencode.database import SessionReader, SessionRow, opened
from apm_tui.assistants.opencode.version_1 import Version1Reader
from apm_tui.assistants.opencode.version_2 import Version2Reader
from apm_tui.assistants.transcripts.json_lines import MISSHAPEN, open_plain
from apm_tui.assistants.transcripts.stamps import MISSING, FileStamps
from apm_tui.assistants.transcripts.store import Store, StoreFault, TranscriptReader
from apm_tui.support.file_kinds import is_under

_VERSIONS: tuple[type[SessionReader], ...] = (Version1Reader, Version2Reader)
_SESSIONS = "SELECT id, parent_id, directory, title, time_created, time_updated FROM {} ORDER BY time_updated"
_MAY_BE_LIVE = 16  # of a project's newest sessions


class _Searched(NamedTuple):
    cache_key: object
    readers: dict[str, SessionReader]  # by session id
    fault: str = ""


class OpenCodeStore(Store):
    def __init__(self, stamps: FileStamps) -> None:
        super().__init__(stamps)
        self._searched: dict[Path, _Searched] = {}  # by database

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        self.faults = []
        found: list[TranscriptReader] = []
        for path in self._databases():
            searched = self._searched[path] = self._search(path, folders)
            found += searched.readers.values()
            if searched.fault:
                self.faults.append(StoreFault(searched.fault, is_of_project=bool(searched.readers)))
        return found

    def of_file(self, path: Path) -> list[TranscriptReader]:
        with open_plain(path) as file:
            if file.read(15) != b"SQLite format 3":
                return []
        return list(_readers(path, lambda folder: True, {}).values())

    def _databases(self) -> list[Path]:
        home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
        self.stamps.of(str(home))
        named = os.environ.get("OPENCODE_DB")
        paths = [home / named] if named else sorted({home / "opencode.db", *home.glob("opencode-*.db")})
        return [path for path in paths if self.stamps.of(str(path)) != MISSING]

    def _search(self, path: Path, folders: Sequence[str]) -> _Searched:
        cache_key = (self.stamps.of(str(path)), self.stamps.of(f"{path}-wal"), tuple(folders))
        before = self._searched.get(path, _Searched(None, {}))
        if before.cache_key == cache_key and not before.fault:
            return before
        try:
            return _Searched(cache_key, _readers(path, lambda folder: is_under(folder, folders), before.readers))
        except (sqlite3.Error, *MISSHAPEN) as error:
            return _Searched(cache_key, before.readers, f"{path} cannot be read: {error}")


def _readers(path: Path, is_own: Callable[[str], bool], known: dict[str, SessionReader]) -> dict[str, SessionReader]:
    """An upgraded database holds the tables of both versions. A session that is in both is read from the newer."""
    readers: dict[str, SessionReader] = {}
    with opened(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        versions = [version for version in _VERSIONS if version.sessions_table in tables]
        if tables and not versions:
            raise sqlite3.DatabaseError("its tables are not those of a known version of OpenCode")
        for version in versions:
            sessions = map(SessionRow._make, database.execute(_SESSIONS.format(version.sessions_table)))
            own = [session for session in sessions if is_own(session.folder)]
            for session in own:
                reader = known.get(session.id)
                readers[session.id] = reader if isinstance(reader, version) else version(path, session)
                readers[session.id].session = session
            for session in own[-_MAY_BE_LIVE:]:
                readers[session.id].note_last_change(database)
    return readers
