"""Reads a chat of OpenCode 1, from the tables `message` and `part`."""

import json
import sqlite3
from functools import partial

from apm_tui.assistants.opencode.database import SessionReader
from apm_tui.assistants.transcripts.json_lines import Record
from apm_tui.checks.writes import patched_files

_PARTS = """
    SELECT part.id, part.time_created, part.time_updated, part.data, message.id, json_extract(message.data, '$.role')
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? AND part.time_updated >= ? AND json_type(message.data, '$.summary') IS NOT 'true'
    ORDER BY part.time_created, part.id
"""
_LAST_MESSAGE = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1"


class Version1Reader(SessionReader):
    sessions_table = "session"
    row_tables = ("message", "part")

    def begin(self) -> None:
        self._answer_id, self._answer_parts = "", dict[str, str]()
        self._was_refused = False  # the last call was, which ends the turn

    def read_rows(self, database: sqlite3.Connection, since_ms: int) -> None:
        chat = self.transcript
        for part, created_ms, updated_ms, data, message, role in database.execute(_PARTS, (chat.id, since_ms)):
            self.take_row(part, updated_ms, data, partial(self._part, part, data, message, role, created_ms / 1000))
        for (data,) in database.execute(_LAST_MESSAGE, (chat.id,)):
            self._note_end(json.loads(data))

    def _note_end(self, message: Record) -> None:
        """A turn that is cut short leaves no part that says so."""
        chat, error = self.transcript, message.get("error")
        at = message["time"].get("completed", 0) / 1000
        if not at:
            return
        chat.latest = max(chat.latest, at)
        if self._was_refused or (error and error["name"] == "MessageAbortedError"):
            chat.interrupted(at)
        elif error:
            chat.failed(error.get("data", {}).get("message") or error["name"], at)

    def _part(self, part_id: str, data: str, message_id: str, role: str, at: float, is_new: bool) -> None:
        chat, part = self.transcript, json.loads(data)
        if part["type"] == "tool" and part["state"]["status"] != "pending":
            self._call(part["callID"], part["tool"], part["state"])
        elif part["type"] == "compaction":
            chat.is_compacted = True
        elif part["type"] == "step-start" and is_new:
            self._was_refused = False
            chat.works()
        elif part["type"] == "step-finish":
            chat.tokens = part.get("tokens", {}).get("total") or chat.tokens
            if part.get("reason") not in ("tool-calls", "unknown"):
                chat.answered(at)
        elif part["type"] == "text" and role != "user":
            if message_id != self._answer_id:
                self._answer_id, self._answer_parts = message_id, {}
            self._answer_parts[part_id] = part["text"]
            chat.said("\n\n".join(self._answer_parts.values()))
        elif part["type"] == "text" and is_new and not part.get("synthetic"):
            self._was_refused = False
            chat.prompted(part["text"], at)

    def _call(self, call: str, tool: str, state: Record) -> None:
        chat, given, at = self.transcript, state["input"], state["time"]["start"] / 1000
        if state["status"] == "error":
            self._was_refused = state.get("error", "").startswith("The user rejected permission")
            chat.edits.pop(call, None)
            chat.delegations.pop(call, None)
            if tool == "bash":
                chat.started(call, given.get("command", ""), at, given.get("workdir") or "")
        elif tool == "bash":
            chat.started(call, given["command"], at, given.get("workdir") or "")
            if state["status"] == "completed" and state["metadata"].get("exit") is not None:
                output = state["output"].removeprefix("(no output)")
                chat.ended(call, state["time"]["end"] / 1000, state["metadata"]["exit"], output)
        elif tool in ("write", "edit", "multiedit"):
            chat.edited(call, [given["filePath"]], at, given.get("content") or given.get("newString", ""))
        elif tool in ("apply_patch", "patch"):
            chat.edited(call, patched_files(given["patchText"]), at)
        elif tool == "task":
            chat.delegated(call, at)
        elif tool == "question" and state["status"] == "running":
            chat.waits()
        else:
            chat.used(tool, given, at)
