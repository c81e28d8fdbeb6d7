"""Where an assistant keeps its chats, and which of them are this project's."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from apm_tui.assistants.transcripts.lines import MISSHAPEN, Lines, first_records
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.support.file_kinds import is_under


class Recording(Protocol):
    def modified(self) -> float: ...

    def read(self) -> Transcript:
        """Up to date. Only what is new is read."""


class Store(Protocol):
    def recordings(self, folders: Sequence[str]) -> Iterable[Recording]:
        """Of the chats that work in one of these folders. Called every few seconds, so it remembers what it can."""

    def of_file(self, path: Path) -> list[Recording]:
        """With its subagents'. Empty if the file is not this assistant's."""


class _Listing(NamedTuple):
    changed: int
    folders: list[str]
    files: list[str]


class FileStore:
    """For an assistant with a file for each chat. Links are not followed."""

    def __init__(self, format: type[Lines], folder_of: Callable[[Path], str]) -> None:
        self.format, self.folder_of = format, folder_of
        self._listings: dict[str, _Listing] = {}
        self._working_folders: dict[str, str] = {}
        self._own: dict[str, Lines] = {}

    def folders_in(self, folder: str) -> list[str]:
        return self._listing(folder).folders

    def files_in(self, folder: str) -> list[str]:
        """The JSON lines alone: other files may hold keys."""
        return self._listing(folder).files

    def is_own(self, path: str, folders: Sequence[str]) -> bool:
        folder = self._working_folders.get(path) or self._working_folder(path)
        return folder.startswith(tuple(folders)) and is_under(folder, folders)

    def own(self, paths: Iterable[str], folders: Sequence[str]) -> list[Recording]:
        paths = [path for path in paths if self.is_own(path, folders)]
        self._own = {path: self._own.get(path) or self.format(Path(path)) for path in paths}
        return list(self._own.values())

    def _working_folder(self, path: str) -> str:
        try:
            if folder := self.folder_of(Path(path)):
                self._working_folders[path] = os.path.realpath(folder)
        except (OSError, *MISSHAPEN):  # it may have only just been made
            pass
        return self._working_folders.get(path, "")

    def _listing(self, folder: str) -> _Listing:
        try:
            changed = os.stat(folder).st_mtime_ns
            if folder not in self._listings or self._listings[folder].changed != changed:
                with os.scandir(folder) as scan:
                    entries = list(scan)
                self._listings[folder] = _Listing(
                    changed,
                    [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)],
                    [entry.path for entry in entries if entry.name.endswith(".jsonl") and not entry.is_symlink()],
                )
        except OSError:
            return _Listing(0, [], [])
        return self._listings[folder]

    def of_file(self, path: Path) -> list[Recording]:
        return [self.format(path)] if any(map(self.format.recognises, first_records(path, 200))) else []
