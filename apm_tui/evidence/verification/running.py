"""One run of the user's own check. Its command never comes from a log or a project file."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from apm_tui.checks.summaries import summary_of
from apm_tui.evidence.protocol import Surroundings
from apm_tui.evidence.repository.checkouts import Checkouts, Workplace
from apm_tui.evidence.verification.code import Code, code_in
from apm_tui.evidence.verification.facts import CHECK_RUN, FAILED_CHECK, NO_VERDICT, TRIED, NoVerdict, report_mark
from apm_tui.journal import Event
from apm_tui.model import SETTLED, Run, Task
from apm_tui.model.changes import CheckRun
from apm_tui.support.children import Child
from apm_tui.support.file_kinds import is_code
from apm_tui.support.locks import one_at_a_time
from apm_tui.support.plain import digest

_COULD_NOT_START = (126, 127)  # a shell's exit statuses
_KEPT_LINES = 40
_KEPT_PRODUCTS = 2_000


class Result(NamedTuple):
    status: int | None = None  # None if it did not run to its end
    no_verdict: str = ""  # why it says nothing about the task


class Verification:
    """`go` blocks. Other threads may look at `lines`, and set `cancelled`."""

    def __init__(self, surroundings: Surroundings, run: Run, task: Task | None, command: str) -> None:
        self.surroundings, self.journal, self.run, self.task = surroundings, surroundings.journal, run, task
        self.command, self.cancelled = command, threading.Event()
        self.lines: Sequence[str] = ()
        logs = (log for log in run.logs if task and log.task_key == task.key and not log.superseded)
        self.log = max(logs, key=lambda log: log.modified, default=None)

    def go(self, is_automatic: bool = False) -> Result:
        self.lines = ["Waiting for another run of the check to end…"]
        with one_at_a_time(self.journal.lock_path("check"), self.cancelled):
            self.lines = ()
            if is_automatic and self._was_tried():
                return Result(no_verdict="another dashboard has run it")
            place = (
                Checkouts(self.surroundings, self.run).workplace(self.task)
                if self.task
                else Workplace(self.surroundings.root)
            )
            result = Result(no_verdict=place.objection) if is_automatic and place.objection else self._run_in(place)
            if self.task and not self.cancelled.is_set():
                void = NoVerdict(reason=result.no_verdict, at=time.time()) if result.no_verdict else None
                self.journal.put(NO_VERDICT, void, self.run.key, self.task.key)
            if self.task and self.log and (is_automatic or not self.cancelled.is_set()):
                self.journal.put(TRIED, report_mark(self.log, self.command), self.run.key, self.task.key)
            self.journal.catch_up(0)
            return result

    def _was_tried(self) -> bool:
        self.journal.catch_up(0)
        return self.log is not None and self.journal.get(TRIED, self.run.key, self.log.task_key) == report_mark(
            self.log, self.command
        )

    def _run_in(self, place: Workplace) -> Result:
        if self.cancelled.is_set():
            return Result(no_verdict="it was cancelled")
        before, began = code_in(place.folder, self.run.bookkeeping), time.time()
        try:
            child = Child(["sh", "-c", self.command], place.folder)
        except (OSError, ValueError) as error:
            return Result(no_verdict=f"it could not be started in {place.folder}: {error}")
        self.lines, limit = child.lines, self.surroundings.settings.verify.timeout_s
        status = child.wait(limit, self.cancelled)
        if child.is_cancelled:
            self.cancelled.set()
            return Result(no_verdict="it was cancelled")
        if child.is_overdue:
            return Result(no_verdict=f"it was stopped at the time limit of {limit} s")
        if status in _COULD_NOT_START:
            return Result(no_verdict="the command could not start")
        if place.objection:
            return Result(status, place.objection)
        return self._recorded(status, began, before, code_in(place.folder, self.run.bookkeeping))

    def _recorded(self, status: int, began: float, before: Code, after: Code) -> Result:
        written = before.differences(after)
        if edited := [path for path in written if path in before.tracked or is_code(path)]:
            return Result(status, f"{edited[0]} changed while it ran")
        if self.task:
            earlier = self.journal.get(CHECK_RUN, self.run.key, self.task.key)
            products = tuple(dict.fromkeys([*written, *(earlier.products if earlier else ())]))[:_KEPT_PRODUCTS]
            last_lines = list(self.lines)[-_KEPT_LINES:]
            tallies = summary_of("\n".join(last_lines)).tallies
            check = CheckRun(
                command=self.command,
                status=status,
                lines=tuple(line[:300] for line in last_lines),
                summary=f"{tallies[0].passed} passed" if len(tallies) == 1 else "",
                at=began,
                seconds=time.time() - began,
                commit=before.commit,
                code=after.hash(set(products)),
                products=products,
                log=digest(self.log.page.text) if self.log else "",
                was_settled=self.task.state in SETTLED,
            )
            self.journal.put(CHECK_RUN, check, self.run.key, self.task.key)
            self.journal.put(FAILED_CHECK, None, self.run.key, self.task.key)
            detail = f"{self.task.id}: {self.command} exited with {status}"
            self.journal.record(Event(self.run.key, time.time(), "checked", self.task.key, detail=detail))
        return Result(status)
