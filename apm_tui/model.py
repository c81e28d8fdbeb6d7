"""What every workflow reads its files into, and all that the screen and the commands know."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict

from apm_tui.plain import digest, one_line

State = Literal["waiting", "ready", "active", "review", "done", "blocked", "skipped", "unknown"]
Claim = Literal["success", "partial", "failed", "none"]
Severity = Literal["error", "warning", "note"]
Basis = Literal["text", "records", "repository"]
ActionKind = Literal["deliver-task", "deliver-report", "resume-handoff", "start", "approve", "continue", "finish"]
Progress = Literal["new", "copied", "held", "delivered", "passed"]

SETTLED: frozenset[State] = frozenset({"done", "skipped"})
UNSTARTED: frozenset[State] = frozenset({"waiting", "ready"})


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Place(Frozen):
    """A line of a file, as evidence."""

    path: str = ""
    line: int = 1
    quote: str = ""


class Page(Frozen):
    """Text for the reader: a file, the part of one that starts at `line`, or a digest with no path."""

    label: str
    text: str
    path: str = ""
    line: int = 1
    syntax: Literal["markdown", "text", "diff"] = "markdown"


class Problem(Frozen):
    path: str
    line: int = 1
    message: str
    unread: bool = False  # it was refused, so checks of it prove nothing


class Task(Frozen):
    key: str  # unique in its run, which the id need not be
    id: str
    title: str
    state: State
    agent: str = ""
    depends_on: tuple[str, ...] = ()
    status: str = ""  # the record's own words
    branch: str = ""
    inferred: bool = False
    place: Place | None = None  # where its state is recorded
    planned: Place | None = None  # where its dependencies are recorded
    criteria: str = ""
    pages: tuple[Page, ...] = ()


class Stage(Frozen):
    id: str
    title: str
    tasks: tuple[Task, ...] = ()
    state: State | None = None  # for a stage that has a state apart from its tasks


class Log(Frozen):
    page: Page
    task: str = ""
    task_key: str = ""  # empty for a log of no task in this plan
    title: str = ""
    agent: str = ""
    status: str = ""
    claim: Claim = "none"
    claim_line: int = 1
    findings: bool = False
    validation: str = ""  # what it reports of its checks
    previous: bool = False  # a follow-up is under way
    modified: float = 0
    prose: str | None = None  # what the text rules read, line for line with the page, if not all of it


class Message(Frozen):
    kind: str
    agent: str
    page: Page
    tasks: tuple[str, ...] = ()
    summary: str = ""
    spent: str = ""  # why there is nothing to deliver
    modified: float = 0


class Agent(Frozen):
    name: str
    instance: str = ""
    notes: str = ""


class Action(Frozen):
    """Something for the user to carry to a chat. A gate is one whose `text` approves its `material`."""

    kind: ActionKind
    agent: str
    chat: str  # "shell" for a command that no chat should get
    text: str
    summary: str
    tasks: tuple[str, ...] = ()
    content: str = ""  # hash of the message behind it
    new_chat: bool = False
    follow_up: bool = False
    inferred: bool = False
    since: float = 0
    material: tuple[Page, ...] = ()
    objection: str = ""  # opens a request for changes; the user's note follows it
    objection_chat: str = ""  # if not `chat`, the request goes there and this action is held
    caution: str = ""  # asked before every delivery
    progress: Progress = "new"  # a workflow sets "passed" on a gate that is behind, but still open to an answer
    # Set by the overlay.
    progress_at: float = 0
    approval: Literal["", "approved", "stale"] = ""

    @property
    def key(self) -> str:
        return digest(self.kind, self.agent, self.content)

    @property
    def slot(self) -> str:
        """The same for every version of a message."""
        return digest(self.kind, self.agent, *self.tasks)

    @property
    def material_hash(self) -> str:
        return digest(self.content, *(page.text for page in self.material))

    @property
    def pending(self) -> bool:
        return self.progress in ("new", "copied")


class Flag(Frozen):
    rule: str
    basis: Basis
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
    # Set by the overlay.
    dismissed: bool = False
    quiet: bool = False  # on work that was accepted

    @property
    def key(self) -> str:
        return digest(self.rule, self.task, self.quote)

    @property
    def open(self) -> bool:
        return self.severity != "note" and not self.dismissed

    @property
    def urgent(self) -> bool:
        return self.open and not self.quiet and not self.previous


class Repository(Frozen):
    name: str
    base: str = ""


class Words(Frozen):
    """A framework's own names for what the panes show."""

    framework: str
    stage: str = "Stage"
    tracker: str = "Tracker"
    buses: str = "Buses"
    logs: str = "Memory Logs"
    bus_columns: tuple[str, ...] = ()  # message kinds, where every agent has the same buses


class Run(Frozen):
    id: str
    workflow: str
    title: str
    words: Words
    key: str  # names the run in the journal; `id` is used again after an archive
    stages: tuple[Stage, ...] = ()
    logs: tuple[Log, ...] = ()
    messages: tuple[Message, ...] = ()
    agents: tuple[Agent, ...] = ()
    actions: tuple[Action, ...] = ()
    commands: tuple[Action, ...] = ()  # for the palette: never anyone's turn
    documents: tuple[Page, ...] = ()
    flags: tuple[Flag, ...] = ()
    problems: tuple[Problem, ...] = ()
    repositories: tuple[Repository, ...] = ()
    assistants: tuple[str, ...] = ()
    weights: dict[str, Severity] = {}  # the shared rules that apply
    follow_ups: int = 0  # set by the overlay
    unasked: frozenset[str] = frozenset()  # keys of the tasks whose logs have yet to be set against git
    unchecked: str = ""  # what could not be set against the repository, and why
    status: str = ""  # shown in the header: "planning", "superseded"
    modified: float = 0
    inferred: bool = False
    reviewed: bool = False  # a done task was accepted by a second agent, so its flags are quiet
    finished: bool = False
    archived: bool = False

    @property
    def tasks(self) -> Iterator[Task]:
        return (task for stage in self.stages for task in stage.tasks)

    @property
    def progress(self) -> tuple[int, int]:
        states = [task.state for stage in self.stages if stage.id for task in stage.tasks if task.state != "skipped"]
        return states.count("done"), len(states)

    @property
    def current_stage(self) -> Stage | None:
        for states in (("review", "active"), ("blocked", "ready"), ("waiting", "unknown")):
            for stage in self.stages:
                if stage.state in states or any(task.state in states for task in stage.tasks):
                    return stage
        return None

    @property
    def chats(self) -> list[str]:
        named = [action.chat for action in (*self.actions, *self.commands)] + [agent.name for agent in self.agents]
        return [chat for chat in dict.fromkeys(named) if chat != "shell"]

    def task(self, key: str) -> Task | None:
        return next((task for task in self.tasks if task.key == key), None)


class Workspace(Frozen):
    root: str
    runs: tuple[Run, ...] = ()  # the most recently active first
    pending: str = ""  # what is still being read

    def run(self, name: str) -> Run | None:
        """Find a run by its id, or by `workflow:id` where two frameworks share one."""
        return next((run for run in self.runs if name in (run.id, f"{run.workflow}:{run.id}")), None)


def raise_flag(
    rule: str,
    severity: Severity,
    message: str,
    place: Place | None,
    task: Task | None = None,
    *,
    basis: Basis = "records",
    claim: str = "",
    due: float = 0,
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
    )
