"""Reads one of Claude Code's transcripts."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from apm_tui.assistants.claude.status import ProcessStatus
from apm_tui.assistants.transcripts.json_lines import JsonLinesReader, Record, first_records, open_plain, text_in
from apm_tui.assistants.transcripts.stamps import FileStamps, Stamp
from apm_tui.assistants.transcripts.transcript import Transcript

_SAVED_END = 64_000  # bytes; more than a transcript keeps, so that no secret is cut before it is masked
_KEPT_BY_CLAUDE = 29_900
# One of Claude Code's own commands, such as /model, starts with its name. One that prompts the model does not.
_NOT_A_PROMPT = ("<command-name>", "<local-command", "<bash-", "<task-notification>", "<teammate-message")
_ADDED_TO_PROMPTS = ("<system-reminder>", "<ide_")
_AROUND_A_PASTE = re.compile(r'</?pasted_content id="\w+">\n?')
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SUBAGENT_TOOLS = ("Task", "Agent", "Workflow")
_QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode")
_TITLE_FIELDS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def _parts(message: Record, kind: str) -> list[Any]:
    content = message["content"]
    return [] if isinstance(content, str) else [part for part in content if part.get("type") == kind]


def _typed(content: Any) -> str:
    """What the user typed, without what the editor and Claude Code put beside it."""
    parts = [content] if isinstance(content, str) else [part["text"] for part in content or () if "text" in part]
    text = "\n".join(part for part in parts if not part.startswith(_ADDED_TO_PROMPTS))
    if text.startswith("<command-message>"):
        return f"{_tag('command-name', text)} {_tag('command-args', text)}"
    return "" if text.startswith(_NOT_A_PROMPT) else _AROUND_A_PASTE.sub("", text)


class ClaudeReader(JsonLinesReader):
    assistant = "claude"
    status: ProcessStatus | None = None  # set by the store, while the chat's process runs

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    @staticmethod
    def folder_of(path: Path) -> str:
        return next((record["cwd"] for record in first_records(path, 50) if record.get("cwd")), "")

    def begin(self) -> None:
        self._in_background: dict[str, str] = {}  # call ids, by task id
        self._output_files: dict[str, str] = {}  # call ids, by the file that takes their output or the call reading it
        self._answer_id = ""  # of the message that gave the last answer; each of its parts is a record
        self._is_named_by_user = False
        subagents = next((folder for folder in self.path.parents[:3] if folder.name == "subagents"), None)
        self._session_folder = subagents.parent if subagents else self.path.with_suffix("")
        self.transcript.parent = self._session_folder.name if subagents else ""

    def stamp(self, stamps: FileStamps) -> Stamp:
        stamp = super().stamp(stamps)
        return stamp._replace(nanoseconds=max(stamp.nanoseconds, int(self.status.since * 1e9) if self.status else 0))

    def read(self) -> Transcript:
        """Only its status tells that it asks for a permission, or that it was stopped before its first answer."""
        chat, status = super().read(), self.status
        if status and status.since > chat.latest and chat.is_in_turn:
            if status.state == "idle":
                chat.interrupted(status.since)
            elif status.state == "needs you":
                chat.waits()
            elif chat.turn == "waiting":
                chat.works()
        return chat

    def take(self, record: Record, at: float) -> None:
        chat, kind = self.transcript, record.get("type")
        chat.shell_folder = record.get("cwd") or chat.shell_folder
        chat.folder = chat.folder or chat.shell_folder
        chat.branch = record.get("gitBranch") or chat.branch
        if record.get("isSidechain") and not chat.parent and not self.path.name.startswith("agent-"):
            self._of_subagent(record, at)
        elif kind == "progress" and record["data"].get("type") == "agent_progress":
            self._of_subagent(record["data"]["message"], at)
        elif kind == "assistant":
            self._answer(record, at)
        elif kind == "user":
            self._results(record, at)
            self._prompt(record, at)
        elif kind == "queue-operation":
            self._queue(record, at)
        elif kind in _TITLE_FIELDS and (kind == "custom-title" or not self._is_named_by_user):
            self._is_named_by_user = kind == "custom-title"
            chat.named(record.get(_TITLE_FIELDS[kind], ""))
        elif kind == "system":
            self._system(record, at)

    def _system(self, record: Record, at: float) -> None:
        chat, kind = self.transcript, record.get("subtype")
        if kind == "compact_boundary":
            chat.is_compacted, chat.tokens = True, record.get("compactMetadata", {}).get("postTokens", 0)
        elif kind == "turn_duration" or (kind == "stop_hook_summary" and not self._is_just_sent_back):
            chat.answered(at)

    @property
    def _is_just_sent_back(self) -> bool:
        """A stop hook's feedback is recorded before the hook's summary, and the turn goes on."""
        return bool(self.transcript.returns) and not self._answer_id

    def _of_subagent(self, record: Record, at: float) -> None:
        """Older versions put a subagent's calls in its parent's file."""
        if record["type"] == "assistant":
            self._calls(record["message"], at)
        elif record["type"] == "user":
            self._results(record, at)

    def _answer(self, record: Record, at: float) -> None:
        chat, message = self.transcript, record["message"]
        said = text_in(message["content"])
        if record.get("isApiErrorMessage"):
            chat.failed(said, at)
            return
        if message.get("model") == "<synthetic>":  # Claude Code's own filler, such as "No response requested."
            return
        usage = message.get("usage") or {}
        tokens = sum(usage.get(f"{part}input_tokens") or 0 for part in ("", "cache_creation_", "cache_read_"))
        chat.tokens = tokens or chat.tokens
        chat.works()
        if said:
            is_continued = self._answer_id and self._answer_id == message.get("id") and said not in chat.answer
            chat.said(f"{chat.answer}\n\n{said}" if is_continued else said)
            self._answer_id = message.get("id") or "unnamed"
            if message.get("stop_reason") == "end_turn":
                chat.answered(at)
        self._calls(message, at)

    def _calls(self, message: Record, at: float) -> None:
        chat = self.transcript
        for part in _parts(message, "tool_use"):
            call, tool, given = part["id"], part["name"], part["input"]
            # A call that lacks an argument is refused by Claude Code, so nothing ran.
            if tool == "Bash":
                chat.started(call, given.get("command", ""), at)
            elif tool in _EDIT_TOOLS:
                if path := given.get("file_path") or given.get("notebook_path"):
                    chat.edited(call, [path], at, given.get("content") or given.get("new_string", ""))
            elif tool in _SUBAGENT_TOOLS:
                chat.delegated(call, at)
            elif tool in _QUESTION_TOOLS:
                chat.waits()
            elif tool == "Read" and given.get("file_path") in self._output_files:
                self._output_files[call] = self._output_files[given["file_path"]]
            else:
                chat.used(tool, given, at)

    def _prompt(self, record: Record, at: float) -> None:
        chat, content = self.transcript, record["message"]["content"]
        text = text_in(content)
        if text.startswith("[Request interrupted"):
            chat.interrupted(at)
        elif text.startswith("Stop hook feedback:"):
            self._answer_id = ""
            chat.sent_back(at)
        elif "<task-notification>" in text:
            self._notified(text, at)
        elif not (record.get("isMeta") or record.get("isCompactSummary")):
            is_from_user = (record.get("origin") or {}).get("kind", "human") == "human" or chat.parent
            if is_from_user and (typed := record.get("planContent") or _typed(content)):
                chat.prompted(typed, at)

    def _queue(self, record: Record, at: float) -> None:
        """Most messages that are typed during a turn are recorded only here."""
        text = text_in(record.get("content"))
        if "<task-notification>" in text:
            self._notified(text, at)
        elif record.get("operation") == "enqueue" and (typed := _typed(text)):
            self.transcript.queued(typed, at)
        elif record.get("operation") == "popAll":
            self.transcript.unqueued(_typed(text))

    def _results(self, record: Record, at: float) -> None:
        chat, details = self.transcript, record.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        for part in _parts(record["message"], "tool_result"):
            call, text = part["tool_use_id"], text_in(part.get("content"))
            if chat.turn == "waiting":
                chat.works()
            if call in chat.commands:
                self._ended(call, text, bool(part.get("is_error")), details, at)
            elif part.get("is_error"):
                chat.edits.pop(call, None)
                chat.delegations.pop(call, None)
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
        """The end of a long output's saved copy. Only this chat's own folder is read, whatever the record names."""
        session, path = self._session_folder, Path(os.path.realpath(named))
        with suppress(OSError):  # the caller then marks the output as cut
            if path.parent == Path(os.path.realpath(session.parent), session.name, "tool-results"):
                with open_plain(path) as file:
                    file.seek(max(0, os.fstat(file.fileno()).st_size - _SAVED_END))
                    return file.read(_SAVED_END).decode(errors="replace")
        return ""

    def _notified(self, text: str, at: float) -> None:
        command = self.transcript.commands.get(self._in_background.get(_tag("task-id", text), ""))
        if command and not command.ended and (status := re.search(r"exit code (\d+)", _tag("summary", text))):
            self.transcript.ended(command.id, at, int(status[1]), "", is_cut=True)
