"""What the journal keeps of a model's answers, and what each is filed under."""

from typing import Literal, NamedTuple

from apm_tui.config.settings import OpinionTable
from apm_tui.evidence.protocol import claims_by_urgency
from apm_tui.journal import Fact
from apm_tui.model import Frozen, Log, Run, Task
from apm_tui.support.plain import digest

Rule = Literal["not-validated", "failing-check", "missed-target", "unticked-criterion", "incomplete", "open-blocker"]


class ModelFinding(Frozen):
    rule: Rule
    quote: str
    why: str = ""


class ModelAnswer(Frozen):
    findings: tuple[ModelFinding, ...]


class Opinion(Frozen):
    findings: tuple[ModelFinding, ...] = ()
    fault: str = ""  # why no answer came


OPINION = Fact("opinion", Opinion)  # one for each `Case.key`
TOLD_OF = Fact("told of opinions", str)  # the program whose call the user has been shown


class Case(NamedTuple):
    """All that a model is told."""

    log: Log
    criteria: str
    key: str  # of its content, and of who is asked

    @classmethod
    def of(cls, log: Log, task: Task | None, settings: OpinionTable) -> "Case":
        criteria = task.criteria if task else ""
        return cls(log, criteria, digest(log.words, criteria, settings.identity))

    @property
    def job_name(self) -> str:
        return f"opinion {self.key}"


def cases_in(run: Run, settings: OpinionTable) -> list[Case]:
    tasks = {task.key: task for task in run.tasks}
    return [Case.of(log, tasks.get(log.task_key), settings) for log in claims_by_urgency(run)]
