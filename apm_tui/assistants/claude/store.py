"""Finds Claude Code's chats: projects/FOLDER/ID.jsonl, with subagents and long outputs in projects/FOLDER/ID/."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from apm_tui.assistants.claude.status import ProcessStatus, home, status_of
from apm_tui.assistants.claude.transcript import ClaudeReader
from apm_tui.assistants.transcripts.stamps import FileStamps, Stamp
from apm_tui.assistants.transcripts.store import FileStore, TranscriptReader

_LONGEST_NAME = 200  # of a folder's encoded name; a hash stands for the rest


def folder_name(folder: str) -> str:
    """The start of Claude Code's name for a project. It puts a dash for each UTF-16 unit, so two for an emoji."""
    return re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)[:_LONGEST_NAME]


class ClaudeStore(FileStore):
    reader = ClaudeReader

    def __init__(self, stamps: FileStamps) -> None:
        super().__init__(stamps)
        self._statuses: dict[str, tuple[Stamp, ProcessStatus | None]] = {}  # by the path of each status file

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        found = super().find(folders)
        running = {status.session_id: status for status in self._running()} if found else {}
        for reader in found:
            if isinstance(reader, ClaudeReader):
                reader.status = running.get(reader.path.stem)
        return found

    def paths(self, folders: Sequence[str]) -> Iterator[str]:
        projects = f"{home()}/projects"
        names = tuple(f"{projects}/{folder_name(folder)}" for folder in folders)
        for project in self.folders_in(projects):
            if project.startswith(names):  # as does the name of a folder inside ours, and of `ours-too` beside it
                is_ours = project in names
                yield from (path for path in self.files_in(project, is_ours) if self.is_own(path, folders, is_ours))
                for chat in self.folders_in(project, is_ours):
                    yield from (path for path in self._subagents(chat, is_ours) if self.is_own(path, folders, is_ours))

    def of_file(self, path: Path) -> list[TranscriptReader]:
        found = super().of_file(path)
        return found and [*found, *(ClaudeReader(Path(each)) for each in self._subagents(str(path.with_suffix(""))))]

    def _running(self) -> list[ProcessStatus]:
        folder, known = home() / "sessions", self._statuses
        self.stamps.of(str(folder))
        self._statuses = {}
        for path in (path for path in folder.glob("*.json") if path.stem.isdecimal()):
            stamp, before = self.stamps.of(str(path)), known.get(str(path))
            self._statuses[str(path)] = before if before and before[0] == stamp else (stamp, status_of(int(path.stem)))
        return [status for _, status in self._statuses.values() if status]

    def _subagents(self, chat: str, is_ours: bool = True) -> Iterator[str]:
        """Those that the Workflow tool starts lie in subagents/workflows/ID/, beside the workflow's own journal."""
        folder = f"{chat}/subagents"
        if folder in self.folders_in(chat, is_ours):
            yield from self.files_in(folder, is_ours)
            if f"{folder}/workflows" in self.folders_in(folder, is_ours):
                for workflow in self.folders_in(f"{folder}/workflows", is_ours):
                    yield from (path for path in self.files_in(workflow, is_ours) if "/agent-" in path[len(workflow) :])
