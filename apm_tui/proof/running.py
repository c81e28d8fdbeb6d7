"""Running the user's check, in a copy or in place, and reading what came of it."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from apm_tui.proof.copies.disk import remove
from apm_tui.proof.copies.working_copy import WorkingCopy
from apm_tui.proof.request import Progress, ProofCancelledError, Request
from apm_tui.proof.runners import Results, read_results, recording
from apm_tui.proof.trials import Trial, combined, trial_of
from apm_tui.support.children import Child
from apm_tui.support.folders import cache_folder
from apm_tui.support.limits import MEGABYTE

_OUTPUT_CHARACTERS = MEGABYTE
_NEARLY_FULL_BYTES = MEGABYTE
_MOST_RUNS = 3


@dataclass(frozen=True)
class CheckLauncher:
    """Runs the check in one folder. Use it only under the lock that queues runs."""

    request: Request
    cancelled: threading.Event
    on_progress: Callable[[Progress], object]
    top: Path  # of the code that is tested
    variables: Callable[[], Mapping[str, str | None]]  # what to change in our environment
    copy: WorkingCopy | None = None  # None to run in the checkout itself

    def run_on(
        self,
        tree: str,
        step: str,
        edits: Mapping[str, bytes] | None = None,
        seconds: float = 0,
        only: Collection[str] = (),
    ) -> Trial:
        """One run on a snapshot, with nothing left from an earlier run. In place, the files are as they are.

        `edits` replace some files. `seconds` shortens the time limit. A runner may run `only` the tests so named.
        """
        if self.copy:
            self.copy.switch_to(tree, edits or {})
            if self.request.check.setup and (failure := self._set_up(seconds)):
                return failure
        return self._run(step, seconds, only)

    def repeat_failures(self, first: Trial, step: str, expected: Collection[str] = ()) -> Trial:
        """Run again until each failure that is not `expected` has come twice, or has turned out flaky."""
        runs = [first]
        while not (runs[-1].fault or runs[-1].not_started):
            trial = combined(runs)
            seen_once = [name for name in trial.failed if sum(name in run.failed for run in runs) == 1]
            if len(runs) == _MOST_RUNS or all(name in expected for name in seen_once):
                return trial
            runs.append(self._run(step))
        return runs[-1]

    def _run(self, step: str, seconds: float = 0, only: Collection[str] = ()) -> Trial:
        """One run, on the files as the last one left them."""
        results_folder = cache_folder() / "recording"
        remove(results_folder)
        results_folder.mkdir(parents=True, mode=0o700)
        variables = dict(self.variables())
        environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
        variables |= recording(self.top, results_folder, environment, only)
        started = time.monotonic()
        child, status = self._shell(self.request.check.command, step, variables, seconds)
        results = read_results(self.top, results_folder, child.output.text)
        trial = trial_of(status, time.monotonic() - started, child.output.text, results)
        is_disk_full = self._is_disk_full()
        remove(results_folder)
        if child.is_overdue:
            return replace(trial, fault=self._overdue("the check", seconds))
        if is_disk_full and (trial.failed or trial.fault):
            return replace(trial, fault="the disk is full")
        return trial

    def _set_up(self, seconds: float) -> Trial | None:
        """A trial that says why, if the set-up command fails."""
        child, status = self._shell(self.request.check.setup, "setting up the copy", self.variables(), seconds)
        if not status:
            return None
        failure = trial_of(status, 0, child.output.text, Results())
        if child.is_overdue:
            return replace(failure, fault=self._overdue("the set-up command", seconds))
        return replace(failure, not_started=f"the set-up command failed with exit status {status}")

    def _shell(self, command: str, step: str, variables: Mapping[str, str | None], seconds: float) -> tuple[Child, int]:
        if self.cancelled.is_set():
            raise ProofCancelledError
        child = Child(
            ["sh", "-c", self.copy.relocation.in_text(command) if self.copy else command],
            self.copy.check_folder if self.copy else self.request.checkout,
            variables,
            is_low_priority=True,
            kept_characters=_OUTPUT_CHARACTERS,
        )
        try:
            self.on_progress(Progress(step, child.lines))
            status = child.wait(seconds or self.request.timeout_s, self.cancelled)
        finally:
            child.cancel()  # in case we leave by an exception, such as Ctrl+C
        if child.is_cancelled or self.cancelled.is_set():
            raise ProofCancelledError
        return child, status

    def _overdue(self, subject: str, seconds: float) -> str:
        return f"{subject} was stopped at the time limit of {seconds or self.request.timeout_s:g} s"

    def _is_disk_full(self) -> bool:
        folders = (self.top, cache_folder(), tempfile.gettempdir())
        return any(shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES for folder in folders)
