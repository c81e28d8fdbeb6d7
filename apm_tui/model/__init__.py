"""What every workflow reads its files into, and all that the screen and the commands know."""

from apm_tui.model.flags import Flag, Severity, raise_flag
from apm_tui.model.messages import Action, Agent, Message
from apm_tui.model.pages import Frozen, Page, Place, Problem
from apm_tui.model.runs import Repository, Run, Words, Workspace
from apm_tui.model.tasks import SETTLED, UNSTARTED, Claim, Log, Stage, State, Task

__all__ = [
    "SETTLED",
    "UNSTARTED",
    "Action",
    "Agent",
    "Claim",
    "Flag",
    "Frozen",
    "Log",
    "Message",
    "Page",
    "Place",
    "Problem",
    "Repository",
    "Run",
    "Severity",
    "Stage",
    "State",
    "Task",
    "Words",
    "Workspace",
    "raise_flag",
]
