"""Finds the open change of one checkout, and looks again only when something may have moved it."""

import os
import time
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.transcripts.stamps import Stamp, stamp_of
from apm_tui.journal import Journal
from apm_tui.model.chats import CHATS
from apm_tui.support.plain import digest, printable
from apm_tui.workflows.chats.authors import ChatWork, authors_among, new_shell_edits, work_of
from apm_tui.workflows.chats.baseline import Baseline
from apm_tui.workflows.chats.chat import PlainChat
from apm_tui.workflows.chats.checkout import CheckoutFiles, item_of, snapshots_of
from apm_tui.workflows.chats.commits import CommitHistory
from apm_tui.workflows.chats.facts import ACCEPTED, EARLIER_EDITS, SHELL_EDITS, AcceptedChange
from apm_tui.workflows.chats.git_folders import GitFolders, branch_of, head_before_rebase, unfinished_operation

_SECONDS_BETWEEN_LOOKS_IN_A_TURN = 3
_MOST_WATCHED_FILES = 20


class OpenChange(NamedTuple):
    id: str
    base_tree: str
    authors: Sequence[ChatWork]  # the earliest first


class CheckoutReading(NamedTuple):
    top: Path
    branch: str
    unfinished_operation: str  # such as "rebase"
    accepted: Sequence[AcceptedChange]
    change: OpenChange | None
    fault: str = ""  # why it is not known whether there is a change


class FrameworkFiles(NamedTuple):
    """What belongs to the runs of a workspace, and so to no plain chat."""

    bookkeeping: tuple[str, ...] = ()
    edited: Collection[str] = frozenset()  # by their agents; absolute paths


class ChangeFinder:
    def __init__(self, folders: GitFolders, journal: Journal) -> None:
        self.folders, self.journal, self.top = folders, journal, folders.top
        self._snapshots = snapshots_of(journal, folders.top)
        self._stamps: dict[str, Stamp] = {}
        self._last: CheckoutReading | None = None
        self._looked_at = 0.0
        self._turns_seen: Hashable = None
        self._work_seen: Hashable = None
        self._is_behind = False  # a chat has done more since the last look

    def has_changed(self) -> bool:
        """Whether git, or one of the change's files, has moved on. It starts no process."""
        is_due = time.time() > self._looked_at + _SECONDS_BETWEEN_LOOKS_IN_A_TURN
        if self._is_behind:
            return is_due
        return self._has_moved() or self._accepted() != (self._last.accepted if self._last else [])

    def read(self, chats: Sequence[PlainChat], frameworks: FrameworkFiles, chats_read_at: float) -> CheckoutReading:
        accepted = self._accepted()
        turns = (
            tuple(sorted((chat.id, chat.turn, chat.turn_starts, chat.ended_at) for chat in chats)),
            tuple(change.id for change in accepted),
            frameworks.bookkeeping,
            chats_read_at // 3_600,  # work grows old
        )
        work = sum(len(chat.edits) + sum(command.end < time.time() for command in chat.commands) for chat in chats)
        self._is_behind = work != self._work_seen or self._has_moved()
        is_in_turn = any(chat.turn == "working" for chat in chats)
        may_wait = is_in_turn and time.time() < self._looked_at + _SECONDS_BETWEEN_LOOKS_IN_A_TURN
        if self._last is None or turns != self._turns_seen or (self._is_behind and not may_wait):
            self._last = self._look(chats, accepted, frameworks, chats_read_at)
            self._turns_seen, self._work_seen, self._looked_at, self._is_behind = turns, work, time.time(), False
        return _with_latest(self._last, chats)

    def _accepted(self) -> list[AcceptedChange]:
        return self.journal.get(ACCEPTED, CHATS, item_of(self.top)) or []

    def _has_moved(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())

    def _look(
        self, chats: Sequence[PlainChat], accepted: list[AcceptedChange], frameworks: FrameworkFiles, now: float
    ) -> CheckoutReading:
        own, common = self.folders.own, self.folders.common
        watched = [
            own,
            own / "logs/HEAD",
            common / "refs/heads",
            common / "refs/remotes/origin",
            common / "packed-refs",
        ]
        self._stamps = {path: stamp_of(path) for path in map(str, watched)}
        branch = branch_of(self.folders)
        reading = CheckoutReading(self.top, printable(branch), unfinished_operation(self.folders), accepted, None)
        try:
            return reading._replace(change=self._open_change(chats, reading, frameworks, now))
        except OSError as error:
            return reading._replace(fault=str(error))

    def _open_change(
        self, chats: Sequence[PlainChat], reading: CheckoutReading, frameworks: FrameworkFiles, now: float
    ) -> OpenChange | None:
        turn_starts = [chat.start_of_turn(now) for chat in chats if chat.is_in_turn]
        works = self._works(chats, reading)
        if not works and not turn_starts:
            return None
        files = CheckoutFiles(self._snapshots, frameworks.bookkeeping)
        newest = sorted(files.uncommitted, key=files.written_at)[-_MOST_WATCHED_FILES:]
        self._stamps |= {path: stamp_of(path) for path in (os.path.join(self.top, each) for each in newest)}
        self._note_shell_edits(works, files)
        works = self._works(chats, reading)
        earliest = min((work.began for work in works), default=now)
        history = CommitHistory(self.folders, head_before_rebase(self.folders) or files.head, earliest)
        authors = authors_among(works, files, history, now)
        start = authors[0].began if authors else min([now, *turn_starts])
        baseline = Baseline(files, start, authors, self.journal.get(EARLIER_EDITS, CHATS, item_of(self.top)) or {})
        if not reading.unfinished_operation:  # else the files are in between two versions
            files.remember_earlier_edits(self.journal, baseline.earlier_edits())
        if not authors:
            return None
        base_tree = baseline.tree(history, {path.removeprefix(f"{self.top}/") for path in frameworks.edited})
        if base_tree == files.tree and not reading.unfinished_operation:
            return None
        return OpenChange(digest(str(self.top), f"{start:.3f}")[:5], base_tree, authors)

    def _works(self, chats: Sequence[PlainChat], reading: CheckoutReading) -> list[ChatWork]:
        """Accepting a change on one branch says nothing of other chats' work on another."""
        shell_edits = self.journal.get(SHELL_EDITS, CHATS, item_of(self.top)) or []
        works = []
        for chat in chats:
            covering = (each for each in reading.accepted if chat.id in each.chat_ids or each.branch == reading.branch)
            works.append(work_of(chat, str(self.top), max((each.at for each in covering), default=0), shell_edits))
        return [work for work in works if work]

    def _note_shell_edits(self, works: Sequence[ChatWork], files: CheckoutFiles) -> None:
        known = self.journal.get(SHELL_EDITS, CHATS, item_of(self.top)) or []
        accepted_at = {work.chat.id: work.accepted_at for work in works}
        kept = [edit for edit in known if edit.chat_id in accepted_at and edit.at > accepted_at[edit.chat_id]]
        new = [edit for work in works for edit in new_shell_edits(work, files) if printable(edit.path) == edit.path]
        if kept + new != known:
            self.journal.put(SHELL_EDITS, kept + new or None, CHATS, item_of(self.top))


def _with_latest(reading: CheckoutReading, chats: Sequence[PlainChat]) -> CheckoutReading:
    """The chats may have said more since the last look at the files."""
    if reading.change is None:
        return reading
    by_id = {chat.id: chat for chat in chats}
    authors = [work._replace(chat=by_id[work.chat.id]) for work in reading.change.authors]
    return reading._replace(change=reading.change._replace(authors=authors))
