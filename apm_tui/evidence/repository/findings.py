"""What a rule finds in a diff."""

from typing import NamedTuple

from apm_tui.model.changes import TestChange


class DiffFinding(NamedTuple):
    rule: str  # empty for what is only shown
    what: str  # follows "its work"
    path: str
    quote: str = ""  # part of its flag's key
    line: int = 0  # in the new file; 0 for the file as a whole
    before: str = ""
    after: str = ""

    def as_test_change(self) -> TestChange:
        return TestChange(self.path, self.line, self.what, self.before, self.after, self.rule)
