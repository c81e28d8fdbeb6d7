"""Gemini CLI's chats: tmp/PROJECT/chats/*.jsonl. A record is written again whenever it changes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from apm_tui.assistants.transcripts.lines import Lines, Record, open_plain, text_in
from apm_tui.assistants.transcripts.store import FileStore, Recording
from apm_tui.assistants.transcripts.transcript import moment

_TRAILER = re.compile(r"(?m)^(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?|</?untrusted_context>\n?")


class _Chat(Lines):
    assistant = "gemini"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "gemini") and "content" in record and "id" in record

    def begin(self) -> None:
        self._heard: set[str] = set()
        self.transcript.folder = _working_folder(self.path)
        if self.path.parent.parent.name == "chats":
            self.transcript.parent = self.path.parent.name

    def take(self, record: Record, at: float) -> None:
        chat = self.transcript
        if "projectHash" in record:
            chat.id = record.get("sessionId", chat.id)
        elif "$patch" in record:  # what it removes did still run
            chat.is_compacted |= len(record["$patch"].get("removeIds", ())) > 2
        elif record.get("type") == "user" and record["id"] not in self._heard:
            self._heard.add(record["id"])
            text = text_in(record.get("displayContent") or record["content"])
            if text and not text.startswith(("<session_context>", "<state_snapshot>")):
                chat.prompted(text, at)
        elif record.get("type") == "gemini":
            chat.tokens = (record.get("tokens") or {}).get("total") or chat.tokens
            if not record.get("toolCalls") and (said := text_in(record["content"])):
                chat.closing, chat.doing = said, ""
            for call in record.get("toolCalls") or ():
                self._call(call, at)

    def _call(self, call: Record, at: float) -> None:
        chat, tool, given = self.transcript, call["name"], call["args"]
        if tool == "run_shell_command":
            chat.started(call["id"], given["command"], at, given.get("dir_path") or "")
            if call["status"] in ("success", "error") and call.get("result") and not given.get("is_background"):
                response = call["result"][0]["functionResponse"]["response"]
                self._ended(call["id"], response.get("output", ""), moment(call["timestamp"]))
        elif tool in ("write_file", "replace"):
            chat.edited(call["id"], [given["file_path"]], at, given.get("content") or given.get("new_string", ""))
            if call["status"] in ("error", "cancelled"):
                del chat.edits[call["id"]]
        elif tool in ("invoke_agent", "delegate_to_agent", "generalist"):
            chat.delegations[call["id"]] = at
        else:
            chat.used(tool, given, at)

    def _ended(self, call: str, text: str, at: float) -> None:
        if "Output: " in text[:1_000]:  # else it was cancelled or timed out
            statuses = re.findall(r"(?m)^Exit Code: (\d+)$", text[-500:])
            output = _TRAILER.sub("", text).replace("Output: ", "", 1).removeprefix("(empty)")
            status = 137 if re.search(r"(?m)^Signal: ", text[-500:]) else int(statuses[-1] if statuses else 0)
            self.transcript.ended(call, at, status, output)


def _working_folder(path: Path) -> str:
    project = next((folder.parent for folder in path.parents[:2] if folder.name == "chats"), path.parent)
    try:
        with open_plain(project / ".project_root") as file:
            return os.fsdecode(file.read(4_096).strip())
    except OSError:
        return ""


class Chats(FileStore):
    def __init__(self) -> None:
        super().__init__(_Chat, _working_folder)

    def recordings(self, folders: Sequence[str]) -> list[Recording]:
        projects = self.folders_in(f"{os.environ.get('GEMINI_CLI_HOME') or Path.home()}/.gemini/tmp")
        paths = []
        for chats in (f"{project}/chats" for project in projects if self.is_own(f"{project}/chats/any", folders)):
            paths += [path for folder in (chats, *self.folders_in(chats)) for path in self.files_in(folder)]
        return self.own(paths, folders)
