"""What every workflow reads its files into, and all that the screen and the commands know."""

from apm_tui.model.evidence import WHOLE_RUN, Evidence
from apm_tui.model.flags import Flag, Severity, raise_flag
from apm_tui.model.marks import ActionView, FlagView
from apm_tui.model.messages import Action, Agent, Message, thread_id_of
from apm_tui.model.pages import Page, Place, Problem, fields_of, record
from apm_tui.model.runs import Repository, Run, Words, Workspace
from apm_tui.model.tasks import SETTLED, UNSTARTED, Claim, Log, Stage, State, Task
from apm_tui.model.views import RunView, WorkspaceView

__all__ = [
    "SETTLED",
    "UNSTARTED",
    "WHOLE_RUN",
    "Action",
    "ActionView",
    "Agent",
    "Claim",
    "Evidence",
    "Flag",
    "FlagView",
    "Log",
    "Message",
    "Page",
    "Place",
    "Problem",
    "Repository",
    "Run",
    "RunView",
    "Severity",
    "Stage",
    "State",
    "Task",
    "Words",
    "Workspace",
    "WorkspaceView",
    "fields_of",
    "raise_flag",
    "record",
    "thread_id_of",
]
