"""What a task changed."""

from typing import NamedTuple

from apm_tui.model.pages import record


class ChangedFile(NamedTuple):
    path: str  # from the top of the repository
    letter: str  # git's: A, M, D or R
    added: int
    removed: int
    remarks: tuple[str, ...] = ()  # why it deserves a look
    is_new: bool = True  # it differs from what the attempt before left
    old_path: str = ""  # of a renamed file
    version: str = ""  # differs whenever the file's patch may, also its patch since the attempt before
    is_generated: bool = False  # by a program; true for a lock file too
    is_lock_file: bool = False
    is_binary: bool = False
    is_too_large: bool = False  # to be compared or shown


class TestChange(NamedTuple):
    """A change to an existing test, or to how a check is run. Its texts are masked."""

    path: str
    line: int  # in the new file; 0 for the file as a whole
    what: str  # follows "its work", such as "changes an expected value in test_total"
    before: str  # a line of code, or a test's name; empty for what is only added
    after: str  # empty for what is removed
    rule: str = ""  # of the flag that it raises; empty if it is only worth showing


@record
class Changes:
    checkout: str
    folder: str  # the one through which git reads the three trees
    base_tree: str  # for a settled task, this and the next two may be commits
    tree: str
    earlier_tree: str = ""  # as the attempt before left it, where that is still known
    files: tuple[ChangedFile, ...]  # the risky ones first
    is_cut: bool = False  # more files changed than are listed
    test_changes: tuple[TestChange, ...] = ()  # those that raise no flag
    more_test_changes: int = 0  # how many of those are not listed
    earlier_attempts: int = 0
    undone: tuple[str, ...] = ()  # files that the attempt before had changed, and this one has put back
