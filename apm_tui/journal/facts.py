"""The facts that several packages use. One that serves a single package is declared there."""

from typing import NamedTuple

from apm_tui.journal.entries import Fact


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
OPEN_TASKS = Fact("open tasks", dict[str, OpenTask])  # by task key
