"""The three questions, in order: does it pass, whose failure is it, and would it fail without the change?"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from apm_tui.model.proof import Proof
from apm_tui.proof.blame import Blame, blame
from apm_tui.proof.changed_files import ChangedFiles
from apm_tui.proof.copies.carrying import find_carried, installed_outside
from apm_tui.proof.copies.working_copy import path_with_environments, working_copy
from apm_tui.proof.gaps import gaps_in_a_pass, refuse_if_a_file_is_not_carried
from apm_tui.proof.noticing import ChangeRemover, Noticing
from apm_tui.proof.request import NoTestsError, NoVerdictError, Progress, Request
from apm_tui.proof.result_cache import ResultCache
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.sabotage import confirm_that_the_copy_is_tested
from apm_tui.proof.snapshots import Snapshots
from apm_tui.proof.trials import Trial
from apm_tui.support.file_kinds import is_code
from apm_tui.support.plain import one_line, printable
from apm_tui.support.secrets import mask
from apm_tui.support.validating import to_json

_SHOWN_LINES = 40
_LISTED_PLACES = 100


class VerdictMaker:
    """Raises NoVerdictError, ProofCancelledError or OSError where there is no verdict."""

    def __init__(self, request: Request, cancelled: threading.Event, on_progress: Callable[[Progress], object]) -> None:
        self._request, self._cancelled, self._on_progress = request, cancelled, on_progress
        self._snapshots = Snapshots(request.store, request.checkout)
        self._carried = find_carried(
            self._snapshots, self._snapshots.store.blobs_in(request.tree), request.check.carried
        )
        self._cache = ResultCache(
            str(self._snapshots.repository.main_top),
            self._snapshots.prefix,
            to_json(request.check),
            *(f"{each.path} {each.state.fingerprint}" for each in self._carried),
            *installed_outside(),
        )
        self._key = (request.tree, request.base_tree, str(request.tries_without_change))

    def cached(self) -> Proof | None:
        return None if self._request.afresh else self._cache.get(Proof, *self._key)

    def make(self) -> Proof:
        """Call it only under the lock that queues runs."""
        began = time.time()
        proof = self._in_place() if self._request.check.in_place else self._in_a_copy()
        proof = replace(proof, at=began)
        self._cache.put(proof, *self._key)
        return proof

    def _in_a_copy(self) -> Proof:
        with self._copy_launcher() as launcher:
            return self._judge(self._run_task(launcher), launcher)

    def _in_place(self) -> Proof:
        """The base and the tries without the change need a copy, which counts only if it gives the same results."""
        if self._snapshots.of_files(self._request.left_out) != self._request.tree:
            raise NoVerdictError("the checkout does not hold the code that was to be checked")
        variables = {"PATH": path_with_environments(None, self._carried)}
        top = self._snapshots.repository.top
        task = self._run_task(CheckLauncher(self._request, self._cancelled, self._on_progress, top, lambda: variables))
        tree_after = self._refuse_if_edited(task)
        try:
            with self._copy_launcher() as launcher:
                copied = launcher.run_on(self._request.tree, "trying your check in a copy")
                if copied.fault or copied.not_started or (task.passed ^ copied.passed) - set(task.flaky):
                    raise NoVerdictError(copied.fault or copied.not_started or "the check ends differently there")
                proof = self._judge(task, launcher)
        except NoVerdictError as error:
            if task.ran_no_test or isinstance(error, NoTestsError):
                raise
            proof = self._without_a_copy(task, error.reason)
        return replace(proof, in_place=True, tree_after=tree_after)

    def _refuse_if_edited(self, task: Trial) -> str:
        """The checkout's snapshot after the run. The check may leave new files there, such as a report, but no code."""
        tree_after = self._snapshots.of_files(self._request.left_out)
        files = ChangedFiles(self._snapshots, tree_after, self._request.tree, self._request.check.command, task)
        if edited := [path for path in files.paths if is_code(path) or self._snapshots.is_tracked(path)]:
            raise NoVerdictError(f"{edited[0]} changed while the check ran", task.output)
        return tree_after

    def _without_a_copy(self, task: Trial, reason: str) -> Proof:
        files = self._changed_files(task)
        noticing = Noticing(not_tried=[f"the base and the code without the change need a copy, but {reason}"])
        return replace(self._proof(task, files, blame(task, None, files), noticing), base_tree="")

    @contextmanager
    def _copy_launcher(self) -> Iterator[CheckLauncher]:
        self._on_progress(Progress("copying"))
        request = self._request
        with working_copy(self._snapshots, request.tree, self._carried, request.disk_limit_mb, self._cancelled) as copy:
            yield CheckLauncher(request, self._cancelled, self._on_progress, copy.top, copy.variables, copy)

    def _run_task(self, launcher: CheckLauncher) -> Trial:
        base = self._cached_run(self._request.base_tree)
        first = launcher.run_on(self._request.tree, "running your check")
        task = launcher.repeat_failures(first, "running your check once more", expected=base.failed if base else ())
        if task.fault or task.not_started:
            raise NoVerdictError(task.fault or task.not_started, task.output)
        return task

    def _judge(self, task: Trial, launcher: CheckLauncher) -> Proof:
        request, files = self._request, self._changed_files(task)
        earlier = task if request.base_tree == request.tree else self._cached_run(request.base_tree)
        base = earlier or (self._run_base(launcher) if request.base_tree else None)
        found = blame(task, base, files)
        # The base may have passed while a service was up that is down now.
        is_newly_skipped = any(name in task.tests for name in found.gone)
        if earlier and (found.broken or is_newly_skipped):
            base = self._run_base(launcher)
            found = blame(task, base, files)
        _refuse_if_no_test_ran(task, base)
        if not request.check.in_place:
            refuse_if_a_file_is_not_carried(request, task, found)

        noticing = Noticing(not_tried=[] if base else ["no base is known"])
        if base and request.tries_without_change:
            noticing = ChangeRemover(launcher, files, task, found).find_out(base)
        is_shown_by_the_base = found.broken and files.product == files.paths
        is_shown_by_its_loss = not task.results.tests and found.gone
        if not (noticing.has_shown_the_copy or is_shown_by_the_base or is_shown_by_its_loss):
            confirm_that_the_copy_is_tested(launcher, files, task)
        if not request.check.in_place and not task.failed:
            self._cache.put(task, request.tree)  # it may be the next task's base
        gaps = gaps_in_a_pass(launcher, task, base, found) if base and not found.blames_the_change else ()
        return replace(self._proof(task, files, found, noticing), gaps=tuple(gaps))

    def _changed_files(self, task: Trial) -> ChangedFiles:
        request = self._request
        return ChangedFiles(self._snapshots, request.tree, request.base_tree, request.check.command, task)

    def _cached_run(self, tree: str) -> Trial | None:
        return None if self._request.afresh else self._cache.get(Trial, tree)

    def _run_base(self, launcher: CheckLauncher) -> Trial:
        first = launcher.run_on(self._request.base_tree, "running it on the base")
        base = launcher.repeat_failures(first, "running it on the base once more")
        if base.fault:
            raise NoVerdictError(f"on the base, {base.fault}", base.output)
        if not base.not_started:
            self._cache.put(base, self._request.base_tree)
        return base

    def _proof(self, task: Trial, files: ChangedFiles, found: Blame, noticing: Noticing) -> Proof:
        unnoticed = [
            replace(place, path=printable(place.path), function=one_line(place.function))
            for place in noticing.unnoticed[:_LISTED_PLACES]
        ]
        unlisted = len(noticing.unnoticed) - len(unnoticed)
        not_tried = [*noticing.not_tried, *([f"{unlisted} more unnoticed places are not listed"] if unlisted else [])]
        return Proof(
            command=mask(self._request.check.command),
            check_id=self._request.check.id,
            tree=self._request.tree,
            base_tree=self._request.base_tree,
            at=0,
            seconds=task.seconds,
            exit_status=task.exit_status,
            output=last_lines(task.output),
            runners=task.results.runners,
            passed=len(task.results.named("passed")) if task.results.runners else len(task.passed),
            skipped=len(task.results.named("skipped")),
            passed_by_call=task.results.passed_by_call,
            failures=found.failures,
            broken=tuple(found.broken),
            fixed=tuple(name for name in found.fixed if name not in noticing.flaky),
            new=tuple(found.new),
            still_failing=tuple(found.still_failing),
            gone=tuple(found.gone),
            flaky=tuple(sorted({*found.flaky, *noticing.flaky})),
            change=files.kind,
            noticed=noticing.noticed,
            noticed_by=tuple(noticing.noticed_by),
            noticed_at=one_line(noticing.noticed_at),
            unnoticed=tuple(unnoticed),
            not_tried=one_line("; ".join(not_tried), 600),
        )


def last_lines(output: Sequence[str]) -> tuple[str, ...]:
    return tuple(output[-_SHOWN_LINES:])


def _refuse_if_no_test_ran(task: Trial, base: Trial | None) -> None:
    """Where the base ran tests, or at least loaded them, it is the change that is to blame."""
    if not task.ran_no_test or (base and not base.ran_no_test):
        return
    errors = list(task.results.load_errors.values())
    if not errors:
        raise NoTestsError("the command ran no test", task.output)
    if base and base.results.load_errors:
        raise NoTestsError(f"no test could be loaded, on the base either: {errors[0]}", task.output)
