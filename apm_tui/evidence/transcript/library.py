"""The chats of one project, whichever assistant held them."""

import os
import sqlite3
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.transcripts.store import Recording, Store
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.evidence.transcript.work import Work
from apm_tui.support import limits
from apm_tui.support.git import Git


def stores() -> dict[str, Store]:
    readable = (name for name, assistant in ASSISTANTS.items() if assistant.has_transcripts)
    return {name: import_module(f"apm_tui.assistants.{name}.transcript").Chats() for name in readable}


def transcripts_in(path: Path) -> list[Transcript]:
    """Of one file, whose assistant is told from its content. Raises OSError and sqlite3.Error."""
    return [recording.read() for recording in _recordings_in(Path(os.path.realpath(path)))]


def _recordings_in(path: Path) -> list[Recording]:
    return next(filter(None, (store.of_file(path) for store in stores().values())), [])


class Library:
    """Use it from one thread."""

    def __init__(self, root: Path, chats: Path | None = None) -> None:
        self.root, self.folders = root, [str(root)]
        self.faults: list[str] = []
        self._stores, self._git = stores(), Git(root)
        self._chats = chats
        self._of_files: dict[Path, list[Recording]] = {}
        self._found: list[tuple[float, Recording]] = []
        self._works: dict[Recording, Work] = {}
        self._worktrees_changed = 0

    def look(self) -> None:
        """Finds the chats. None is read yet."""
        self._note_worktrees()
        self.faults = []
        dated = ((recording.modified(), recording) for recording in self._recordings())
        self._found = sorted(dated, key=lambda each: -each[0])[: limits.TRANSCRIPT_COUNT]
        kept = {recording for _, recording in self._found}
        self._works = {recording: work for recording, work in self._works.items() if recording in kept}

    def since(self, moment: float) -> list[Work]:
        """The chats that have been written to since then, the latest first."""
        works = []
        for modified, recording in self._found:
            if modified < moment:
                break
            work = self._works.get(recording)
            if work is None or work.read_at != modified or work.is_busy:
                transcript = recording.read()
                if work is None or work.chat is not transcript:
                    work = self._works[recording] = Work(transcript)
                work.read_at = modified
            works.append(work)
        return works

    def _recordings(self) -> Iterator[Recording]:
        if self._chats:
            for path in self._chats.glob("*.jsonl"):
                self._of_files[path] = self._of_files.get(path) or _recordings_in(path)
                yield from self._of_files[path]
            return
        for name, store in self._stores.items():
            try:
                yield from store.recordings(self.folders)
            except (OSError, sqlite3.Error, AttributeError, TypeError) as error:
                self.faults.append(f"the chats of {ASSISTANTS[name].name} cannot be read: {error}")

    def _note_worktrees(self) -> None:
        """One that was removed stays, since its chats are still this project's."""
        try:
            changed = os.stat(self._git.common_folder / "worktrees").st_mtime_ns if self._git.common_folder else 0
        except OSError:
            return
        if changed != self._worktrees_changed and self._git.top:
            self._worktrees_changed = changed
            inside = self.root.relative_to(self._git.top)
            worktrees = (os.path.realpath(folder / inside) for folder in self._git.worktrees())
            self.folders = list(dict.fromkeys([*self.folders, *worktrees]))
