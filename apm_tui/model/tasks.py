"""Planned work, and the logs of it."""

from typing import Literal

from apm_tui.model.pages import Page, Place, record

State = Literal["waiting", "ready", "active", "review", "done", "blocked", "skipped", "unknown"]
Claim = Literal["success", "partial", "failed", "none"]

SETTLED: frozenset[State] = frozenset({"done", "skipped"})
UNSTARTED: frozenset[State] = frozenset({"waiting", "ready"})


@record
class Task:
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
    objective: str = ""  # what was asked for
    last_request: str = ""  # where the objective is a chat's many messages, the newest
    criteria: str = ""  # how the plan says that it is validated
    output: str = ""  # what the plan says that it makes
    next_action: str = ""  # the tracker's own words
    pages: tuple[Page, ...] = ()
    # Set only by a workflow that itself knows where a task's work lies; else git is asked.
    checkout: str = ""  # the folder that holds the work
    base_tree: str = ""  # the snapshot that the work started from
    final_tree: str = ""  # the snapshot that was accepted
    asked_at: float = 0  # when the user last asked for more; returns before then are not counted


@record
class Stage:
    id: str
    title: str
    tasks: tuple[Task, ...] = ()
    state: State | None = None  # for a stage that has a state apart from its tasks


@record
class Log:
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
    attempt: int = 1  # where each has a file of its own
    superseded: bool = False  # a later attempt has been logged, so this one is history
    modified: float = 0
    prose: str | None = None  # what the text rules read, line for line with the page, if not all of it
    # Set only for a chat's answer, which has no file: the work behind it is that of these chats, from that moment.
    chat_ids: tuple[str, ...] = ()  # the one that answered is the last
    since: float = 0

    @property
    def words(self) -> str:
        return self.page.text if self.prose is None else self.prose

    @property
    def owner(self) -> str:
        """What evidence about it is filed under."""
        return self.task_key or self.page.path
