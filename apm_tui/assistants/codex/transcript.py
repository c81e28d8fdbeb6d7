"""Reads one of Codex's transcripts. Newer ones hold finished items, and older ones only calls."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from apm_tui.assistants.transcripts.json_lines import JsonLinesReader, Record, first_records, open_plain, text_in
from apm_tui.assistants.transcripts.transcript import Gap, cleaned
from apm_tui.checks.writes import patched_files
from apm_tui.support.plain import shown_command

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell")


def _line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    return command[-1] if len(command) > 2 and command[-2] in ("-c", "-lc") else shlex.join(command)


class CodexReader(JsonLinesReader):
    assistant = "codex"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("response_item", "event_msg") and isinstance(record.get("payload"), dict)

    @staticmethod
    def folder_of(path: Path) -> str:
        return next((record["payload"]["cwd"] for record in first_records(path, 1)), "")

    def begin(self) -> None:
        self._running: dict[str, str] = {}  # call ids, by the id of their process or of a call that waits for it
        self._so_far: dict[str, str] = {}  # their output
        self._has_meta = False
        self._origins: set[str] = set()  # the ids of the chats that it was forked from

    def take(self, record: Record, at: float) -> None:
        chat, payload = self.transcript, record.get("payload") or {}
        kind = payload.get("type") or record.get("type", "")
        if kind == "session_meta":
            if not self._has_meta:  # a fork's own comes first, and then its origin's
                self._meta(payload)
            if payload.get("history_base") and not chat.parent:
                self._read_origin(payload["history_base"], at)
        elif kind == "item_completed":
            self._item(payload["item"], (payload.get("started_at_ms") or at * 1000) / 1000, at)
        elif kind in ("function_call", "custom_tool_call"):
            self._call(payload, at)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._output(payload["call_id"], text_in(payload["output"]), at)
        elif kind == "user_message":
            chat.prompted(payload["message"], at)
        elif kind == "agent_message":
            chat.said(payload.get("message", ""))
        elif kind == "token_count" and payload.get("info"):
            chat.tokens = payload["info"]["last_token_usage"]["total_tokens"]
            chat.window = payload["info"].get("model_context_window") or 0
        elif kind == "compacted":
            chat.is_compacted = True
        else:
            self._turn(kind, payload, at)

    def _meta(self, payload: Record) -> None:
        chat = self.transcript
        self._has_meta, chat.id, chat.folder = True, payload.get("id", chat.id), payload["cwd"]
        chat.branch = (payload.get("git") or {}).get("branch") or ""
        parent = re.search(r'"parent_thread_id": "([^"]+)"', json.dumps(payload.get("source")))
        chat.parent = parent[1] if parent else ""

    def _read_origin(self, base: Record, at: float) -> None:
        """A fork holds only a pointer to its past: another chat's file, up to a byte."""
        origin, gaps = base["thread_id"], self.transcript.gaps
        if origin in self._origins:
            return
        self._origins.add(origin)
        path = next((path for path in _rollouts_beside(self.path) if path.stem.endswith(f"-{origin}")), None)
        if path is None:
            gaps.append(Gap(at, "the chat that it was forked from was not found", is_skipped=False))
            return
        try:
            with open_plain(path) as file:
                self.take_lines(file, base["end_byte_offset"])
                if file.tell() != base["end_byte_offset"]:
                    gaps.append(Gap(at, "the chat that it was forked from has been rewritten", is_skipped=False))
        except OSError as error:
            gaps.append(Gap(at, f"the chat that it was forked from cannot be read: {error.strerror}"))
        self.transcript.recorded(at)

    def _turn(self, kind: str, payload: Record, at: float) -> None:
        chat = self.transcript
        if kind == "task_started":
            chat.works()
        elif kind == "task_complete" and payload.get("error"):
            chat.failed(payload["error"]["message"], at)
        elif kind == "task_complete":
            chat.answered(at)
        elif kind == "turn_aborted":
            chat.interrupted(at)

    def _item(self, item: Record, began: float, at: float) -> None:
        chat = self.transcript
        if item["type"] == "UserMessage":
            chat.prompted(text_in(item["content"]), at)
        elif item["type"] == "AgentMessage":
            chat.said(text_in(item["content"]))
        elif item["type"] == "HookPrompt":
            chat.sent_back(at)
        elif item["type"] == "CommandExecution":
            chat.started(item["id"], _line(item["command"]), began, unquote(item["cwd"].removeprefix("file://")))
            if item.get("status") != "declined" and item.get("exit_code") is not None:
                chat.ended(item["id"], at, item["exit_code"], item.get("aggregated_output") or "")
        elif item["type"] == "FileChange" and item.get("status") not in ("declined", "failed"):
            changes = item["changes"].values()
            written = (each.get("content") or _added(each.get("unified_diff", "")) for each in changes)
            chat.edited(item["id"], list(item["changes"]), began, "\n".join(written))

    def _call(self, payload: Record, at: float) -> None:
        chat, call, tool = self.transcript, payload["call_id"], payload["name"]
        given = json.loads(payload["arguments"]) if "arguments" in payload else {"input": payload["input"]}
        if tool in _SHELL_TOOLS:
            chat.started(call, _line(given.get("cmd") or given.get("command", "")), at, given.get("workdir") or "")
        elif tool == "write_stdin":
            self._running[call] = self._running.get(str(given.get("session_id")), "")
        elif tool == "apply_patch":
            chat.edited(call, patched_files(given["input"]), at, _added(given["input"]))
        elif tool == "spawn_agent":
            chat.delegated(call, at)
        elif tool == "request_user_input":
            chat.waits()
        elif tool == "exec":  # a script of calls, each of which is recorded as an item when it ends
            command = re.search(r'cmd"?: ?"((?:[^"\\]|\\.){1,2000})', cleaned(given.get("input", "")))
            chat.works(f"$ {shown_command(command[1])}" if command else "thinking")
        else:
            chat.used(tool, given, at)

    def _output(self, call: str, text: str, at: float) -> None:
        chat = self.transcript
        if chat.turn == "waiting":
            chat.works()
        if call in chat.edits and re.match(r"apply_patch verification failed|Exit code: [1-9]|patch rejected", text):
            del chat.edits[call]
        command = chat.commands.get(self._running.pop(call, call))
        if command is None or command.ended:
            return
        if text.startswith('{"output"'):
            oldest = json.loads(text)
            text = f"Exit code: {oldest['metadata']['exit_code']}\nOutput:\n{oldest['output']}"
        head, _, body = text.partition("Output:\n")
        output = self._so_far.pop(command.id, "") + body
        if status := re.search(r"(?:Process exited with code|Exit code:) (-?\d+)", head):
            chat.ended(command.id, at, int(status[1]), output)
        elif process := re.search(r"running with session ID (\d+)", head):
            self._running[process[1]], self._so_far[command.id] = command.id, cleaned(output)[-64_000:]


def _rollouts_beside(path: Path) -> Iterator[Path]:
    """All transcripts in the Codex folder that holds this one."""
    for folder in path.parents[:4]:
        if folder.name in ("sessions", "archived_sessions"):
            yield from folder.parent.glob("sessions/*/*/*/*.jsonl")
            yield from folder.parent.glob("archived_sessions/*.jsonl")


def _added(patch: str) -> str:
    return "\n".join(line[1:] for line in patch.split("\n") if line.startswith(("+", " ")))
