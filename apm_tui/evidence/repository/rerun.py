"""Note how the user's own check ended. Its command never comes from a log or a project file."""

import time

from apm_tui.evidence.repository.facts import FAILED_CHECK, FailedCheck
from apm_tui.journal import Event, Journal
from apm_tui.model import Log, Run, Task
from apm_tui.support.plain import digest


def note_check(
    journal: Journal, run: Run, task: Task, log: Log | None, command: str, status: int, last_line: str
) -> None:
    failure = None
    if log and status:
        failure = FailedCheck(command=command, status=status, last_line=last_line, log=digest(log.page.text))
    journal.put(FAILED_CHECK, failure, run.key, task.key)
    detail = f"{task.id}: {command} exited with {status}"
    journal.record(Event(run.key, time.time(), "checked", task.key, detail=detail))
