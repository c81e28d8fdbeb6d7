"""Copilot CLI's chats: session-state/ID/events.jsonl, with its subagents' calls among them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from apm_tui.assistants.transcripts.json_lines import MISSHAPEN, JsonLinesReader, Record, first_records, open_plain
from apm_tui.assistants.transcripts.store import FileStore
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.checks.writes import patched_files

_WORKSPACE_BYTES = 64_000
_ENDED = re.compile(r"<[^<>\n]*(?:completed|exited) with exit code (\d+)>\s*$")
_STILL_RUNNING = re.compile(r"shellId: ([\w-]+)")


class CopilotReader(JsonLinesReader):
    assistant = "copilot"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user.message", "tool.execution_start") and isinstance(record.get("data"), dict)

    @staticmethod
    def folder_of(path: Path) -> str:
        return next((record["data"]["context"]["cwd"] for record in first_records(path, 1)), "")

    def begin(self) -> None:
        self.transcript.id = self.path.parent.name
        self._running: dict[str, str] = {}  # call ids, by the id of their shell or of a call that waits for it
        self._hook_reasons: set[str] = set()  # a stop hook's reason is recorded next as if the user had typed it

    def read(self) -> Transcript:
        chat = super().read()
        with suppress(OSError, yaml.YAMLError, *MISSHAPEN), open_plain(self.path.with_name("workspace.yaml")) as file:
            chat.named(yaml.safe_load(file.read(_WORKSPACE_BYTES))["name"])  # a chat needs no title
        return chat

    def take(self, record: Record, at: float) -> None:
        chat, kind, data = self.transcript, record.get("type"), record.get("data") or {}
        if kind == "session.start":
            chat.id, chat.folder = data.get("sessionId", chat.id), data["context"]["cwd"]
            chat.branch = data["context"].get("branch") or ""
        elif kind == "tool.execution_start":
            self._call(data["toolCallId"], data["toolName"], data.get("arguments") or {}, at)
        elif kind == "tool.execution_complete":
            self._result(data, at)
        elif kind == "permission.requested":
            chat.waits()
        elif kind == "permission.completed" and chat.turn == "waiting":
            chat.works()
        elif not (record.get("agentId") or data.get("parentToolCallId")):  # which mark a subagent's events
            self._conversation(kind, data, at)

    def _conversation(self, kind: str | None, data: Record, at: float) -> None:
        chat = self.transcript
        if kind == "hook.end" and (data.get("output") or {}).get("decision") == "block":
            self._hook_reasons.add(data["output"].get("reason", "").strip())
        elif kind == "user.message" and any(reason and reason in data["content"] for reason in self._hook_reasons):
            self._hook_reasons.clear()
            chat.sent_back(at)
        elif kind == "user.message" and data.get("source", "user") == "user":
            self._hook_reasons.clear()
            chat.prompted(data["content"], at)
        elif kind == "assistant.message":
            chat.works()
            chat.said(data.get("content") or "")
            if not data.get("toolRequests"):
                chat.answered(at)
        elif kind == "session.usage_record":
            chat.tokens, chat.window = data["usage"]["inputTokens"], data["usage"].get("maxPromptTokens") or 0
        elif kind == "session.compaction_complete":
            chat.is_compacted, chat.tokens = True, data.get("postCompactionTokens", 0)
        elif kind == "session.error" and chat.is_in_turn:
            chat.failed(data.get("message", ""), at)
        elif kind == "abort":
            chat.interrupted(at)

    def _call(self, call: str, tool: str, given: Record | str, at: float) -> None:
        chat = self.transcript
        if isinstance(given, str):
            chat.edited(call, patched_files(given), at)
        elif tool == "bash":
            chat.started(call, given.get("command", ""), at)
        elif tool == "read_bash":
            self._running[call] = self._running.get(str(given.get("shellId")), "")
        elif tool in ("create", "edit") and "path" in given:
            chat.edited(call, [given["path"]], at, given.get("file_text") or given.get("new_str", ""))
        elif tool == "ask_user":
            chat.waits()
        else:
            chat.used(tool, given, at)

    def _result(self, data: Record, at: float) -> None:
        chat, call = self.transcript, data["toolCallId"]
        if chat.turn == "waiting":
            chat.works()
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


class CopilotStore(FileStore):
    reader = CopilotReader

    def paths(self, folders: Sequence[str]) -> Iterator[str]:
        sessions = self.folders_in(f"{os.environ.get('COPILOT_HOME') or Path.home() / '.copilot'}/session-state")
        return (path for session in sessions if self.is_own(path := f"{session}/events.jsonl", folders))
