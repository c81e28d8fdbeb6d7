"""One checkout's files and commits at one moment."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from apm_tui.journal import Journal
from apm_tui.model.chats import CHATS
from apm_tui.proof.snapshots import Snapshots
from apm_tui.proof.store import Blob
from apm_tui.support.plain import printable
from apm_tui.workflows.chats.facts import EARLIER_EDITS, UncommittedFile

# A file's time comes from a clock that may be one tick of the kernel behind.
CLOCK_TICK_SECONDS = 0.01


class CheckoutFiles:
    """Paths are from the checkout's top. Faults of git raise OSError."""

    def __init__(self, snapshots: Snapshots, left_out: Sequence[str]) -> None:
        self.snapshots, self.top, self.left_out = snapshots, snapshots.checkout, left_out
        self.head = snapshots.repository.resolve("HEAD")  # empty before the first commit
        self.tree = snapshots.of_files(left_out)
        self.on_disk = snapshots.store.blobs_in(self.tree)
        self.committed = snapshots.store.blobs_in(snapshots.of_commit(self.head, left_out)) if self.head else {}

    @cached_property
    def uncommitted(self) -> set[str]:
        """The files that are changed, new or deleted."""
        return {path for path, _ in self.on_disk.items() ^ self.committed.items()}

    def written_at(self, path: str) -> float:
        """For a file that is gone, when the nearest folder above it last gained or lost an entry."""
        return self._status(path).st_mtime

    def moved_at(self, path: str) -> float:
        """A file that is renamed, or made executable, keeps its `written_at`."""
        return self._status(path).st_ctime

    def uncommitted_file(self, path: str) -> UncommittedFile:
        return UncommittedFile(self.written_at(path), self.committed.get(path), self.on_disk.get(path))

    def remember_earlier_edits(self, journal: Journal, edits: Mapping[str, UncommittedFile]) -> None:
        """Keep these files' content, for when an agent writes over it."""
        storable = {path: edit for path, edit in edits.items() if printable(path) == path}
        if storable != (journal.get(EARLIER_EDITS, CHATS, item_of(self.top)) or {}):
            blobs: dict[str, Blob] = {path: edit.on_disk for path, edit in storable.items() if edit.on_disk}
            self.snapshots.keep(f"earlier edits {self.top}", self.snapshots.store.write_tree(blobs))
            journal.put(EARLIER_EDITS, storable or None, CHATS, item_of(self.top))

    def _status(self, path: str) -> os.stat_result:
        file = self.top / path
        return next((each for each in (file, *file.parents) if os.path.lexists(each)), self.top).lstat()


def item_of(top: Path) -> str:
    """The name under which the journal keeps a checkout's facts."""
    return printable(str(top))


def snapshots_of(journal: Journal, top: Path) -> Snapshots:
    return Snapshots(journal.lock_path("snapshots"), top)
