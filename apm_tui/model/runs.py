"""A run as a workflow reads it, and all the runs of a project."""

from collections.abc import Iterator, Mapping

from apm_tui.model.changes import Objection
from apm_tui.model.commands import Activity, Attempt
from apm_tui.model.evidence import WHOLE_RUN, Evidence
from apm_tui.model.flags import Flag, Severity
from apm_tui.model.messages import Action, Agent, Message
from apm_tui.model.pages import Frozen, Page, Problem
from apm_tui.model.standing import WORST_FIRST, Standing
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
    chat_signs: Mapping[str, tuple[str, ...]] = {}  # by chat, how messages begin that the user gives to it alone
    install_command: str = ""  # installs the framework's commands for the assistant {}
    bookkeeping: tuple[str, ...] = ()  # paths that are the framework's own, and no task's work
    follow_ups: int = 0  # set from the journal
    rounds: Mapping[str, str] = {}  # the same; by task id, a p for each prompt seen and an r for each report
    objections: tuple[Objection, ...] = ()  # the same
    standings: Mapping[str, Standing] = {}  # of each latest claim of success, by `Log.owner`
    evidence: Mapping[str, Mapping[str, Evidence]] = {}  # by basis, then by task key or a stray log's path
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

    def tasks_of(self, action: Action) -> list[Task]:
        """Where an id is used again in a later round, it means the latest."""
        latest = {task.id: task for task in self.tasks if task.id in action.tasks}
        return [latest[task_id] for task_id in action.tasks if task_id in latest]

    def evidence_on(self, owner: str) -> dict[str, Evidence]:
        """By basis. A source that has nothing to examine there is left out."""
        return {basis: found[owner] for basis, found in self.evidence.items() if owner in found}

    def awaited(self, owner: str) -> list[str]:
        """The sources that have yet to answer."""
        return [basis for basis, evidence in self.evidence_on(owner).items() if evidence.status == "pending"]

    @property
    def awaiting_review(self) -> set[str]:
        """The keys of the tasks whose result has been handed in, and not yet accepted."""
        offered = (action for action in self.actions if action.material and action.kind != "deliver-task")
        ids = {task_id for action in offered for task_id in action.tasks}
        return {task.key for task in self.tasks if task.state == "review" or task.id in ids}

    def standing_of(self, log: Log) -> Standing | None:
        """An attempt that a later one has replaced is no longer examined."""
        if log.claim != "success":
            return None
        return "unproven" if log.superseded else self.standings.get(log.owner, "pending")

    def standing_of_report(self, action: Action) -> Standing | None:
        """The worst of its tasks'. None where one of them claims no success, or is no task of this run."""
        found = [self.standings.get(task.key) for task in self.tasks_of(action)]
        if action.kind == "deliver-task" or not action.material or None in found or len(found) < len(action.tasks):
            return None
        return next((standing for standing in WORST_FIRST if standing in found), None)

    def attempt_of(self, action: Action) -> int:
        """Which attempt a prompt asks for, or a report tells of. Of a batch, the furthest."""
        reports = [self.rounds.get(task, "").count("r") for task in action.tasks]
        past = max([0, *reports, *(log.attempt for log in self.logs if log.task in action.tasks)])
        return past + 1 if action.kind == "deliver-task" else past

    def objections_to(self, *task_ids: str) -> list[Objection]:
        return [objection for objection in self.objections if set(objection.tasks) & set(task_ids)]

    @property
    def activities(self) -> dict[str, Activity]:
        """By agent."""
        return {name: each for found in self.evidence_on(WHOLE_RUN).values() for name, each in found.chats.items()}

    def attempt(self, owner: str) -> Attempt | None:
        return next((found.attempt for found in self.evidence_on(owner).values() if found.attempt), None)

    def flags_on(self, action: Action) -> list[Flag]:
        """The flags that bear on delivering an action."""
        if not action.material:
            return []
        paths = {page.path for page in action.material if page.path}
        is_gate = action.kind in ("approve", "continue")
        return [
            flag
            for flag in self.flags
            if flag.task in action.tasks or (flag.path in paths and (is_gate or not flag.task))
        ]

    def urgent_flags_on(self, action: Action) -> list[Flag]:
        return [flag for flag in self.flags_on(action) if flag.urgent]


class Workspace(Frozen):
    root: str
    runs: tuple[Run, ...] = ()  # the most recently active first
    has_logs: bool = True  # the first frame is drawn without them
    unexamined: int = 0  # how many tasks a source of evidence has yet to answer for

    def run(self, name: str) -> Run | None:
        """Find a run by its id, or by `workflow:id` where two frameworks share one."""
        return next((run for run in self.runs if name in (run.id, run.name)), None)
