"""A run as a workflow reads it, and all the runs of a project."""

from collections.abc import Iterator, Mapping

from apm_tui.model.flags import Flag, Severity
from apm_tui.model.messages import Action, Agent, Message
from apm_tui.model.pages import Frozen, Page, Problem
from apm_tui.model.tasks import Log, Stage, Task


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
    weights: Mapping[str, Severity] = {}  # the shared rules that apply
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
