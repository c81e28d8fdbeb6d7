"""One pass over a run's claims, against the chats as they stand."""

import time
from math import inf

from apm_tui.evidence.transcript.activity import activities
from apm_tui.evidence.transcript.attempts import Attempts
from apm_tui.evidence.transcript.library import Library
from apm_tui.evidence.transcript.rules import flags_on
from apm_tui.journal import Fact, Journal
from apm_tui.model import SETTLED, Frozen, Log, Run
from apm_tui.model.commands import Attempt
from apm_tui.model.evidence import Absent, Answer, ChatActivities, Pending, TranscriptReview
from apm_tui.support.plain import digest, one_line

_RECORD_LAG = 3.0  # a write reaches its transcript a moment after its file
_A_DAY = 86_400
_KEPT_CHECKS = 40
_KEPT_EDITS = 40
NONE_FOUND = "no transcript of this work was found"


class KeptAttempt(Frozen):
    log: str  # its hash
    attempt: Attempt


KEPT = Fact("ran", KeptAttempt)  # one for each task, since assistants delete old chats


class Hearing:
    def __init__(self, library: Library, journal: Journal, run: Run) -> None:
        self.library, self.journal, self.run = library, journal, run
        self.settled = {task.key for task in run.tasks if task.state in SETTLED or run.archived}
        self._attempts: Attempts | None = None
        self._since = inf
        library.look()

    def attempts(self, since: float) -> Attempts:
        """Chats are read only as far back as a question needs. A handoff's predecessor ended some time before."""
        if self._attempts is None or since - _A_DAY < self._since:
            self._since = since - 2 * _A_DAY
            self._attempts = Attempts(self.run, self.library.folders, self.library.since(self._since))
        return self._attempts

    def attempt_behind(self, log: Log) -> Attempt | None:
        # The file's time says nothing of when one of its parts was written.
        attempts = self.attempts(log.modified if log.page.line == 1 else 0)
        return attempts.behind(log) or self._kept(log)

    def of_chats(self) -> Answer:
        return ChatActivities(by_agent=activities(self.attempts(time.time())))

    def of_log(self, log: Log) -> Answer:
        is_open = log.task_key not in self.settled
        if (attempt := self.attempt_behind(log)) is None:
            works = self.attempts(log.modified).works
            if is_open and 0 <= time.time() - log.modified < _RECORD_LAG and any(work.is_busy for work in works):
                return Pending()
            faults = [*self.library.faults, *(work.chat.fault for work in works if work.chat.fault)]
            return Absent(reason="; ".join([NONE_FOUND, *faults[:1]]))
        self._keep(log, attempt)
        return TranscriptReview(flags=tuple(flags_on(log, attempt)), attempt=attempt)

    def _kept(self, log: Log) -> Attempt | None:
        kept = self.journal.get(KEPT, self.run.key, log.task_key)
        return kept.attempt if kept and kept.log == digest(log.page.text) else None

    def _keep(self, log: Log, attempt: Attempt) -> None:
        checks = [
            ran.model_copy(update={"command": one_line(ran.command), "output": ""})
            for ran in attempt.checks[-_KEPT_CHECKS:]
        ]
        edits = tuple(dict.fromkeys([*attempt.edits[:1], *attempt.edits[-_KEPT_EDITS:]]))
        is_whole = attempt.is_whole and len(attempt.checks) <= _KEPT_CHECKS
        brief = attempt.model_copy(update={"commands": tuple(checks), "edits": edits, "is_whole": is_whole})
        if brief != self._kept(log) and not self.run.archived:
            self.journal.put(KEPT, KeptAttempt(log=digest(log.page.text), attempt=brief), self.run.key, log.task_key)
