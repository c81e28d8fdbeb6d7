"""One pass over a run's claims, against the chats as they stand."""

import os
import time
from math import inf

from apm_tui.evidence.transcript.activity import activities
from apm_tui.evidence.transcript.attempts import Attempts
from apm_tui.evidence.transcript.library import Library
from apm_tui.evidence.transcript.rules import edits_after, flags_on, last_pass
from apm_tui.journal import Fact, Journal
from apm_tui.model import SETTLED, Evidence, Frozen, Log, Run
from apm_tui.model.commands import Attempt, Ran
from apm_tui.support.plain import digest, one_line

_AGAIN = 2.0  # seconds; transcripts are not watched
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

    def of_chats(self) -> Evidence:
        return Evidence(chats=activities(self.attempts(time.time())), valid_for=_AGAIN)

    def of_log(self, log: Log) -> Evidence:
        is_open = log.task_key not in self.settled
        again = _AGAIN if is_open else inf
        if (attempt := self.attempt_behind(log)) is None:
            works = self.attempts(log.modified).works
            if is_open and 0 <= time.time() - log.modified < _RECORD_LAG and any(work.is_busy for work in works):
                return Evidence("pending", valid_for=0.2)
            faults = [*self.library.faults, *(work.chat.fault for work in works if work.chat.fault)]
            return Evidence("absent", "; ".join([NONE_FOUND, *faults[:1]]), valid_for=again)
        self._keep(log, attempt)
        passed = last_pass(attempt)
        holds = passed and not edits_after(attempt, passed) and not (is_open and self._is_outdated(attempt, passed))
        said = f"{one_line(passed.command, 80)}: {passed.result}" if passed and holds else ""
        return Evidence(flags=tuple(flags_on(log, attempt)), valid_for=again, passed=said, attempt=attempt)

    def _is_outdated(self, attempt: Attempt, passed: Ran) -> bool:
        """Whether a file of its work has been saved since, and the chat has seen no check pass after that."""
        folders = (folder for folder in self.library.folders if passed.checks[0].folder.startswith(folder))
        folder = max(folders, key=len, default=str(self.library.root))
        paths = (os.path.join(folder, edit.path) for edit in attempt.edits)
        saved = max((os.path.getmtime(path) for path in paths if os.path.exists(path)), default=0)
        if saved <= passed.ended + _RECORD_LAG:
            return False
        works = (work for work in self.attempts(saved).works if passed.id in work.chat.commands)
        later = (work.judged(each).ran for work in works for each in work.chat.commands.values() if each.at > saved)
        return not any(ran.outcome == "passed" for ran in later)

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
