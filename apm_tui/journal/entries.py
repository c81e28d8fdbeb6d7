"""The rows of the journal."""

from functools import lru_cache
from typing import Generic, Literal, NamedTuple, TypeVar

from apm_tui.support.validating import from_json, to_json

T = TypeVar("T")

EventKind = Literal[
    "appeared", "copied", "delivered", "undelivered", "approved", "held", "objected", "dismissed", "restored",
    "checked", "closed", "relayed", "withheld", "returned",
]  # fmt: skip


class Event(NamedTuple):
    run: str
    at: float
    kind: EventKind
    subject: str  # the key of an action or a flag
    thread_id: str = ""  # the agent and tasks, which a prompt, its report and its follow-up share
    message_id: str = ""  # stays the same when the message is rewritten
    material: str = ""  # hash of the text on screen
    detail: str = ""


class Version(NamedTuple):
    run: str
    name: str  # the label and task, such as "Log 2.2"
    at: float
    hash: str
    text: str


class NewVersion(NamedTuple):
    """A file as it was just read. The journal's thread unpacks, hashes and masks it, one file at a time."""

    run: str
    name: str
    at: float
    content: str | bytes


class FactKey(NamedTuple):
    scope: str  # a run's key; empty for the whole project
    name: str


class Fact(Generic[T]):
    """A kind of value that is kept as JSON. Its name and shape are part of the stored format: add fields only."""

    def __init__(self, name: str, shape: type[T]) -> None:
        self.name, self.shape = name, shape
        self.decoded = lru_cache(maxsize=32)(self._decoded)

    def key(self, scope: str, item: str) -> FactKey:
        return FactKey(scope, f"{self.name} {item}".strip())

    def encoded(self, value: T | None) -> str | None:
        return None if value is None else to_json(value, self.shape)

    def _decoded(self, stored: str | None) -> T | None:
        try:
            return None if stored is None else from_json(self.shape, stored)
        except ValueError:  # as good as absent, and left as it is
            return None
