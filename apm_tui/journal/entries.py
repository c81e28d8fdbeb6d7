"""The rows of the journal."""

from typing import Literal, NamedTuple

EventKind = Literal[
    "appeared", "copied", "delivered", "undelivered", "approved", "held", "objected", "dismissed", "restored", "checked"
]


class Event(NamedTuple):
    run: str
    at: float
    kind: EventKind
    subject: str  # the key of an action or a flag
    lane: str = ""  # the agent and tasks, which a prompt, its report and its follow-up share
    slot: str = ""
    material: str = ""  # hash of the text on screen
    detail: str = ""


class Version(NamedTuple):
    run: str
    name: str  # the label and task, such as "Log 2.2"
    at: float
    hash: str
    text: str
