"""A run as a workflow reads it, and all the runs of a project."""

from collections.abc import Iterator, Mapping
from dataclasses import field
from itertools import chain

from apm_tui.model.chats import ChatRow
from apm_tui.model.flags import Flag, Severity
from apm_tui.model.messages import Action, Agent, Message
from apm_tui.model.pages import Page, Problem, record
from apm_tui.model.tasks import Log, Stage, Task


@record
class Repository:
    name: str
    base: str = ""


@record
class Words:
    """A framework's own names for what the panes show."""

    framework: str
    stage: str = "Stage"
    tracker: str = "Tracker"
    buses: str = "Buses"
    logs: str = "Memory Logs"
    bus_columns: tuple[str, ...] = ()  # message kinds, where every agent has the same buses


@record
class Run:
    """What a framework's files say. `RunView` adds the evidence and the user's marks."""

    id: str
    workflow: str
    title: str
    words: Words
    key: str  # names the run in the journal; `id` is used again after an archive
    stages: tuple[Stage, ...] = ()
    logs: tuple[Log, ...] = ()
    messages: tuple[Message, ...] = ()
    agents: tuple[Agent, ...] = ()
    chat_rows: tuple[ChatRow, ...] = ()  # where no framework directs the chats; those that need the user first
    waiting_for: str = ""  # why there is nothing to show yet, and what would change that
    actions: tuple[Action, ...] = ()
    commands: tuple[Action, ...] = ()  # for the palette: never anyone's turn
    documents: tuple[Page, ...] = ()
    flags: tuple[Flag, ...] = ()
    problems: tuple[Problem, ...] = ()
    repositories: tuple[Repository, ...] = ()
    assistants: tuple[str, ...] = ()
    weights: Mapping[str, Severity] = field(default_factory=dict)  # the shared rules that apply
    # By chat, how messages begin that the user gives to it alone.
    chat_signs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    install_command: str = ""  # installs the framework's commands for the assistant {}
    bookkeeping: tuple[str, ...] = ()  # paths that are the framework's own, and no task's work
    status: str = ""  # shown in the header: "planning", "superseded"
    modified: float = 0
    inferred: bool = False
    reviewed: bool = False  # a done task was accepted by a second agent, so its flags are quiet
    finished: bool = False
    bars_a_new_one: bool = False  # `init` has to wait until it is archived
    archived: bool = False

    @property
    def name(self) -> str:
        """Unique in a workspace, where two frameworks may share an id."""
        return f"{self.workflow}:{self.id}"

    @property
    def tasks(self) -> Iterator[Task]:
        return chain.from_iterable(stage.tasks for stage in self.stages)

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

    def latest_log(self, task: Task) -> Log | None:
        logs = (log for log in self.logs if log.task_key == task.key and not log.superseded)
        return max(logs, key=lambda log: log.modified, default=None)

    def task(self, key: str) -> Task | None:
        return next((task for task in self.tasks if task.key == key), None)

    def tasks_of(self, action: Action) -> list[Task]:
        """Where an id is used again in a later round, it means the latest."""
        latest = {task.id: task for task in self.tasks if task.id in action.tasks}
        return [latest[task_id] for task_id in action.tasks if task_id in latest]

    @property
    def awaiting_review(self) -> set[str]:
        """The keys of the tasks whose result has been handed in, and not yet accepted."""
        offered = (action for action in self.actions if action.material and action.kind != "deliver-task")
        ids = {task_id for action in offered for task_id in action.tasks}
        return {task.key for task in self.tasks if task.state == "review" or task.id in ids}


@record
class Workspace:
    root: str
    runs: tuple[Run, ...] = ()  # the most recently active first
    has_logs: bool = True  # the first frame is drawn without them

    def run(self, name: str) -> Run | None:
        """Find a run by its id, or by `workflow:id` where two frameworks share one."""
        return next((run for run in self.runs if name in (run.id, run.name)), None)
