"""Evidence against a claim."""

from typing import Literal

from apm_tui.model.pages import Frozen, Place
from apm_tui.model.tasks import Task
from apm_tui.support.plain import digest, one_line

Severity = Literal["error", "warning", "note"]


class Flag(Frozen):
    rule: str
    basis: str  # the source of evidence that raised it
    severity: Severity
    message: str
    path: str
    line: int
    quote: str
    claim: str = ""
    task: str = ""
    task_key: str = ""
    due: float = 0  # hidden until then, while an absent file may still arrive
    previous: bool = False
    command_id: str = ""  # of the command whose output shows it
    file: str = ""  # the changed file whose diff shows it
    is_about_acceptance: bool = False  # so it does not go quiet once its task is done
    is_overruled: bool = False  # a model has made it a note, which never makes a claim backed
    former_quote: str = ""  # by which an earlier release knew it; that dismissal still holds
    # For bookkeeping, which is no claim: flags with the same group are shown as one, and this, with {tasks}, says it.
    group: str = ""
    members: tuple["Flag", ...] = ()  # of such a group
    # Set from the journal.
    dismissed: bool = False
    quiet: bool = False  # on work that was accepted

    @property
    def key(self) -> str:
        return digest(self.rule, self.task, self.quote)

    @property
    def former_key(self) -> str:
        return digest(self.rule, self.task, self.former_quote) if self.former_quote else ""

    @property
    def open(self) -> bool:
        return self.severity != "note" and not self.dismissed

    @property
    def urgent(self) -> bool:
        return self.open and not self.quiet and not self.previous and not self.group

    @property
    def tasks(self) -> list[str]:
        return [flag.task for flag in self.members or (self,)]


def raise_flag(
    rule: str,
    severity: Severity,
    message: str,
    place: Place | None,
    task: Task | None = None,
    *,
    basis: str = "records",
    claim: str = "",
    due: float = 0,
    group: str = "",
) -> Flag:
    place = place or Place()
    return Flag(
        rule=rule,
        basis=basis,
        severity=severity,
        message=one_line(message),
        path=place.path,
        line=place.line,
        quote=one_line(place.quote),
        claim=one_line(claim or (task.status if task else ""), 80),
        task=task.id if task else "",
        task_key=task.key if task else "",
        due=due,
        group=group,
    )
