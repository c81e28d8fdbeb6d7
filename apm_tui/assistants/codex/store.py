"""Finds Codex's chats: sessions/YEAR/MONTH/DAY/rollout-*.jsonl, and those in archived_sessions/."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from apm_tui.assistants.codex.transcript import CodexReader
from apm_tui.assistants.transcripts.store import FileStore


def _home() -> str:
    return os.environ.get("CODEX_HOME") or str(Path.home() / ".codex")


class CodexStore(FileStore):
    reader = CodexReader

    def paths(self, folders: Sequence[str]) -> Iterator[str]:
        level = [f"{_home()}/sessions"]
        for _ in ("year", "month", "day"):
            level = [inner for folder in level for inner in self.folders_in(folder)]
        for folder in (*level, f"{_home()}/archived_sessions"):
            yield from (path for path in self.files_in(folder) if self.is_own(path, folders))
