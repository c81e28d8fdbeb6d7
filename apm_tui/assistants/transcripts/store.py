"""Where an assistant keeps its chats, and which of them are one project's."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from apm_tui.assistants.transcripts.json_lines import MISSHAPEN, JsonLinesReader, first_records
from apm_tui.assistants.transcripts.stamps import FileStamps, Stamp
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.support.file_kinds import is_under


class TranscriptReader(Protocol):
    def stamp(self, stamps: FileStamps) -> Stamp:
        """When the chat was last written to, and its size. Nothing is read for this."""

    def read(self) -> Transcript:
        """The transcript, brought up to date. Only what is new is read, and an error becomes its `fault`."""

    def forget(self) -> None:
        """Let go of what was read."""


class StoreFault(NamedTuple):
    reason: str
    is_of_project: bool = False  # what cannot be read is known to hold chats of this project


class Store:
    """One assistant's chats. It takes every file's time from `stamps`, so that a change to the file is noticed."""

    def __init__(self, stamps: FileStamps) -> None:
        self.stamps = stamps
        self.faults: list[StoreFault] = []  # met by the last `find`

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        """A reader for each chat that was started in or under one of these folders: the same one at every call."""
        raise NotImplementedError

    def of_file(self, path: Path) -> list[TranscriptReader]:
        """The readers of a file's chats and their subagents. Empty if the file is not this assistant's."""
        raise NotImplementedError


class _Listing(NamedTuple):
    stamp: Stamp
    folders: Sequence[str] = ()
    files: Sequence[str] = ()
    fault: str = ""


class FileStore(Store):
    """For an assistant with a file for each chat. Links to files and to inner folders are not followed."""

    reader: ClassVar[type[JsonLinesReader]]

    def __init__(self, stamps: FileStamps) -> None:
        super().__init__(stamps)
        self._listings: dict[str, _Listing] = {}
        self._chat_folders: dict[str, str] = {}  # by the transcript's path
        self._unplaced: dict[str, tuple[Stamp, str]] = {}  # files that name no folder so far, and any error
        self.readers: dict[str, JsonLinesReader] = {}  # by path, as the last `find` gave them

    def paths(self, folders: Sequence[str]) -> Iterable[str]:
        """The transcripts of the chats that were started in or under these folders."""
        raise NotImplementedError

    def find(self, folders: Sequence[str]) -> list[TranscriptReader]:
        self.faults = []
        self.readers = {path: self.readers.get(path) or self.reader(Path(path)) for path in self.paths(folders)}
        return list(self.readers.values())

    def of_file(self, path: Path) -> list[TranscriptReader]:
        return [self.reader(path)] if any(map(self.reader.recognises, first_records(path, 200))) else []

    def folders_in(self, folder: str, is_of_project: bool = False) -> Sequence[str]:
        return self._listing(folder, is_of_project).folders

    def files_in(self, folder: str, is_of_project: bool = False) -> Sequence[str]:
        """The files of JSON lines alone: other files may hold keys."""
        return self._listing(folder, is_of_project).files

    def is_own(self, path: str, folders: Sequence[str], by_default: bool = False) -> bool:
        """Whether a transcript's chat was started in or under these folders. `by_default` if it does not say."""
        folder = self._chat_folders.get(path) or self._place(path)
        if not folder:
            if (fault := self._unplaced[path][1]) and not by_default:
                self.faults.append(StoreFault(fault))
            return by_default
        return folder.startswith(tuple(folders)) and is_under(folder, folders)

    def _place(self, path: str) -> str:
        """A file that has only just been made names no folder yet, so it is watched until it does."""
        if path in self._unplaced and self._unplaced[path][0] == self.stamps.of(path):
            return ""
        folder, fault = self._folder_named_by(path)
        if not folder:
            stamp = self.stamps.of(path)
            folder, fault = self._folder_named_by(path)  # it may have been written before the stamp was taken
            self._unplaced[path] = (stamp, fault)
        if folder:
            folder = self._chat_folders[path] = os.path.realpath(folder)
        return folder

    def _folder_named_by(self, path: str) -> tuple[str, str]:
        """The folder, or else why the file cannot be read."""
        try:
            return os.fspath(self.reader.folder_of(Path(path))).replace("\0", ""), ""
        except FileNotFoundError:
            return "", ""
        except OSError as error:
            return "", f"{path} cannot be read: {error.strerror}"
        except MISSHAPEN:
            return "", f"{path} is in a format that is not known"

    def _listing(self, folder: str, is_of_project: bool) -> _Listing:
        stamp, listing = self.stamps.of(folder), self._listings.get(folder)
        if listing is None or listing.stamp != stamp:
            listing = self._listings[folder] = _listed(folder, stamp)
        if listing.fault:
            self.faults.append(StoreFault(listing.fault, is_of_project))
        return listing


def _listed(folder: str, stamp: Stamp) -> _Listing:
    try:
        with os.scandir(folder) as scan:
            entries = list(scan)
        folders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        files = [entry.path for entry in entries if entry.name.endswith(".jsonl") and not entry.is_symlink()]
    except FileNotFoundError:
        return _Listing(stamp)
    except OSError as error:
        return _Listing(stamp, fault=f"{folder} cannot be read: {error.strerror}")
    return _Listing(stamp, folders, files)
