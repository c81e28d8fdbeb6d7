"""Which tests may show that a change matters, and which of their failures count."""

import posixpath
import re
from collections.abc import Collection

from apm_tui.proof.blame import Blame
from apm_tui.proof.changed_files import ChangedFiles, has_inline_tests
from apm_tui.proof.failure_kinds import command_saw_behaviour, is_lint, is_missing_name
from apm_tui.proof.trials import COMMAND, Trial
from apm_tui.support.file_kinds import is_code


class PassingTests:
    """The tests that pass steadily on the task's code."""

    def __init__(self, files: ChangedFiles, task: Trial, blame: Blame) -> None:
        self._files, self._task = files, task
        # With a runner that we know, only a named test counts: a linter in the same command does not.
        passing = task.passed - {COMMAND} if task.results.runners else task.passed
        self.names = {name for name in passing if not is_lint(name)} - set(blame.flaky)
        changed = set(files.paths)
        # The task did not write these, so however they fail on the old code, it is the task that mended them.
        self._old_failures = {name for name in blame.fixed if (file := task.tests[name].file) and file not in changed}

    def all_pass(self, trial: Trial) -> bool:
        return not trial.fault and self.names <= trial.passed

    def who_noticed(self, trial: Trial, put_back: Collection[str], emptied: Collection[str]) -> list[str]:
        """Those that failed for a telling reason, with files `put_back` or with functions `emptied` in them."""
        if trial.fault or trial.not_started:
            return []
        failed = sorted(trial.failed & self.names)
        if not self._task.results.runners:
            if any(has_inline_tests(self._files.old(path)) for path in put_back if is_code(path)):
                return []
            return failed if failed and command_saw_behaviour(trial, self._task, [*put_back, *emptied]) else []
        if emptied:
            return failed
        unloaded = [
            name
            for name in sorted((self._old_failures & self.names) - trial.tests.keys())
            if trial.results.why_not_loaded(self._task.tests[name].file)
        ]
        telling = [name for name in failed if name in self._old_failures or not self._only_misses_new_code(trial, name)]
        return [name for name in [*telling, *unloaded] if not self._went_back_too(name, put_back)]

    def _only_misses_new_code(self, trial: Trial, name: str) -> bool:
        why = trial.tests[name].why
        new_code = (path for path in self._files.product if path not in self._files.before and is_code(path))
        return is_missing_name(why) or any(posixpath.basename(path) in why for path in new_code)

    def _went_back_too(self, name: str, put_back: Collection[str]) -> bool:
        """A test that stands in a source file goes back with it, so it may be the test that was changed."""
        if any(path == self._task.tests[name].file or path in name for path in put_back):
            return True
        definition = re.compile(rb"\bfn %b\b" % re.escape(name.rpartition("::")[2].encode()))
        return any(definition.search(self._files.old(path)) for path in put_back if path.endswith(".rs"))
