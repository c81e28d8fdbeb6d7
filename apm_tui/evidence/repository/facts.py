"""What the journal keeps about a run's work."""

from apm_tui.journal import Fact
from apm_tui.model import record


@record
class AttemptCode:
    """The work as one attempt left it."""

    number: int = 1
    log: str  # the hash of its log; empty once a follow-up is under way
    tip: str  # the newest commit then
    base: str = ""  # the commit that the work started from then
    tree: str = ""  # its snapshot; empty once `tip` is enough to stand for it
    tree_at_log: str = ""  # its snapshot when this log was first seen
    has_uncommitted_edits: bool = False
    returns: int = 0  # how often the task had gone back to its Worker before it


@record
class TaskSpan:
    """Where a task's work lies in history. Merging deletes its branch, and the tracker then drops the name."""

    repository: str = "."  # from the project
    branch: str = ""
    base: str = ""  # the commit that the work started from
    tip: str = ""
    base_tree: str = ""  # the snapshot that the work started from, where uncommitted edits were there before it
    is_mixed: bool = False  # it has no branch of its own, and cannot be told from another task's work
    attempts: tuple[AttemptCode, ...] = ()


COMMITS = Fact("commits", dict[str, tuple[str, ...]])  # by task key, its branch's commits from the first to the last
SPAN = Fact("span", TaskSpan)  # one for each task
