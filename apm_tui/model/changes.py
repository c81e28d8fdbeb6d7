"""What a task changed."""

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
