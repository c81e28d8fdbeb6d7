"""Ways in which a run in a copy can look better, or worse, than the code is."""

import posixpath
import re
from collections.abc import Iterator

from apm_tui.checks.programs import calls_in
from apm_tui.checks.shell import steps_of
from apm_tui.proof.blame import Blame
from apm_tui.proof.copies.candidates import ignored_candidates
from apm_tui.proof.request import NoVerdictError, Request
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.trials import COMMAND, Trial
from apm_tui.support.plain import one_line

_CLEAN_TRIES = 2
_MISSING_FILE = re.compile(r"(?i)no such file|ENOENT|FileNotFound|not found|does not exist|No module named|Cannot find")


def gaps_in_a_pass(launcher: CheckLauncher, task: Trial, base: Trial, found: Blame) -> Iterator[str]:
    """Why a run with no new failure can't back a claim."""
    if name := _needs_leftovers(launcher, task, base):
        yield f"{one_line(name, 120)} fails in each clean copy, and passes only on what an earlier run left there"
    if found.still_failing and _stops_early(launcher, task):
        yield "an old failure ends your check before its later tests; join its steps so that each of them runs"


def _needs_leftovers(launcher: CheckLauncher, task: Trial, base: Trial) -> str:
    """A test that was steady on the base, and seems flaky only because a repeat finds the first run's files."""
    suspects = (base.passed - set(base.flaky)).intersection(task.flaky)
    for _ in range(_CLEAN_TRIES):
        if suspects:
            suspects &= launcher.run_on(launcher.request.tree, "running your check in a clean copy").failed
    return min(suspects, default="")


def _stops_early(launcher: CheckLauncher, task: Trial) -> bool:
    """Whether a runner was not called, as the second in `first && second`."""
    if not task.exit_status or not (passing := task.passed - {COMMAND}):
        return False
    command = launcher.request.check.command
    named = sum(call.check.kind == "test" for step in steps_of(command) for call in calls_in(step))
    if "&&" in command and named > len(task.results.passed_by_call):
        return True
    # The steps of a script show once the failing tests are left out, where the runner can do that.
    return task.stopped_before(launcher.run_on(launcher.request.tree, "looking past the old failures", only=passing))


def refuse_if_a_file_is_not_carried(request: Request, task: Trial, found: Blame) -> None:
    """Tests that fail for want of a file that the checkout has and a copy lacks are not the change's fault."""
    reasons = [why for name, why in found.failures.items() if name not in found.still_failing]
    if not reasons or not all(map(_MISSING_FILE.search, reasons)):
        return
    uncarried = [path for path in ignored_candidates(request.checkout) if path not in request.check.carried]
    missing = [next((path for path in uncarried if _names(why, path)), "") for why in reasons]
    if all(missing):
        reason = f"a test needs {one_line(missing[0], 120)}, which git ignores and a copy lacks unless you carry it"
        raise NoVerdictError(reason, task.output)


def _names(text: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])", text))
