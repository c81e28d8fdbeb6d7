"""What the journal keeps about a run's work."""

from apm_tui.journal import Fact
from apm_tui.model import Frozen


class FailedCheck(Frozen):
    command: str
    status: int
    last_line: str
    log: str  # hash of the log that it refutes


COMMITS = Fact("commits", dict[str, tuple[str, ...]])  # by task key, since merging deletes a branch
FAILED_CHECK = Fact("rerun", FailedCheck)  # one for each task
