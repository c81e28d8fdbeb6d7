"""Claude Code's chats: projects/FOLDER/ID.jsonl, with subagents and long outputs in projects/FOLDER/ID/."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from apm_tui.assistants.claude.status import home
from apm_tui.assistants.transcripts.lines import Lines, Record, first_records, open_plain, text_in
from apm_tui.assistants.transcripts.store import FileStore, Recording

_SAVED_END = 32_000
_KEPT_BY_CLAUDE = 29_900
_LONGEST_NAME = 200  # of a folder's encoded name; a hash stands for the rest
_NOT_TYPED = ("<local-command", "<system-reminder", "<bash-", "[Request interrupted")
_EDITS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


class _Chat(Lines):
    assistant = "claude"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    def begin(self) -> None:
        self._in_background: dict[str, str] = {}  # call ids, by task id
        self._output_files: dict[str, str] = {}  # call ids, by the file that takes their output or the call reading it
        if self.path.parent.name == "subagents":
            self.transcript.parent = self.path.parent.parent.name

    def take(self, record: Record, at: float) -> None:
        chat, kind = self.transcript, record.get("type")
        chat.folder = record.get("cwd") or chat.folder
        if kind == "assistant":
            self._answer(record["message"], at)
        elif kind == "user":
            self._results(record, at)
            self._said(record, at)
        elif kind == "queue-operation":
            self._notified(text_in(record.get("content")), at)
        elif kind == "progress" and record["data"].get("type") == "agent_progress":
            self._of_subagent(record, at)
        elif record.get("subtype") == "compact_boundary":
            chat.is_compacted, chat.tokens = True, record.get("compactMetadata", {}).get("postTokens", 0)
        elif record.get("subtype") == "turn_duration":
            chat.doing = ""

    def _of_subagent(self, record: Record, at: float) -> None:
        """Older versions repeat a subagent's calls in its parent's file."""
        inner = record["data"]["message"]
        if inner["type"] == "assistant":
            self._calls(inner["message"], at)
        elif inner["type"] == "user":
            self._results(inner, at)

    def _answer(self, message: Record, at: float) -> None:
        usage = message.get("usage") or {}
        tokens = sum(usage.get(f"{part}input_tokens") or 0 for part in ("", "cache_creation_", "cache_read_"))
        self.transcript.tokens = tokens or self.transcript.tokens
        if said := text_in(message["content"]):
            self.transcript.closing = said
        if message.get("stop_reason") == "end_turn":
            self.transcript.doing = ""
        self._calls(message, at)

    def _calls(self, message: Record, at: float) -> None:
        chat = self.transcript
        for part in _parts(message, "tool_use"):
            call, tool, given = part["id"], part["name"], part["input"]
            if tool == "Bash":
                chat.started(call, given.get("command", ""), at)
            elif tool in _EDITS:
                path = given.get("file_path") or given["notebook_path"]
                chat.edited(call, [path], at, given.get("content") or given.get("new_string", ""))
            elif tool in ("Task", "Agent"):
                chat.delegations[call], chat.doing = at, "waiting for a subagent"
            elif tool == "Read" and given.get("file_path") in self._output_files:
                self._output_files[call] = self._output_files[given["file_path"]]
            else:
                chat.used(tool, given, at)

    def _said(self, record: Record, at: float) -> None:
        text = text_in(record["message"]["content"])
        if "<task-notification>" in text:
            self._notified(text, at)
        elif text.startswith("[Request interrupted"):
            self.transcript.doing = ""
        elif text and not (record.get("isMeta") or record.get("isCompactSummary") or text.startswith(_NOT_TYPED)):
            command = _tag("command-name", text)
            if command not in ("/compact", "/clear", "/model", "/context"):
                self.transcript.prompted(f"{command} {_tag('command-args', text)}" if command else text, at)

    def _results(self, record: Record, at: float) -> None:
        chat, details = self.transcript, record.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        for part in _parts(record["message"], "tool_result"):
            call, text = part["tool_use_id"], text_in(part.get("content"))
            if call in chat.commands:
                self._ended(call, text, bool(part.get("is_error")), details, at)
            elif part.get("is_error"):
                chat.edits.pop(call, None)
            elif (waited := self._in_background.get(_tag("task_id", text))) and _tag("exit_code", text):
                output = _tag("output", text)
                chat.ended(waited, at, int(_tag("exit_code", text)), output, len(output) > _KEPT_BY_CLAUDE)
            elif (read := chat.commands.get(self._output_files.get(call, ""))) and read.ended and read.is_cut:
                chat.ended(read.id, read.ended, read.status, re.sub(r"(?m)^ *\d+[→\t]", "", text), is_cut=True)

    def _ended(self, call: str, text: str, is_error: bool, details: Record, at: float) -> None:
        text = re.sub(r"\n?Shell cwd was reset to .*\s*$", "", text) if "Shell cwd" in text[-500:] else text
        if moved := re.match(r"Command [^\n]{0,80}background[^\n]{0,20}ID: (\w+)(?:.*?written to: (\S+\w))?", text):
            self._in_background[moved[1]] = self._output_files[moved[2] or call] = call
        elif failure := re.match(r"(?:Error: )?Exit code (\d+)\n?", text) if is_error else None:
            is_cut = "characters truncated]" in text
            self.transcript.ended(call, at, int(failure[1]), text[failure.end() :], is_cut)
        elif not is_error and not details.get("interrupted"):
            status = 1 if details.get("returnCodeInterpretation") else 0
            if text.startswith("<persisted-output>"):
                saved = self._saved_end(details.get("persistedOutputPath", ""))
                self.transcript.ended(call, at, status, saved or details.get("stdout") or text, is_cut=not saved)
            else:
                self.transcript.ended(call, at, status, text, "lines truncated]" in text[-100:])

    def _saved_end(self, named: str) -> str:
        """Only from this chat's own folder, whatever the record names."""
        session = self.path.parent.parent if self.transcript.parent else self.path.with_suffix("")
        path = Path(os.path.realpath(named))
        with suppress(OSError):
            if path.parent == Path(os.path.realpath(session.parent), session.name, "tool-results"):
                with open_plain(path) as file:
                    file.seek(max(0, os.fstat(file.fileno()).st_size - _SAVED_END))
                    return file.read(_SAVED_END).decode(errors="replace")
        return ""

    def _notified(self, text: str, at: float) -> None:
        command = self.transcript.commands.get(self._in_background.get(_tag("task-id", text), ""))
        if command and not command.ended and (status := re.search(r"exit code (\d+)", _tag("summary", text))):
            self.transcript.ended(command.id, at, int(status[1]), "", is_cut=True)


def _parts(message: Record, kind: str) -> list[Any]:
    content = message["content"]
    return [] if isinstance(content, str) else [part for part in content if part.get("type") == kind]


def _working_folder(path: Path) -> str:
    return next((record["cwd"] for record in first_records(path, 50) if record.get("cwd")), "")


class Chats(FileStore):
    def __init__(self) -> None:
        super().__init__(_Chat, _working_folder)

    def recordings(self, folders: Sequence[str]) -> list[Recording]:
        projects = f"{home()}/projects"
        names = tuple(f"{projects}/{re.sub('[^A-Za-z0-9]', '-', folder)[:_LONGEST_NAME]}" for folder in folders)
        paths = []
        for project in (project for project in self.folders_in(projects) if project.startswith(names)):
            paths += self.files_in(project)
            paths += [path for chat in self.folders_in(project) for path in self._subagents(chat)]
        return self.own(paths, folders)

    def _subagents(self, chat: str) -> list[str]:
        folder = f"{chat}/subagents"
        return self.files_in(folder) if folder in self.folders_in(chat) else []

    def of_file(self, path: Path) -> list[Recording]:
        found = super().of_file(path)
        return found and [*found, *(_Chat(Path(each)) for each in self._subagents(str(path.with_suffix(""))))]
