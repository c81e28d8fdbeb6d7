"""What the journal keeps of our own runs. Add fields only."""

from collections.abc import Mapping
from dataclasses import field

from apm_tui.journal import Fact
from apm_tui.model import record
from apm_tui.model.changes import TestChange
from apm_tui.model.proof import NoVerdict, Proof


@record
class LastRun:
    """The circumstances of the latest run for a task, whether or not it gave a verdict."""

    inputs: str  # a hash of the code, the base and the check; it is not run by itself again on the same
    commit: str = ""
    is_outdated: bool = False  # as last seen while the task was open: once it is accepted, the code moves on
    is_final: bool = False  # the task was seen to be done, so its code is not looked at again
    tests_changed: tuple[TestChange, ...] = ()  # since the work was sent back
    skipped: tuple[str, ...] = ()  # what could not be compared for that, and why


@record
class BaseRecord:
    """What is known of a run's base branch."""

    good_commit: str = ""  # the latest that no merge was seen to have broken
    commit: str = ""  # the latest that was checked, or where the branch stood when it was first seen
    branch: str = ""
    command: str = ""  # empty if it has not been checked yet
    failures: Mapping[str, str] = field(default_factory=dict)  # by name, a line on each test that fails there
    broken: tuple[str, ...] = ()  # those of them that `broken_by` made fail
    broken_by: str = ""  # a commit's short id and subject
    no_verdict: NoVerdict | None = None
    is_final: bool = False  # the run was finished by then


# One of each for a task.
PROOF = Fact("proof", Proof)
NO_VERDICT = Fact("unproved", NoVerdict)
LAST_RUN = Fact("last run", LastRun)

BASE = Fact("base", BaseRecord)  # one for a run
