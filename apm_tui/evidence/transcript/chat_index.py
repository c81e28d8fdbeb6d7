"""Some of a project's chats at one moment, for looking up who wrote a file and who started a subagent."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Edit
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.support.file_kinds import is_under


class FileWrite(NamedTuple):
    chat: ParsedChat
    edit: Edit
    path: str  # within the project or its worktree

    @property
    def at(self) -> float:
        return self.edit.at


class ChatIndex:
    def __init__(self, folders: Sequence[str], chats: Sequence[ParsedChat]) -> None:
        self.chats = chats
        self.by_id = {chat.transcript.id: chat for chat in reversed(chats)}
        self._folders = sorted(folders, key=len, reverse=True)  # a worktree may lie inside the project
        self._inside: dict[str, str] = {}
        self._subagents: dict[str, list[ParsedChat]] = defaultdict(list)  # by the parent's id
        self._writes_by: dict[ParsedChat, list[FileWrite]] = {}
        self._writes_to: dict[str, list[FileWrite]] = defaultdict(list)
        for chat in chats:
            self._subagents[chat.transcript.parent].append(chat)
            writes = (FileWrite(chat, edit, self._within_project(edit.path)) for edit in chat.writes)
            self._writes_by[chat] = [write for write in writes if write.path]
        for write in sorted((write for writes in self._writes_by.values() for write in writes), key=lambda w: w.at):
            self._writes_to[write.path].append(write)

    def writes_to(self, path: str) -> Sequence[FileWrite]:
        """All chats' writes to a file of the project, in order."""
        return self._writes_to.get(path, ())

    def writes_by(self, chat: ParsedChat) -> Sequence[FileWrite]:
        """A chat's own writes to files of the project, in order."""
        return self._writes_by[chat]

    def subagents_of(self, chat: ParsedChat) -> Sequence[ParsedChat]:
        return self._subagents.get(chat.transcript.id, ()) if chat.transcript.id else ()

    def family_of(self, chat: ParsedChat) -> Iterator[ParsedChat]:
        """The chat, its subagents, and theirs."""
        seen, waiting = set(), [chat]
        while waiting:
            if (member := waiting.pop()) not in seen:
                seen.add(member)
                waiting += self.subagents_of(member)
                yield member

    def _within_project(self, path: str) -> str:
        """The path within the project or its worktree; empty for any other file."""
        if path not in self._inside:
            real = path if is_under(path, self._folders) else os.path.realpath(path)
            folder = next((folder for folder in self._folders if real.startswith(f"{folder}/")), None)
            self._inside[path] = real[len(folder) + 1 :] if folder else ""
        return self._inside[path]
