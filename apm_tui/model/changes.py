"""What a task changed, and what our own run of the check said of it."""

from typing import NamedTuple

from apm_tui.model.pages import Frozen


class ChangedFile(NamedTuple):
    path: str  # from the top of the repository
    letter: str  # git's: A, M, D or R
    added: int
    removed: int
    remarks: tuple[str, ...] = ()  # why it deserves a look
    is_new: bool = True  # it differs from what the attempt before left
    old_path: str = ""


class TestChange(NamedTuple):
    """Worth showing, and no flag: a changed expected value, or a test that was rewritten."""

    path: str
    what: str
    quote: str


class Changes(Frozen):
    folder: str
    base: str
    tip: str  # empty for the files on disk
    files: tuple[ChangedFile, ...]  # the risky ones first
    is_cut: bool = False
    test_changes: tuple[TestChange, ...] = ()
    earlier_attempts: int = 0
    earlier_tip: str = ""
    undone: tuple[str, ...] = ()  # files that the attempt before had changed, and this one has put back


class CheckRun(Frozen):
    """Kept in the journal: add fields only."""

    command: str
    status: int
    lines: tuple[str, ...]  # the end of its output
    at: float
    seconds: float
    commit: str  # with + after it if changes were not committed
    code: str  # a hash of every file that it ran on
    summary: str = ""  # the runner's count
    products: tuple[str, ...] = ()  # files that the check itself writes
    log: str = ""  # hash of the log that it is about
    was_settled: bool = False  # the task, when this ran
    is_stale: bool = False  # as last seen while the task was open


class Objection(Frozen):
    """An open request for changes. Kept in the journal: add fields only."""

    at: float
    note: str
    tasks: tuple[str, ...]
    slot: str  # of the action that it answered
    paths: tuple[str, ...] = ()  # of that action's material
