"""What our own run of the user's check showed about one change. The journal keeps these records: add fields only."""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from apm_tui.model.pages import record
from apm_tui.support.plain import digest
from apm_tui.support.validating import to_json

# What showed that the check would fail without the change.
Noticed = Literal[
    "fixed-test",  # a test that fails on the base passes now
    "new-test",  # a new or changed test loads on the old code, and fails there
    "emptied",  # a test fails once a changed function is emptied
    "reverted",  # a test fails once a changed constant or data file is put back
]
ChangeKind = Literal["code", "prose", "nothing", "unknown"]


@record
class Check:
    """The command that the user accepted, and how it is run."""

    command: str
    setup: str = ""  # run in a copy before the command
    carried: tuple[str, ...] = ()  # ignored files and folders that the user asked to have in each copy
    in_place: bool = False  # run in the checkout itself, which is never altered to try the change

    @property
    def id(self) -> str:
        return digest(to_json(self))


@record
class Unnoticed:
    """A changed place that was emptied or put back, and no test failed."""

    path: str  # from the top of the repository
    line: int = 1
    function: str = ""  # empty where the file was put back

    @property
    def label(self) -> str:
        return f"{self.path}: {self.function}()" if self.function else self.path


@record
class Proof:
    """A verdict on one tree. All its text is masked and bounded."""

    command: str
    check_id: str = ""  # `Check.id` of the check that gave it
    tree: str  # git's id of the code that was tested
    base_tree: str = ""  # empty where no base is known
    at: float
    seconds: float
    in_place: bool = False
    tree_after: str = ""  # in place: the checkout's id once the check had left its reports there; the same code
    exit_status: int
    output: tuple[str, ...] = ()  # the last lines that the check printed on this code
    runners: tuple[str, ...] = ()  # empty if none is known to us: the whole command is then one test
    passed: int = 0
    skipped: int = 0
    passed_by_call: tuple[int, ...] = ()  # for each call of a runner

    # By name, one line on each test that fails on this code, twice over.
    failures: Mapping[str, str] = field(default_factory=dict)
    broken: tuple[str, ...] = ()  # passes on the base, and fails here
    fixed: tuple[str, ...] = ()  # fails on the base, and passes here
    new: tuple[str, ...] = ()  # not on the base; those that fail are in `failures` too
    still_failing: tuple[str, ...] = ()  # fails on both
    gone: tuple[str, ...] = ()  # ran on the base, and is absent or skipped here, under any name
    flaky: tuple[str, ...] = ()  # failed, then passed on the same code

    change: ChangeKind = "unknown"
    noticed: Noticed | None = None
    noticed_by: tuple[str, ...] = ()  # some of the tests that fail without the change
    noticed_at: str = ""  # the label of the place that was emptied or put back
    unnoticed: tuple[Unnoticed, ...] = ()
    not_tried: str = ""  # why some or all changed places were not tried, such as the time limit
    gaps: tuple[str, ...] = ()  # why it can't back a claim, though nothing new fails

    @property
    def newly_failing(self) -> list[str]:
        """The failures that the change is to blame for."""
        old = set(self.still_failing)
        return [name for name in self.failures if name not in old]


@record
class NoVerdict:
    """A run that says nothing about the code."""

    reason: str  # a clause that names the cause, such as "pytest is not installed"
    at: float
    command: str = ""
    tree: str = ""
    output: tuple[str, ...] = ()
    is_cancelled: bool = False
