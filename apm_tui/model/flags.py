"""Evidence against a claim."""

from typing import Any, Literal

from apm_tui.model.pages import Place, record
from apm_tui.model.tasks import Log, Task
from apm_tui.support.plain import digest, one_line
from apm_tui.support.secrets import mask

Severity = Literal["error", "warning", "note"]


@record
class Flag:
    """One finding, as a source of evidence or a workflow raised it. `FlagView` adds the user's marks."""

    rule: str
    basis: str  # the kind of evidence behind it
    severity: Severity
    message: str  # a whole sentence, which stands alone
    path: str
    line: int
    quote: str  # part of its key, so a dismissal lasts until this changes
    claim: str = ""  # the status that it speaks against
    task: str = ""
    task_key: str = ""
    due: float = 0  # hidden until then, while an absent file may still arrive
    previous: bool = False  # it is about an attempt that a follow-up has replaced
    gist: str = ""  # the finding in a few words, for where the claim is shown already
    command_id: str = ""  # of the agent's command whose output shows it
    file: str = ""  # the changed file whose diff shows it
    file_line: int = 0  # in the new file; 0 for the file as a whole
    before: str = ""  # a line of code as it was
    after: str = ""  # that line as it is now
    tests: tuple[str, ...] = ()  # the tests of our own run that it is about
    claimed_passes: int = 0  # the log's count, where our own run has fewer tests
    is_about_failing_tests: bool = False  # a wording that a pass of our own run refutes
    is_about_acceptance: bool = False  # so it does not go quiet once its task is done
    is_overruled: bool = False  # a model has made it a note, which never makes a claim backed
    # For bookkeeping, which is no claim: flags with the same group are shown as one, and this, with {tasks}, says it.
    group: str = ""

    @property
    def key(self) -> str:
        return digest(self.rule, self.task, self.quote)

    @property
    def where(self) -> str:
        """A chat's answer is in no file."""
        return f"{self.path or 'answer'}:{self.line}"

    @property
    def owner(self) -> str:
        """The `Log.owner` of the claim that it is about."""
        return self.task_key or self.path


def raise_flag(
    rule: str,
    severity: Severity,
    message: str,
    place: Place | None,
    task: Task | Log | None = None,
    *,
    basis: str = "records",
    claim: str = "",
    **details: Any,
) -> Flag:
    """Make a flag on a task, or on the claim in a log. `details` are further fields of `Flag`."""
    place = place or Place()
    whose: dict[str, Any] = {}
    if isinstance(task, Log):
        whose = {"task": task.task, "task_key": task.task_key, "previous": task.previous}
    elif task:
        whose = {"task": task.id, "task_key": task.key}
    finding: dict[str, Any] = {
        "rule": rule,
        "basis": basis,
        "severity": severity,
        "message": one_line(mask(message)),
        "path": place.path,
        "line": place.line,
        "quote": one_line(mask(place.quote)),
        "claim": one_line(claim or (task.status if task else ""), 80),
    }
    return Flag(**finding | whose | details)
