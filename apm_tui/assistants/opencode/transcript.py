"""OpenCode's chats: rows of opencode.db, which change in place. Its other tables hold credentials."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from apm_tui.assistants.transcripts.lines import MISSHAPEN, Record, open_plain
from apm_tui.assistants.transcripts.store import Recording
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.checks.writes import patched_files
from apm_tui.support.file_kinds import is_under

_TABLES = ("session", "message", "part")
_SESSIONS = "SELECT id, parent_id, directory, time_updated FROM session"
_PARTS = """
    SELECT part.id, part.time_created, part.time_updated, part.data, json_extract(message.data, '$.role')
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? AND part.time_updated >= ? ORDER BY part.time_created, part.id
"""
_LAST_MESSAGES = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 3"
_LATE_ROWS_MS = 5_000  # a row may be saved after one that is stamped later


def _only_chats(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


def _rows(path: Path, query: str, *values: object) -> Iterator[Any]:
    """In WAL mode a reader holds up no writer."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)) as database:
        database.set_authorizer(_only_chats)
        yield from database.execute(query, values)


def _stamp(path: Path) -> tuple[int, ...]:
    files = [file for file in (path, Path(f"{path}-wal")) if file.exists()]
    return tuple(number for status in map(os.stat, files) for number in (status.st_mtime_ns, status.st_size))


class _Chat:
    def __init__(self, path: Path, session: str, parent: str, folder: str) -> None:
        self.path, self.updated = path, 0.0
        self.transcript = Transcript("opencode", session, parent, folder)
        self._read_at: tuple[int, ...] = ()
        self._read_up_to = 0
        self._heard: set[str] = set()

    def modified(self) -> float:
        return max(self.updated, self.transcript.latest)

    def read(self) -> Transcript:
        chat = self.transcript
        try:
            if (stamp := _stamp(self.path)) != self._read_at:
                self._read_on()
                self._read_at, chat.fault = stamp, ""
        except (OSError, sqlite3.Error, *MISSHAPEN) as error:
            chat.fault = f"{self.path.name} cannot be read: {error}"
        return chat

    def _read_on(self) -> None:
        chat = self.transcript
        for part, made, changed, data, role in _rows(self.path, _PARTS, chat.id, self._read_up_to - _LATE_ROWS_MS):
            self._read_up_to = max(self._read_up_to, changed)
            try:
                self._take(part, json.loads(data), role, made / 1000)
            except MISSHAPEN:
                chat.gaps.append(made / 1000)
        messages = [json.loads(data) for (data,) in _rows(self.path, _LAST_MESSAGES, chat.id)]
        chat.tokens = next(filter(None, (each.get("tokens", {}).get("total") for each in messages)), chat.tokens)
        if messages and (messages[0].get("finish") == "stop" or messages[0].get("error")):
            chat.doing = ""
        chat.latest, chat.revision = self._read_up_to / 1000, chat.revision + 1

    def _take(self, part_id: str, part: Record, role: str, at: float) -> None:
        chat = self.transcript
        if part["type"] == "tool" and part["state"]["status"] != "pending":
            self._call(part["callID"], part["tool"], part["state"])
        elif part["type"] == "compaction":
            chat.is_compacted = True
        elif part["type"] == "text" and role != "user":
            chat.closing = part["text"]
        elif part["type"] == "text" and not part.get("synthetic") and part_id not in self._heard:
            self._heard.add(part_id)
            chat.prompted(part["text"], at)

    def _call(self, call: str, tool: str, state: Record) -> None:
        chat, given, at = self.transcript, state["input"], state["time"]["start"] / 1000
        if tool == "bash":
            chat.started(call, given["command"], at, given.get("workdir") or "")
            if state["status"] == "completed" and state["metadata"].get("exit") is not None:
                output = state["output"].removeprefix("(no output)")
                chat.ended(call, state["time"]["end"] / 1000, state["metadata"]["exit"], output)
        elif tool in ("write", "edit", "multiedit"):
            chat.edited(call, [given["filePath"]], at, given.get("content") or given.get("newString", ""))
        elif tool in ("apply_patch", "patch"):
            chat.edited(call, patched_files(given["patchText"]), at)
        elif tool == "task":
            chat.delegations[call] = at
        else:
            chat.used(tool, given, at)
        if state["status"] == "error":
            chat.edits.pop(call, None)


class Chats:
    def __init__(self) -> None:
        self._asked: object = None
        self._own: dict[str, _Chat] = {}

    def recordings(self, folders: Sequence[str]) -> list[Recording]:
        home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
        path = home / (os.environ.get("OPENCODE_DB") or "opencode.db")
        if not path.is_file():
            return []
        if (asked := (_stamp(path), tuple(folders))) != self._asked:
            for session, parent, folder, updated in _rows(path, _SESSIONS):
                if is_under(folder, folders):
                    self._own.setdefault(session, _Chat(path, session, parent or "", folder)).updated = updated / 1000
            self._asked = asked
        return list(self._own.values())

    def of_file(self, path: Path) -> list[Recording]:
        with open_plain(path) as file:
            if file.read(15) != b"SQLite format 3":
                return []
        return [_Chat(path, session, parent or "", folder) for session, parent, folder, _ in _rows(path, _SESSIONS)]
