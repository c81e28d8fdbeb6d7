"""Finds and reads the chats of one project, whichever assistant held them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.transcripts.stamps import FileStamps
from apm_tui.assistants.transcripts.store import Store, StoreFault, TranscriptReader
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.support import limits
from apm_tui.support.git import Git, GitError

_JUST_NOW = 5  # seconds


class _Found(NamedTuple):
    modified: float
    size: int  # with `modified`, it differs once the chat has
    reader: TranscriptReader


class ChatLibrary:
    """Any thread may use it. `assistants.readers.chat_library` gives the one that a project's users share."""

    def __init__(self, root: Path, stores: Sequence[Callable[[FileStamps], Store]]) -> None:
        self.root = root
        self.folders = [str(root)]  # and the same folder in each worktree, also in those that are gone
        self.faults: list[StoreFault] = []  # the folders and stores that could not be searched
        self.left_out_until = 0.0  # when the newest chat past the limit on their number was written to; 0 with none

        self._finding = threading.Lock()  # held for a moment only, so that `state` never waits for a long reading
        self._stamps = FileStamps()
        self._stores = [store(self._stamps) for store in stores]
        self._found: list[_Found] = []  # the latest first
        self._has_searched = False
        self._git = Git(root)
        self._worktrees_stamp: object = None

        self._reading = threading.RLock()
        self._read: dict[TranscriptReader, Transcript] = {}
        self._wanted: set[TranscriptReader] = set()
        self._state = 0

    def state(self) -> int:
        """A number that differs once a chat of the project has appeared or grown. It reads no transcript.

        The newest chats and folders are looked at every time, and the rest in turn. Git is started only at the
        first call, and when a worktree has been added or removed.
        """
        with self._finding:
            if not self._has_searched or self._stamps.poll():
                self._search()
            return self._state

    @contextmanager
    def since(self, moment: float, is_once: bool = False) -> Iterator[list[Transcript]]:
        """The transcripts that were written to since then, subagents' too, up to date and the latest first.

        They change only between two such blocks, so take what you need inside the block. With `is_once`, those that
        nobody else has asked for are let go at the next `forget_unwanted`.
        """
        with self._finding:
            if not self._has_searched or self._stamps.poll_all():
                self._search()
            found = [each for each in self._found if each.modified >= moment]
        with self._reading:
            if not is_once:
                self._wanted.update(each.reader for each in found)
            yield [self._up_to_date(each) for each in found]

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Keep the transcripts that `since` gave from changing during the block."""
        with self._reading:
            yield

    def forget_unwanted(self) -> set[Transcript]:
        """Let go of the transcripts that were only asked for once. Returns those that are still held."""
        with self._reading:
            self._wanted &= {each.reader for each in self._found}
            for reader in self._read.keys() - self._wanted:
                reader.forget()
                del self._read[reader]
            return set(self._read.values())

    def _up_to_date(self, found: _Found) -> Transcript:
        chat = self._read.get(found.reader)
        # Two writes may share one time, so a chat that has just been written to is always looked at.
        if chat is None or chat.modified != found.modified or chat.fault or found.modified > time.time() - _JUST_NOW:
            chat = self._read[found.reader] = found.reader.read()
            chat.modified = found.modified
        return chat

    def _search(self) -> None:
        """Find the chats again, and count a change if any of them has one."""
        self._has_searched, faults = True, []
        try:
            self._note_worktrees()
        except GitError as error:
            faults.append(StoreFault(f"the project's worktrees are not known: {error}", is_of_project=True))
        readers = [reader for store in self._stores for reader in store.find(self.folders)]
        stamped = ((reader.stamp(self._stamps), reader) for reader in readers)
        found = [_Found(stamp.seconds, stamp.size, reader) for stamp, reader in stamped]
        found.sort(key=lambda each: -each.modified)
        found, left_out = found[: limits.TRANSCRIPT_COUNT], found[limits.TRANSCRIPT_COUNT :]
        faults += dict.fromkeys(fault for store in self._stores for fault in store.faults)
        self._state += (found, faults) != (self._found, self.faults)
        self._found, self.faults, self.left_out_until = found, faults, left_out[0].modified if left_out else 0.0

    def _note_worktrees(self) -> None:
        if self._git.common_folder is None or self._git.top is None:
            return
        stamp = self._stamps.of(str(self._git.common_folder / "worktrees"))
        if stamp.seconds and stamp != self._worktrees_stamp:
            inside = self.root.relative_to(self._git.top)
            worktrees = (os.path.realpath(folder / inside) for folder in self._git.worktrees())
            self.folders = list(dict.fromkeys([*self.folders, *worktrees]))
            self._worktrees_stamp = stamp
