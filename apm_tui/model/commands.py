"""What an agent ran, as its assistant recorded it."""

from dataclasses import field
from typing import Literal, NamedTuple

from apm_tui.model.pages import record

Outcome = Literal["passed", "failed", "unknown", "none"]
Kind = Literal["test", "build", "lint", "types", "all"]


_FULL = 0.8  # of a chat's context
OUTCOME_SIGNS = {"passed": "✓", "failed": "✗", "unknown": "?", "none": " "}


class Counts(NamedTuple):
    passed: int
    failed: int
    skipped: int


@record
class CheckCall:
    """One program of a command line that checks the code, and how much of it."""

    kind: Kind
    tool: str
    family: str = ""  # its language, where that is known
    is_task: bool = False  # `tool` names a script of the project, which may run anything of its kind
    folder: str = ""
    places: tuple[str, ...] = ()  # the files and folders that it was pointed at
    selectors: tuple[str, ...] = ()  # names of tests or packages that narrow it further


@record
class Ran:
    """One shell command."""

    id: str
    command: str
    at: float
    ended: float = 0
    status: int | None = None
    outcome: Outcome = "none"
    checks: tuple[CheckCall, ...] = ()
    lines: tuple[str, ...] = ()  # of its output, those that decide; the last says most
    tallies: tuple[Counts, ...] = ()
    could_not_start: bool = False
    is_stashed: bool = False  # the agent's changes were put aside for it
    by_subagent: bool = False
    output: object = field(default="", metadata={"exclude": True})  # `str` gives it; never stored

    @property
    def result(self) -> str:
        return self.lines[-1] if self.lines else self.outcome


class Edited(NamedTuple):
    path: str  # within its checkout
    at: float
    is_code: bool  # else a setting or data; documents and bookkeeping are no edits


@record
class Attempt:
    """The work behind one log. The journal keeps it: add fields only."""

    assistant: str
    commands: tuple[Ran, ...] = ()
    edits: tuple[Edited, ...] = ()  # the first of all, and the last of each file
    is_whole: bool = True  # nothing that it ran is missing from the record
    unrecorded: tuple[str, ...] = ()  # what is missing because the assistant did not record it
    skipped: tuple[str, ...] = ()  # what is missing because of a limit or a fault in our reading
    may_hide_checks: bool = False  # it ran a script, or saw a runner's summary, that is not known as a check
    left_out_commands: int = 0  # the journal keeps only checks, and no output

    @property
    def command_count(self) -> int:
        return len(self.commands) + self.left_out_commands

    @property
    def checks(self) -> list[Ran]:
        return [ran for ran in self.commands if ran.checks]


class Activity(NamedTuple):
    """A chat at this moment."""

    chat_id: str
    doing: str  # empty between turns
    tokens: int
    window: int  # 0 where it is not known
    is_compacted: bool
    answered_at: float = 0  # when its last turn ended
    progress_at: float = 0  # the time of its last record
    trouble: str = ""  # the usage limit or error that it sits on

    @property
    def share(self) -> float | None:
        return self.tokens / self.window if self.window else None

    @property
    def needs_handoff(self) -> bool:
        return self.is_compacted or (self.share or 0) >= _FULL
