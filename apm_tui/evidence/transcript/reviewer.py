"""Sets a run's claims against the project's chats."""

import time
from dataclasses import replace
from math import inf

from apm_tui.assistants.transcripts.library import ChatLibrary
from apm_tui.assistants.transcripts.transcript import FORGOTTEN, Transcript
from apm_tui.evidence.transcript.activity import activities
from apm_tui.evidence.transcript.attempts import attempt_of
from apm_tui.evidence.transcript.chat_index import ChatIndex
from apm_tui.evidence.transcript.kept import KEPT, KeptAttempt, summary_of_attempt
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.evidence.transcript.periods import SAVED_WITHIN, PeriodFinder, shares_its_file
from apm_tui.evidence.transcript.rules import review_of
from apm_tui.journal import Journal
from apm_tui.model import Log, Run
from apm_tui.model.commands import Attempt
from apm_tui.model.evidence import Absent, Answer, ChatActivities, Failed, Pending
from apm_tui.support import limits
from apm_tui.support.plain import digest

NONE_FOUND = "no transcript of this work was found"

_RECORD_LAG = 3.0  # seconds; a write reaches its transcript a moment after its file
_BUSY_SECONDS = 120
_A_DAY = 86_400


class Reviewer:
    """Use it from one thread: `start`, then any questions about that run, then `finish`."""

    def __init__(self, library: ChatLibrary, journal: Journal) -> None:
        self.library, self.journal = library, journal
        self._parsed: dict[Transcript, ParsedChat] = {}
        self._to_keep: dict[str, KeptAttempt] = {}  # by task key
        self._finder: PeriodFinder | None = None
        self._read_since = inf

    def start(self, run: Run) -> None:
        self.run = run

    def finish(self) -> None:
        """Save to the journal, all at once since each change raises new questions, and let go of old chats."""
        for task_key, kept in self._to_keep.items():
            self.journal.put(KEPT, kept, self.run.key, task_key)
        self._to_keep, self._finder, self._read_since = {}, None, inf
        held = self.library.forget_unwanted()
        self._parsed = {transcript: chat for transcript, chat in self._parsed.items() if transcript in held}

    def activities(self) -> ChatActivities:
        with self.library.unchanged():
            return ChatActivities(by_agent=activities(self.run, self._finder_since(time.time() - _A_DAY).index))

    def review(self, log: Log, is_open: bool) -> Answer:
        """Judge a claim by the chats as they stand, or else by what the journal kept of them."""
        with self.library.unchanged():
            attempt = self.attempt_behind(log, is_open)
            if attempt is None:
                return self._without_attempt(log, is_open)
        self._keep(log, attempt)
        return review_of(log, attempt)

    def review_briefly(self, log: Log) -> Answer:
        """Judge accepted work by what the journal keeps. Its chats are read only if that is nothing yet."""
        if (attempt := self._kept(log)) is None:
            with self.library.unchanged():
                if (whole := self.attempt_behind(log, is_open=False)) is None:
                    return self._without_attempt(log, is_open=False)
            attempt = self._keep(log, whole)
        return review_of(log, attempt)

    def attempt_behind(self, log: Log, is_open: bool) -> Attempt | None:
        # A shared file's time says nothing of when one of its parts was written.
        since = log.since if log.chat_ids else 0 if shares_its_file(log) else log.modified
        finder = self._finder_since(since - _A_DAY, is_once=not is_open)  # a handoff's predecessor ended earlier
        if not (periods := finder.behind(log)):
            return self._kept(log)
        attempt = attempt_of(
            periods, finder, self._why_unsearched(max(periods[0].start, periods[0].chat.transcript.began))
        )
        if shares_its_file(log):
            unrecorded = (*attempt.unrecorded, "its file is shared, and does not show where this task's work began")
            return replace(attempt, is_whole=False, unrecorded=unrecorded)
        return attempt

    def _finder_since(self, moment: float, is_once: bool = False) -> PeriodFinder:
        """Chats are read only as far back as a question needs."""
        if self._finder is None or moment < self._read_since:
            # For accepted work the reach is doubled, so that a long history is indexed a few times and not daily.
            self._read_since = moment - (time.time() - moment if is_once else _A_DAY)
            with self.library.since(self._read_since, is_once) as transcripts:
                chats = [self._parsed.get(each) or ParsedChat(each) for each in transcripts]
                self._parsed.update((chat.transcript, chat) for chat in chats)
                self._finder = PeriodFinder(self.run, ChatIndex(self.library.folders, chats))
        return self._finder

    def _without_attempt(self, log: Log, is_open: bool) -> Answer:
        """Failed only where something that may be this very work could not be read."""
        assert self._finder
        chats = [chat.transcript for chat in self._finder.index.chats]
        now, earliest = time.time(), log.modified - SAVED_WITHIN
        if is_open and 0 <= now - log.modified < _RECORD_LAG and any(c.latest > now - _BUSY_SECONDS for c in chats):
            return Pending()
        reasons = [self._why_unsearched(earliest)]
        for chat in (chat for chat in chats if chat.modified >= earliest):
            reasons.append(chat.fault)
            reasons += [gap.reason for gap in chat.gaps if gap.is_skipped and abs(gap.at - log.modified) < SAVED_WITHIN]
        if any(write.edit.text.data is FORGOTTEN.data for write in self._finder.index.writes_to(log.page.path)):
            reasons.append("what a chat wrote to the log was let go, past the limit on a chat's size")
        if reason := next(filter(None, reasons), ""):
            return Failed(reason=f"{NONE_FOUND}, but {reason}")
        others = [*(fault.reason for fault in self.library.faults), *(chat.fault for chat in chats if chat.fault)]
        return Absent(reason="; ".join([NONE_FOUND, *others[:1]]))

    def _why_unsearched(self, since: float) -> str:
        """Why some of the project's chats since then were not looked at. Empty if all were."""
        if self.library.left_out_until and self.library.left_out_until >= since:
            return f"only the newest {limits.TRANSCRIPT_COUNT:,} of the project's transcripts are read"
        return next((fault.reason for fault in self.library.faults if fault.is_of_project), "")

    def _kept(self, log: Log) -> Attempt | None:
        kept = self.journal.get(KEPT, self.run.key, log.task_key)
        return kept.attempt if kept and kept.log == digest(log.page.text) else None

    def _keep(self, log: Log, attempt: Attempt) -> Attempt:
        summary = summary_of_attempt(attempt)
        if summary != self._kept(log) and not self.run.archived:
            self._to_keep[log.task_key] = KeptAttempt(log=digest(log.page.text), attempt=summary)
        return summary
