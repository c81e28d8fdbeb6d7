"""The facts that several packages use. One that serves a single package is declared there."""

from typing import NamedTuple

from apm_tui.journal.entries import Fact
from apm_tui.model import Frozen
from apm_tui.model.changes import Objection


class OpenTask(NamedTuple):
    id: str
    title: str
    path: str
    quote: str


# Of the whole project.
ASSISTANT = Fact("assistant", str)
CHECK_COMMAND = Fact("check", str)

# Of a run.
FOLLOW_UPS = Fact("follow-ups", list[str])  # keys of actions
ROUNDS = Fact("rounds", dict[str, str])  # by task id: a p for each prompt seen, and an r for each report
OPEN_TASKS = Fact("open tasks", dict[str, OpenTask])  # by task key
OBJECTIONS = Fact("objections", list[Objection])


class Binding(Frozen):
    pane: str
    identity: str
    assistant: str  # empty for a pane bound by hand
    at: float
    pasted: str = ""  # hash of our text that is still in its input line
    used: bool = False  # something was submitted to it
    pids: tuple[int, ...] = ()  # of its programs, when last seen


BINDINGS_SCOPE = "bindings"
BINDING = Fact("", Binding)  # one for each chat
