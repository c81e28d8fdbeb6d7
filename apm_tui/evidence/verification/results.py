"""What our last run of the check says about a log now, and starting the next where the user has asked for that."""

import threading
from math import inf

from apm_tui.evidence.protocol import Surroundings
from apm_tui.evidence.repository.checkouts import Checkouts
from apm_tui.evidence.verification.code import code_in
from apm_tui.evidence.verification.facts import (
    CHECK_RUN,
    FAILED_CHECK,
    NO_VERDICT,
    TRIED,
    FailedCheck,
    errand_of,
    report_mark,
)
from apm_tui.evidence.verification.running import Verification
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.model import SETTLED, Evidence, Flag, Log, Place, Run, Task, raise_flag
from apm_tui.model.changes import CheckRun
from apm_tui.support.plain import digest

_AGAIN = 4.0  # seconds; the code is not watched


def evidence_on(surroundings: Surroundings, run: Run, log: Log) -> Evidence:
    journal, task = surroundings.journal, run.task(log.task_key)
    assert task
    if command := _command_under_way(surroundings, run, task, log):
        return Evidence("pending", f"running {command}", valid_for=1)
    check = _with_staleness(surroundings, run, task)
    void = journal.get(NO_VERDICT, run.key, task.key)
    reason = f"no verdict from your check: {void.reason}" if void else ""
    flags = _refutation(check, journal.get(FAILED_CHECK, run.key, task.key), log, task)
    if check is None:
        return Evidence("done" if flags else "absent", reason, flags)
    passed = f"{check.command} passed" if check.status == 0 and not check.is_stale else ""
    return Evidence("done", reason, flags, inf if task.state in SETTLED else _AGAIN, passed, check=check)


def _command_under_way(surroundings: Surroundings, run: Run, task: Task, log: Log) -> str:
    journal, errands, errand = surroundings.journal, surroundings.errands, errand_of(run, task)
    command = journal.get(CHECK_COMMAND) or ""

    def check(cancelled: threading.Event) -> None:
        verification = Verification(surroundings, run, task, command)
        verification.cancelled = cancelled
        verification.go(is_automatic=True)

    if command and errands.checks_reports and task.key in run.awaiting_review and not log.previous:
        if journal.get(TRIED, run.key, task.key) != report_mark(log, command):
            errands.start(errand, check)
            return command
    return command if errands.is_under_way(errand) else ""


def _with_staleness(surroundings: Surroundings, run: Run, task: Task) -> CheckRun | None:
    """Once a task is accepted the code moves on, and what was last seen of it holds."""
    check = surroundings.journal.get(CHECK_RUN, run.key, task.key)
    if check is None or run.archived or (task.state in SETTLED and not check.was_settled):
        return check
    checkouts = Checkouts(surroundings, run)
    work = checkouts.work(task)
    if work and not (work.fork and work.git.worktree_of(task.branch)) and not check.was_settled:
        tip = checkouts.span(task).tip
        if work.commits and tip.startswith(check.commit):  # it is being merged, and its checkout is gone
            return check
    code = code_in(checkouts.workplace(task).folder, run.bookkeeping)
    if (is_stale := code.hash(set(check.products)) != check.code) != check.is_stale:
        began, check = check.at, check.model_copy(update={"is_stale": is_stale})
        surroundings.journal.update(
            CHECK_RUN, lambda kept: check if kept and kept.at == began else kept, run.key, task.key
        )
    return check


def _refutation(check: CheckRun | None, failure: FailedCheck | None, log: Log, task: Task) -> tuple[Flag, ...]:
    """A failure counts until the code changes. One that was kept without its code counts until the log does."""
    if check and check.status and not check.is_stale:
        last_line = next((line for line in reversed(check.lines) if line.strip()), "")
        last_line += f" (code {check.code[:7]})"  # so that a dismissal does not outlast the code
        failure = FailedCheck(
            command=check.command, status=check.status, last_line=last_line, log=digest(log.page.text)
        )
    if failure is None or failure.log != digest(log.page.text):
        return ()
    message = f"Claims {log.status}, but `{failure.command}` exits with {failure.status}"
    place = Place(path=log.page.path, line=log.claim_line, quote=f"its output ends: {failure.last_line}")
    flag = raise_flag("rerun-failed", "error", message, place, task, basis="repository", claim=log.status)
    return (flag.model_copy(update={"previous": log.previous}),)
