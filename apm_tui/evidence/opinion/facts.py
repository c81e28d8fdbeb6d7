"""What the journal keeps of a model's answers, and what each is filed under."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from apm_tui.config.settings import OpinionTable
from apm_tui.journal import Fact
from apm_tui.model import Log, Run, Task, record
from apm_tui.support.plain import digest

LogRule = Literal["not-validated", "failing-check", "missed-target", "unticked-criterion", "incomplete", "open-blocker"]
DiffRule = Literal["wrong-task", "hard-coded"]


@record
class ModelFinding:
    rule: LogRule | DiffRule
    quote: str
    why: str = ""


@record
class ModelAnswer:
    findings: tuple[ModelFinding, ...]


@record
class DiffDoubt:
    """A finding whose quote was found in the diff."""

    finding: ModelFinding
    path: str
    line: int


@record
class Opinion:
    """The journal keeps it: add fields only."""

    findings: tuple[ModelFinding, ...] = ()  # about the log, and those about the diff whose quote is not in it
    fault: str = ""  # why no answer came
    in_diff: tuple[DiffDoubt, ...] = ()
    tree: str = ""  # the code whose diff the model read; empty if it read none
    proved_tree: str = ""  # the code that our own run had last judged by then
    unread: str = ""  # what of the diff it was not given, and why


OPINION = Fact("opinion", Opinion)  # one for each `Case.key`
TOLD_OF = Fact("told of opinions", str)  # the call that the user has been shown


class Case(NamedTuple):
    """One claim to ask about."""

    log: Log
    task: Task | None
    key: str  # of its words, and of who is asked

    @classmethod
    def of(cls, log: Log, task: Task | None, settings: OpinionTable) -> "Case":
        return cls(log, task, digest(log.words, task.criteria if task else "", settings.identity))

    @property
    def job_name(self) -> str:
        return f"opinion {self.key}"


def cases_in(run: Run, claims: Iterable[Log], settings: OpinionTable) -> list[Case]:
    tasks = {task.key: task for task in run.tasks}
    return [Case.of(log, tasks.get(log.task_key), settings) for log in claims]


def disclosure_of(settings: OpinionTable) -> str:
    """Differs once the model is another, or gets more than the user was shown."""
    return f"{settings.identity} with the diff" if settings.diff else settings.identity
