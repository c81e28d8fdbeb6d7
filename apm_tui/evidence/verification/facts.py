"""What the journal keeps of our runs of the check, one of each for a task."""

from apm_tui.journal import Fact
from apm_tui.model import Frozen, Log, Run, Task
from apm_tui.model.changes import CheckRun
from apm_tui.support.plain import digest


class FailedCheck(Frozen):
    """Only read: journals hold it from before a run was recorded with its code."""

    command: str
    status: int
    last_line: str
    log: str  # hash of the log that it refutes


class NoVerdict(Frozen):
    reason: str
    at: float


CHECK_RUN = Fact("check run", CheckRun)
FAILED_CHECK = Fact("rerun", FailedCheck)
NO_VERDICT = Fact("no verdict", NoVerdict)
TRIED = Fact("check tried", str)  # the report that it was last run for


def errand_of(run: Run, task: Task) -> str:
    return f"check {run.key} {task.key}"


def report_mark(log: Log, command: str) -> str:
    """A follow-up may write the same log again."""
    return digest(log.page.text, command, str(log.modified) if log.page.line == 1 else "")
