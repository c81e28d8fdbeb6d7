"""What every workflow reads its files into, and all that the screen and the commands know."""

from apm_tui.model.evidence import WHOLE_RUN, Evidence
from apm_tui.model.flags import Flag, Severity, raise_flag
from apm_tui.model.messages import Action, Agent, Message, lane_of
from apm_tui.model.pages import Frozen, Page, Place, Problem
from apm_tui.model.runs import Repository, Run, Words, Workspace
from apm_tui.model.tasks import SETTLED, UNSTARTED, Claim, Log, Stage, State, Task

__all__ = [
    "SETTLED",
    "UNSTARTED",
    "WHOLE_RUN",
    "Action",
    "Agent",
    "Claim",
    "Evidence",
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
    "lane_of",
    "raise_flag",
]
