"""Gemini CLI's chats: tmp/PROJECT/chats/*.jsonl. A record is written again whenever it changes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from apm_tui.assistants.transcripts.json_lines import JsonLinesReader, Record, open_plain, text_in
from apm_tui.assistants.transcripts.store import FileStore
from apm_tui.assistants.transcripts.transcript import moment

_FINISHED = ("success", "error", "cancelled")
_TRAILER = re.compile(r"(?m)^(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?|</?untrusted_context>\n?")


class GeminiReader(JsonLinesReader):
    assistant = "gemini"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "gemini") and "content" in record and "id" in record

    @staticmethod
    def folder_of(path: Path) -> str:
        project = next((folder.parent for folder in path.parents[:2] if folder.name == "chats"), path.parent)
        with open_plain(project / ".project_root") as file:
            return os.fsdecode(file.read(4_096).strip())

    def begin(self) -> None:
        self._seen: set[str] = set()  # the ids of records
        self._is_blocked = False  # by a stop hook, whose reason is recorded next as if the user had typed it
        with suppress(OSError):  # a copy of a transcript lies in no project's folder
            self.transcript.folder = self.folder_of(self.path)
        if self.path.parent.parent.name == "chats":
            self.transcript.parent = self.path.parent.name

    def take(self, record: Record, at: float) -> None:
        chat, kind = self.transcript, record.get("type")
        if "projectHash" in record:
            chat.id = record.get("sessionId", chat.id)
        elif "$patch" in record:  # what it removes did still run
            chat.is_compacted |= len(record["$patch"].get("removeIds", ())) > 2
        elif "summary" in record.get("$set", ()):
            chat.named(record["$set"]["summary"] or "")
        elif kind == "gemini":
            self._answer(record, at)
        elif kind and record["id"] not in self._seen:
            self._seen.add(record["id"])
            self._message(kind, text_in(record.get("displayContent") or record.get("content")), at)

    def _message(self, kind: str, text: str, at: float) -> None:
        chat = self.transcript
        if kind == "warning" and text.startswith("Agent execution blocked:"):
            self._is_blocked = chat.turn == "ended"  # other hooks block a prompt, and then none follows
        elif kind == "user" and self._is_blocked:
            self._is_blocked = False
            chat.sent_back(at)
        elif kind == "user" and text and not text.startswith(("<session_context>", "<state_snapshot>")):
            chat.prompted(text, at)
        elif kind == "info" and text.startswith("Request cancelled"):
            chat.interrupted(at)
        elif kind == "error" and chat.is_in_turn:
            chat.failed(text, at)

    def _answer(self, record: Record, at: float) -> None:
        """A message is recorded once before its calls are, so it may seem to end the turn for a moment."""
        chat, calls = self.transcript, record.get("toolCalls") or ()
        chat.tokens = (record.get("tokens") or {}).get("total") or chat.tokens
        if record["id"] not in self._seen:
            self._seen.add(record["id"])
            chat.works()
            chat.said(said := text_in(record["content"]))
            if said and not calls:
                chat.answered(at)
        elif calls and chat.turn == "ended" and chat.answered_at == at:
            chat.went_on()
        for call in calls:
            self._call(call, at)

    def _call(self, call: Record, at: float) -> None:
        chat, tool, given = self.transcript, call["name"], call["args"]
        if tool == "run_shell_command":
            chat.started(call["id"], given.get("command", ""), at, given.get("dir_path") or "")
            if call["status"] in ("success", "error") and call.get("result") and not given.get("is_background"):
                response = call["result"][0]["functionResponse"]["response"]
                self._ended(call["id"], response.get("output", ""), moment(call["timestamp"]))
        elif tool in ("write_file", "replace"):
            if call["status"] in ("error", "cancelled"):
                chat.edits.pop(call["id"], None)
            elif path := given.get("file_path"):
                chat.edited(call["id"], [path], at, given.get("content") or given.get("new_string", ""))
        elif tool in ("invoke_agent", "delegate_to_agent", "generalist"):
            chat.delegated(call["id"], at)
        elif tool == "ask_user" and call["status"] not in _FINISHED:
            chat.waits()
        else:
            chat.used(tool, given, at)

    def _ended(self, call: str, text: str, at: float) -> None:
        if "Output: " in text[:1_000]:  # else it was cancelled or timed out
            statuses = re.findall(r"(?m)^Exit Code: (\d+)$", text[-500:])
            output = _TRAILER.sub("", text).replace("Output: ", "", 1).removeprefix("(empty)")
            status = 137 if re.search(r"(?m)^Signal: ", text[-500:]) else int(statuses[-1] if statuses else 0)
            self.transcript.ended(call, at, status, output)


class GeminiStore(FileStore):
    reader = GeminiReader

    def paths(self, folders: Sequence[str]) -> Iterator[str]:
        home = os.environ.get("GEMINI_CLI_HOME") or Path.home()
        for projects in (f"{home}/.gemini/tmp", f"{home}/.cache/.gemini/tmp"):  # the second in the macOS sandbox
            for project in self.folders_in(projects):
                if self.is_own(f"{project}/.project_root", folders):
                    chats = f"{project}/chats"
                    for folder in (chats, *self.folders_in(chats, is_of_project=True)):
                        yield from self.files_in(folder, is_of_project=True)
