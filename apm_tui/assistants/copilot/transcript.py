"""Copilot CLI's chats: session-state/ID/events.jsonl, with its subagents' calls among them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from apm_tui.assistants.transcripts.lines import Lines, Record, first_records
from apm_tui.assistants.transcripts.store import FileStore, Recording
from apm_tui.checks.writes import patched_files

_ENDED = re.compile(r"<[^<>\n]*(?:completed|exited) with exit code (\d+)>\s*$")
_STILL_RUNNING = re.compile(r"shellId: ([\w-]+)")


class _Chat(Lines):
    assistant = "copilot"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user.message", "tool.execution_start") and isinstance(record.get("data"), dict)

    def begin(self) -> None:
        self.transcript.id = self.path.parent.name
        self._running: dict[str, str] = {}  # call ids, by the id of their shell or of a call that waits for it

    def take(self, record: Record, at: float) -> None:
        chat, kind, data = self.transcript, record.get("type"), record.get("data") or {}
        if kind == "session.start":
            chat.folder = data["context"]["cwd"]
        elif kind == "user.message" and not (record.get("agentId") or data.get("source", "user") != "user"):
            chat.prompted(data["content"], at)
        elif kind == "assistant.message" and not data.get("toolRequests") and not data.get("parentToolCallId"):
            chat.closing, chat.doing = data.get("content", ""), ""
        elif kind == "tool.execution_start":
            self._call(data["toolCallId"], data["toolName"], data.get("arguments") or {}, at)
        elif kind == "tool.execution_complete":
            self._result(data, at)
        elif kind == "session.usage_record":
            chat.tokens, chat.window = data["usage"]["inputTokens"], data["usage"].get("maxPromptTokens") or 0
        elif kind == "session.compaction_complete":
            chat.is_compacted, chat.tokens = True, data.get("postCompactionTokens", 0)
        elif kind == "abort":
            chat.doing = ""

    def _call(self, call: str, tool: str, given: Record | str, at: float) -> None:
        chat = self.transcript
        if isinstance(given, str):
            chat.edited(call, patched_files(given), at)
        elif tool == "bash":
            chat.started(call, given["command"], at)
        elif tool == "read_bash":
            self._running[call] = self._running.get(str(given.get("shellId")), "")
        elif tool in ("create", "edit"):
            chat.edited(call, [given["path"]], at, given.get("file_text") or given.get("new_str", ""))
        else:
            chat.used(tool, given, at)

    def _result(self, data: Record, at: float) -> None:
        chat, call = self.transcript, data["toolCallId"]
        if not data.get("success"):
            chat.edits.pop(call, None)
            return
        chat.edited(call, [edit["path"] for edit in data.get("fileEdits") or ()], at)
        call, text = self._running.pop(call, call), (data.get("result") or {}).get("content", "")
        if call not in chat.commands:
            return
        trailer = _ENDED.search(text[-200:])
        status = (data.get("shellExecution") or {}).get("exitCode", int(trailer[1]) if trailer else None)
        if status is not None:
            # The whole of a long output is saved outside Copilot's own folder, where we do not look.
            is_cut = "too large to read" in text[:200]
            chat.ended(call, at, status, text.removesuffix(trailer[0] if trailer else ""), is_cut)
        elif shell := _STILL_RUNNING.search(text[-300:]):
            self._running[shell[1]] = call


def _working_folder(path: Path) -> str:
    return next((record["data"]["context"]["cwd"] for record in first_records(path, 1)), "")


class Chats(FileStore):
    def __init__(self) -> None:
        super().__init__(_Chat, _working_folder)

    def recordings(self, folders: Sequence[str]) -> list[Recording]:
        sessions = self.folders_in(f"{os.environ.get('COPILOT_HOME') or Path.home() / '.copilot'}/session-state")
        return self.own((f"{session}/events.jsonl" for session in sessions), folders)
