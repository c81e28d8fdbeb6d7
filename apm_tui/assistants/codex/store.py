"""Finds Codex's chats: sessions/YEAR/MONTH/DAY/rollout-*.jsonl, and those in archived_sessions/."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from apm_tui.assistants.codex.transcript import CodexReader
from apm_tui.assistants.transcripts.json_lines import first_records
from apm_tui.assistants.transcripts.stamps import MISSING, FileStamps
from apm_tui.assistants.transcripts.store import FileStore, TranscriptReader

_ID_LENGTH = 36  # a UUID, which ends each file's name
_MOST_TITLES = 100_000


def _home() -> str:
    return os.environ.get("CODEX_HOME") or str(Path.home() / ".codex")


class CodexStore(FileStore):
    reader = CodexReader

    def __init__(self, stamps: FileStamps) -> None:
        super().__init__(stamps)
        self._titles: dict[str, str] = {}  # by session id
        self._titles_stamp = MISSING

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        found = super().find(folders)
        index = f"{_home()}/session_index.jsonl"
        if found and self.stamps.of(index) != self._titles_stamp:
            self._titles_stamp = self.stamps.of(index)
            with suppress(OSError):  # a chat needs no title
                records = first_records(Path(index), _MOST_TITLES)
                self._titles = {str(each.get("id")): str(each.get("thread_name") or "") for each in records}
        for path, reader in self.readers.items():
            reader.title = self._titles.get(path.removesuffix(".jsonl")[-_ID_LENGTH:], "")
        return found

    def paths(self, folders: Sequence[str]) -> Iterator[str]:
        level = [f"{_home()}/sessions"]
        for _ in ("year", "month", "day"):
            level = [inner for folder in level for inner in self.folders_in(folder)]
        for folder in (*level, f"{_home()}/archived_sessions"):
            yield from (path for path in self.files_in(folder) if self.is_own(path, folders))
