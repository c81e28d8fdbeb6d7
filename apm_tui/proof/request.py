"""What our own run is asked to do, and what it reports while it works."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from apm_tui.model.proof import Check


@dataclass(frozen=True)
class Request:
    checkout: Path  # where the check runs, and where .venv and node_modules come from; may be below the top
    tree: str  # from `Snapshots`
    base_tree: str  # empty if no base is known
    check: Check
    timeout_s: float  # for each run of the check, and once more for all the tries without the change
    store: Path  # the folder of the `Snapshots` that gave the trees
    left_out: tuple[str, ...] = ()  # as given to `Snapshots`
    tries_without_change: bool = True  # False asks only whether the code passes, and whose failures they are
    disk_limit_mb: int = 4096  # for the copies of all projects together
    afresh: bool = False  # use no earlier result, as after starting a database that the tests need


@dataclass(frozen=True)
class Progress:
    step: str  # in plain words, such as "running your check"
    lines: Sequence[str] = ()  # the output of the current run, which goes on growing: read it with list()


class NoVerdictError(Exception):
    """The run can say nothing about the code. `reason` is a clause that names the cause."""

    def __init__(self, reason: str, output: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason, self.output = reason, tuple(output)


class NoTestsError(NoVerdictError):
    """The command tests nothing of the code, wherever it is run."""


class ProofCancelledError(Exception):
    """The user cancelled the run."""
