"""Reads a repository's chats, and sorts them by the checkout in which they work."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from apm_tui.assistants.readers import chat_library
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.journal import Journal
from apm_tui.model import Problem, Run
from apm_tui.support import limits
from apm_tui.support.file_kinds import is_under
from apm_tui.support.plain import one_line
from apm_tui.workflows.chats.authors import OLD_AFTER_SECONDS
from apm_tui.workflows.chats.changes import ChangeFinder, FrameworkFiles
from apm_tui.workflows.chats.chat import SILENT_SECONDS, PlainChat, chat_of
from apm_tui.workflows.chats.git_folders import git_folders
from apm_tui.workflows.chats.roles import plays_a_role
from apm_tui.workflows.chats.run import DAYS_READ, run_of
from apm_tui.workflows.protocol import EndedTurn


class ChatsReader:
    """Use it from one thread."""

    def __init__(self, root: Path, journal: Journal, transcripts: Path | None) -> None:
        self.root, self.journal = root, journal
        self.library = chat_library(root, transcripts)
        self._chats: dict[Transcript, tuple[object, PlainChat]] = {}  # each with the revisions it was made from
        self._finders: dict[str, ChangeFinder] = {}  # by the checkout's top
        self._library_state: int | None = None
        self._outdated_at = inf  # when a chat will have been silent for so long that its row changes

    def has_changed(self) -> bool:
        return (
            self.library.state() != self._library_state
            or any(finder.has_changed() for finder in self._finders.values())
            or time.time() > self._outdated_at
        )

    def read(self, frameworks: Sequence[Run], ended_turn: EndedTurn | None) -> Run:
        now = time.time()
        all_chats, problems = self._read_chats(now)
        moments = (chat.active_at + seconds for chat in all_chats for seconds in (SILENT_SECONDS, OLD_AFTER_SECONDS))
        self._outdated_at = min((moment for moment in moments if moment >= now), default=inf)
        agents = {chat for chat in all_chats if plays_a_role(chat, frameworks, self.library.folders)}
        chats = [_as_it_stands(chat, ended_turn, now) for chat in all_chats if chat not in agents]
        framework_files = FrameworkFiles(
            bookkeeping=tuple(sorted({path for run in frameworks for path in run.bookkeeping})),
            edited={edit.path for chat in agents for edit in chat.edits},
        )
        by_checkout = self._by_checkout(chats)
        self._keep_finders([top for top in by_checkout if top == str(self.root) or by_checkout[top]])
        checkouts = [finder.read(by_checkout[top], framework_files, now) for top, finder in self._finders.items()]
        tops = {chat: Path(top) for top in self._finders for chat in by_checkout[top]}
        run = run_of(self.root, chats, tops, checkouts, problems, now)
        return replace(run, bookkeeping=framework_files.bookkeeping)

    def _read_chats(self, now: float) -> tuple[list[PlainChat], list[Problem]]:
        since = now - DAYS_READ * 86_400
        self._library_state = self.library.state()
        with self.library.since(since) as transcripts:
            subagents = defaultdict(list)
            for transcript in transcripts:
                subagents[transcript.parent].append(transcript)
            # An assistant may keep one chat in two files, of which the later is whole.
            own = {(each.assistant, each.id): each for each in reversed(subagents[""]) if each.prompts or each.edits}
            self._chats = {each: self._chat(each, list(_descendants(each, subagents))) for each in own.values()}
            faults = [*(fault.reason for fault in self.library.faults), *(each.fault for each in transcripts)]
            faults += [gap.reason for each in transcripts for gap in each.gaps if not each.prompts and gap.is_skipped]
        if self.library.left_out_until > since:
            faults.append(f"only the latest {limits.TRANSCRIPT_COUNT} transcripts were read")
        problems = [
            Problem(path="chats", message=one_line(each), unread=True) for each in dict.fromkeys(faults) if each
        ]
        return [chat for _, chat in self._chats.values()], problems

    def _chat(self, transcript: Transcript, subagents: Sequence[Transcript]) -> tuple[object, PlainChat]:
        revisions = [each.revision for each in (transcript, *subagents)]
        known = self._chats.get(transcript)
        return known if known and known[0] == revisions else (revisions, chat_of(transcript, subagents))

    def _by_checkout(self, chats: Sequence[PlainChat]) -> dict[str, list[PlainChat]]:
        """A chat works where it last edited a file, or else where it was started."""
        tops = sorted(self.library.folders, key=len, reverse=True)  # a worktree may lie inside another checkout
        found: dict[str, list[PlainChat]] = {top: [] for top in tops}
        for chat in chats:
            places = (*(edit.path for edit in reversed(chat.edits)), chat.folder)
            if top := next((top for place in places for top in tops if is_under(place, [top])), None):
                found[top].append(chat)
        return found

    def _keep_finders(self, tops: Sequence[str]) -> None:
        """One for each of these checkouts that still exists."""
        existing = {top: folders for top in tops if os.path.isdir(top) and (folders := git_folders(Path(top)))}
        self._finders = {
            top: self._finders.get(top) or ChangeFinder(folders, self.journal) for top, folders in existing.items()
        }


def _descendants(transcript: Transcript, by_parent: dict[str, list[Transcript]]) -> Iterator[Transcript]:
    for subagent in by_parent.pop(transcript.id, ()) if transcript.id else ():
        yield subagent
        yield from _descendants(subagent, by_parent)


def _as_it_stands(chat: PlainChat, ended_turn: EndedTurn | None, now: float) -> PlainChat:
    if ended_turn and (ended_turn.assistant, ended_turn.chat_id) == (chat.assistant, chat.id):
        return chat.with_turn_ended(ended_turn.answer)
    return chat.as_of(now)
