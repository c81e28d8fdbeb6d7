"""Reads a chat of OpenCode 2, from `session_message`. A message's parts lie in its row, or else in `session_part`."""

import json
import sqlite3
from functools import partial

from apm_tui.assistants.opencode.database import SessionReader
from apm_tui.assistants.transcripts.json_lines import Record, text_in
from apm_tui.checks.writes import patched_files

_MESSAGES = """
    SELECT id, type, time_created, time_updated, data FROM session_message
    WHERE session_id = :chat AND (time_updated >= :since OR id IN (
        SELECT message_id FROM session_part WHERE session_id = :chat AND time_updated >= :since
    )) ORDER BY seq
"""
_PARTS = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"


class Version2Reader(SessionReader):
    sessions_table = "session_v2"
    row_tables = ("session_message", "session_part")

    def begin(self) -> None:
        self._in_background: dict[str, str] = {}  # call ids, by the id of their shell

    def read_rows(self, database: sqlite3.Connection, since_ms: int) -> None:
        rows = database.execute(_MESSAGES, {"chat": self.transcript.id, "since": since_ms})
        for message_id, kind, created_ms, updated_ms, data in rows:
            parts = [part for (part,) in database.execute(_PARTS, (message_id,))]
            take = partial(self._message, kind, data, parts, created_ms / 1000)
            self.take_row(message_id, updated_ms, "".join([data, *parts]), take)

    def _message(self, kind: str, data: str, parts: list[str], at: float, is_new: bool) -> None:
        chat, message = self.transcript, json.loads(data)
        if kind == "assistant":
            if is_new:
                chat.works()
            self._answer(message, [json.loads(part) for part in parts] or message["content"], at)
        elif kind == "user" and is_new:
            chat.prompted(message["text"], at)
        elif kind == "idle" and is_new:
            self._end(message, at)
        elif kind == "compaction":
            chat.is_compacted = True
        elif kind == "synthetic" and (details := message.get("metadata") or {}).get("exit") is not None:
            call = self._in_background.get(details.get("shellID", ""), "")
            chat.ended(call, at, details["exit"], _output(message["text"]))

    def _answer(self, message: Record, parts: list[Record], at: float) -> None:
        chat, tokens = self.transcript, message.get("tokens") or {}
        used = (tokens.get("input", 0), tokens.get("output", 0), *tokens.get("cache", {}).values())
        chat.tokens = sum(used) or chat.tokens
        chat.said("\n\n".join(part["text"] for part in parts if part["type"] == "text"))
        for part in parts:
            if part["type"] == "tool" and part["state"]["status"] in ("running", "completed", "error"):
                self._call(part["id"], part["name"], part["state"], part["time"])
        ended = message["time"].get("completed", 0) / 1000 or at
        # A declined call ends the turn with no `idle` message, and a chat of OpenCode 1 that was upgraded has none.
        if (message.get("error") or {}).get("type") == "aborted":
            chat.interrupted(ended)
        elif message.get("finish") == "stop" and not any(part["type"] == "tool" for part in parts):
            chat.answered(ended)

    def _end(self, message: Record, at: float) -> None:
        if message["outcome"] == "failed":
            self.transcript.failed((message.get("error") or {}).get("message", ""), at)
        elif message["outcome"] == "interrupted":
            self.transcript.interrupted(at)
        else:
            self.transcript.answered(at)

    def _call(self, call: str, tool: str, state: Record, times: Record) -> None:
        chat, given, at = self.transcript, state["input"], times["created"] / 1000
        details = state.get("metadata") or {}
        if tool in ("shell", "bash"):
            chat.started(call, given.get("command", ""), at, given.get("workdir") or "")
            if state["status"] == "completed" and details.get("exit") is not None:
                chat.ended(call, times.get("completed", 0) / 1000, details["exit"], _output(text_in(state["content"])))
            elif "shellID" in details:
                self._in_background[details["shellID"]] = call
        elif state["status"] == "error":
            chat.edits.pop(call, None)
            chat.delegations.pop(call, None)
        elif tool in ("write", "edit"):
            path = given.get("path") or given["filePath"]
            chat.edited(call, [path], at, given.get("content") or given.get("newString", ""))
        elif tool in ("patch", "apply_patch"):
            chat.edited(call, patched_files(given["patchText"]), at)
        elif tool in ("subagent", "task"):
            if "sessionID" not in given:  # with one, it goes on with an earlier subagent
                chat.delegated(call, at)
        elif tool == "question" and state["status"] == "running":
            chat.waits()
        else:
            chat.used(tool, given, at)


def _output(text: str) -> str:
    """A command's output without OpenCode's own words around it."""
    if text.startswith("<shell "):
        text = text.partition(">\n")[2].removesuffix("</shell>").rstrip()
    before, found, status = text.rpartition("Exited with code ")
    return (before if found and status.isdecimal() else text).removeprefix("(no output)").rstrip()
