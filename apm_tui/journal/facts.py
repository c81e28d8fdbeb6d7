"""The facts that several packages use. One that serves a single package is declared there."""

from typing import NamedTuple

from apm_tui.journal.entries import Fact
from apm_tui.model import record
from apm_tui.model.marks import ChangeRequest, Return
from apm_tui.model.proof import Check


class OpenTask(NamedTuple):
    id: str
    title: str
    path: str
    quote: str


# Of the whole project.
ASSISTANT = Fact("assistant", str)
CHECK = Fact("accepted check", Check)
UNCONFIRMED_CHECK = Fact("unconfirmed check", str)  # a command that the user has not yet allowed to run by itself
KNOWN_FAILURES = Fact("known failures", list[str])  # names of the tests whose failure the user has accepted

# Of a run.
FOLLOW_UPS = Fact("follow-ups", list[str])  # keys of actions
ROUNDS = Fact("rounds", dict[str, str])  # by task id: a p for each prompt seen, and an r for each report
OPEN_TASKS = Fact("open tasks", dict[str, OpenTask])  # by task key
CHANGE_REQUESTS = Fact("objections", list[ChangeRequest])
RETURNS = Fact("returns", dict[str, tuple[Return, ...]])  # by task key


@record
class Binding:
    pane: str
    identity: str
    assistant: str  # empty for a pane bound by hand
    at: float
    pasted: str = ""  # hash of our text that is still in its input line
    used: bool = False  # something was submitted to it
    pids: tuple[int, ...] = ()  # of its programs, when last seen


BINDINGS_SCOPE = "bindings"
BINDING = Fact("", Binding)  # one for each chat
