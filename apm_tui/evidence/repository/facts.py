"""What the journal keeps about a run's work."""

from apm_tui.journal import Fact
from apm_tui.model import Frozen


class Snapshot(Frozen):
    """The work as one attempt left it."""

    number: int = 1
    log: str  # its hash
    tip: str
    files: dict[str, str]  # a hash for each changed path


class Span(Frozen):
    """Where a task's work lies in history. Merging deletes its branch, and the tracker then drops the name."""

    repository: str = "."  # from the project
    branch: str = ""
    base: str = ""
    tip: str = ""
    is_mixed: bool = False  # with no branch of its own, and beside another task
    attempts: tuple[Snapshot, ...] = ()


COMMITS = Fact("commits", dict[str, tuple[str, ...]])  # by task key
SPAN = Fact("span", Span)  # one for each task
