"""The code that a change started from: what is on disk now, with the change taken out.

Whatever else has happened, such as a pull or the user's own earlier edits, is then on both sides of the diff.
"""

from collections.abc import Collection, Mapping, Sequence

from apm_tui.proof.store import Blob
from apm_tui.support.file_kinds import is_under
from apm_tui.workflows.chats.authors import ChatWork, commits_since
from apm_tui.workflows.chats.checkout import CheckoutFiles
from apm_tui.workflows.chats.commits import CommitHistory
from apm_tui.workflows.chats.facts import UncommittedFile


class Baseline:
    def __init__(
        self,
        files: CheckoutFiles,
        start: float,
        authors: Sequence[ChatWork],
        earlier_edits: Mapping[str, UncommittedFile],
    ) -> None:
        """`earlier_edits` are those that were seen before, as far as we were running then."""
        self.files, self.start, self.authors = files, start, authors
        self._earlier_edits = {path: edit for path, edit in earlier_edits.items() if edit.written_at < start}
        self._edited = {edit.path for work in authors for edit in work.edits}

    def tree(self, history: CommitHistory, edited_by_others: Collection[str]) -> str:
        """`edited_by_others` are the files of a framework's agents, which are judged in their own run."""
        files = self.files
        committed = history.versions_before(commits_since(self.start, self.authors, files, history))
        blobs: dict[str, Blob | None] = dict(files.on_disk)
        for path in files.uncommitted | {path for path in committed if not is_under(path, files.left_out)}:
            if self._is_part_of_change(path) and (path in self._edited or path not in edited_by_others):
                before = committed.get(path, files.committed.get(path))
                earlier = self._earlier_edits.get(path)
                blobs[path] = earlier.on_disk if earlier and earlier.committed == before else before
        return files.snapshots.store.write_tree({path: blob for path, blob in blobs.items() if blob})

    def earlier_edits(self) -> dict[str, UncommittedFile]:
        """All that are known now: those that are still on disk, and those seen before they were written over."""
        files = self.files
        overwritten = {path: edit for path, edit in self._earlier_edits.items() if self._is_part_of_change(path)}
        untouched = (path for path in files.uncommitted if not self._is_part_of_change(path))
        return overwritten | {path: self._as_first_seen(path) for path in untouched}

    def _as_first_seen(self, path: str) -> UncommittedFile:
        """The time of a deleted file is its folder's, which moves on."""
        now, known = self.files.uncommitted_file(path), self._earlier_edits.get(path)
        return known if known and (known.committed, known.on_disk) == (now.committed, now.on_disk) else now

    def _is_part_of_change(self, path: str) -> bool:
        files = self.files
        if path in self._edited:
            return True
        if path in files.on_disk and files.written_at(path) > self.start:
            return True
        commands = (command for work in self.authors for command in work.chat.commands if command.start >= self.start)
        return files.moved_at(path) > self.start and any(command.may_move(path) for command in commands)
