"""Whose failure it is: each test on the task's code, set against the same test on the base."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from apm_tui.proof.changed_files import ChangedFiles
from apm_tui.proof.renames import renamed_tests
from apm_tui.proof.runners import RecordedTest
from apm_tui.proof.trials import COMMAND, Trial
from apm_tui.support.file_kinds import is_under


@dataclass
class Blame:
    """Each test's part in a change. `Proof` describes the fields."""

    failures: dict[str, str] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    still_failing: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)

    @property
    def blames_the_change(self) -> bool:
        return len(self.failures) > len(self.still_failing)


def blame(task: Trial, base: Trial | None, files: ChangedFiles) -> Blame:
    """With no base, there are only failures and flaky tests."""
    tests = _with_unloaded_tests(task, base)
    found = Blame(failures={name: test.why for name, test in tests.items() if test.outcome == "failed"})
    found.flaky = sorted({*task.flaky, *(base.flaky if base else ())} - found.failures.keys())
    if base is None:
        return found
    missing = {name: test for name, test in _that_ran(base.results.tests).items() if name not in tests}
    added = {name: test for name, test in _that_ran(task.results.tests).items() if name not in base.tests}
    renamed = renamed_tests(missing, added, files)
    old_names = {new: old for old, new in renamed.items()}
    changed = set(files.paths)

    for name, test in _that_ran(tests).items():
        before = _outcome_on_base(old_names.get(name, name), test, task, base, test.file in changed)
        if test.outcome == "failed":
            {"passed": found.broken, "absent": found.new}.get(before, found.still_failing).append(name)
        elif name == COMMAND and task.results.runners:
            continue
        elif before == "failed" and name not in found.flaky:
            found.fixed.append(name)
        elif before == "absent":
            found.new.append(name)

    # Tests that a failure kept from running are not gone, unless their file is.
    was_cut_short = task.stopped_before(base)
    for name, test in _that_ran(base.results.tests).items():
        is_missing = name in missing and name not in renamed and (not was_cut_short or _is_deleted(test.file, files))
        if is_missing or (name in tests and tests[name].outcome == "skipped"):
            found.gone.append(name)
    # The base can't list the tests of a file that it could not load, but the file must not just drop out.
    heard_of = [*(test.file for test in _that_ran(tests).values()), *task.results.load_errors]
    for path in base.results.load_errors.keys() - {"."}:
        has_dropped_out = not any(is_under(file, [path]) or is_under(path, [file]) for file in heard_of)
        is_moved = any(blob == files.before.get(path) for file in heard_of if (blob := files.after.get(file)))
        if has_dropped_out and not is_moved and not was_cut_short and not task.results.why_not_loaded(path):
            found.gone.append(path)
    return found


def _that_ran(tests: Mapping[str, RecordedTest]) -> dict[str, RecordedTest]:
    return {name: test for name, test in tests.items() if test.outcome != "skipped"}


def _is_deleted(file: str, files: ChangedFiles) -> bool:
    return file in files.before and file not in files.after


def _with_unloaded_tests(task: Trial, base: Trial | None) -> dict[str, RecordedTest]:
    """A file that can't load fails each test that it had on the base. If it had none, it fails under its own name."""
    tests = dict(task.tests)
    absent = {name: test for name, test in _that_ran(base.results.tests if base else {}).items() if name not in tests}
    for path, why in task.results.load_errors.items():
        unloaded = _under(path, absent.items())
        tests |= {name: RecordedTest(outcome="failed", file=absent[name].file, why=why) for name in unloaded}
        if not unloaded:
            tests[_load_failure_name(path)] = RecordedTest(outcome="failed", file=path, why=why)
    return tests


def _load_failure_name(path: str) -> str:
    return "loading the tests" if path == "." else path


def _under(path: str, tests: Iterable[tuple[str, RecordedTest]]) -> list[str]:
    return [name for name, test in tests if path == "." or is_under(test.file, [path])]


def _outcome_on_base(name: str, test: RecordedTest, task: Trial, base: Trial, is_file_changed: bool) -> str:
    """One of passed, failed and absent; or unknown, where the base never got as far as this test."""
    if name in base.flaky:
        return "failed"
    if name in base.tests:
        return {"skipped": "absent"}.get(base.tests[name].outcome, base.tests[name].outcome)
    if name == COMMAND:  # on the base, failing tests hid how the rest of the command would have ended
        return "passed" if task.stopped_before(base) else "unknown"
    is_load_failure = name not in task.tests
    if base.results.why_not_loaded(test.file) and (is_load_failure or not is_file_changed):
        return "failed"
    is_unreached = bool(base.not_started) or base.stopped_before(task)
    return "unknown" if is_unreached and not is_file_changed else "absent"
