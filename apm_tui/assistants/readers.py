"""The assistants whose transcripts can be read. It stands apart so that importing `apm_tui.assistants` stays cheap."""

import os
import sqlite3
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from apm_tui.assistants.claude.store import ClaudeStore
from apm_tui.assistants.codex.store import CodexStore
from apm_tui.assistants.copilot.transcript import CopilotStore
from apm_tui.assistants.gemini.transcript import GeminiStore
from apm_tui.assistants.opencode.store import OpenCodeStore
from apm_tui.assistants.transcripts.library import ChatLibrary
from apm_tui.assistants.transcripts.stamps import FileStamps
from apm_tui.assistants.transcripts.store import Store, StoreFault, TranscriptReader
from apm_tui.assistants.transcripts.transcript import Transcript

STORES: tuple[type[Store], ...] = (ClaudeStore, CodexStore, CopilotStore, GeminiStore, OpenCodeStore)

_libraries: WeakValueDictionary[tuple[Path, Path | None], ChatLibrary] = WeakValueDictionary()
_libraries_lock = threading.Lock()


def chat_library(root: Path, folder: Path | None = None) -> ChatLibrary:
    """A project's library, which is shared for as long as anyone keeps it.

    With a `folder`, the transcripts in it are read instead of the assistants' own.
    """
    with _libraries_lock:
        if (library := _libraries.get((root, folder))) is None:
            library = _libraries[root, folder] = ChatLibrary(
                root, [partial(_FolderStore, folder)] if folder else STORES
            )
        return library


def transcripts_in(path: Path) -> list[Transcript]:
    """The chats in one file, whose assistant is told from its content. Raises OSError and sqlite3.Error."""
    return [reader.read() for reader in _readers_of(Path(os.path.realpath(path)))]


def _readers_of(path: Path) -> list[TranscriptReader]:
    return next(filter(None, (store(FileStamps()).of_file(path) for store in STORES)), [])


class _FolderStore(Store):
    """A folder of any assistant's transcripts, which all count as the project's."""

    def __init__(self, folder: Path, stamps: FileStamps) -> None:
        super().__init__(stamps)
        self._folder = folder
        self._readers: dict[Path, list[TranscriptReader]] = {}

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        self.faults = []
        self.stamps.of(str(self._folder))
        paths = list(self._folder.glob("*.jsonl"))
        for path in paths:
            self.stamps.of(str(path))
            try:
                self._readers[path] = self._readers.get(path) or _readers_of(path)
            except (OSError, sqlite3.Error) as error:
                self.faults.append(StoreFault(f"{path} cannot be read: {error}", is_of_project=True))
        return [reader for path in paths for reader in self._readers.get(path, ())]
