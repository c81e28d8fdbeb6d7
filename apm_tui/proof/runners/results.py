"""What one run of a check showed about each test."""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from apm_tui.model.pages import record
from apm_tui.support.file_kinds import is_under

TestOutcome = Literal["passed", "failed", "skipped"]


@record
class RecordedTest:
    outcome: TestOutcome  # a failure that the test itself expects counts as skipped
    file: str = ""  # from the top of the folder that was tested; empty if the runner does not tell
    why: str = ""  # one line, for a failure


@record
class Results:
    """All its text is masked and bounded. A test has the same name in every copy of the code."""

    tests: Mapping[str, RecordedTest] = field(default_factory=dict)
    # One line on each file or folder whose tests could not be imported or compiled. "." is the whole project.
    load_errors: Mapping[str, str] = field(default_factory=dict)
    runners: tuple[str, ...] = ()  # those that started, even if they ran no test; empty if none is known to us
    passed_by_call: tuple[int, ...] = ()
    missing: str = ""  # a program that the output says is not installed; it matters only if the check failed
    fault: str = ""  # a clause that says why these results are incomplete; there is then no verdict

    def named(self, outcome: TestOutcome) -> list[str]:
        """The names of the tests that ended so."""
        return [name for name, test in self.tests.items() if test.outcome == outcome]

    def why_not_loaded(self, file: str) -> str:
        """The load error that kept this file's tests from running, or nothing."""
        return next((why for path, why in self.load_errors.items() if path == "." or is_under(file, [path])), "")


class UnreadableResultsError(Exception):
    """A file of results can't be used, for the reason given."""
