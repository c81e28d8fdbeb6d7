"""What a framework's package provides. Its readers are imported in `read`, so an absent framework costs nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import Log, Problem, Run


class EndedTurn(NamedTuple):
    """What a stop hook is told. The chat's transcript may not show that end, or that answer, yet."""

    assistant: str
    chat_id: str
    folder: str
    answer: str = ""  # empty where the assistant does not pass it on


@dataclass(frozen=True)
class Options:
    logs: bool = True  # false for the first frame, which does not wait for them
    assistant: str = ""  # the user's choice, where a project has several
    ended_turn: EndedTurn | None = None


class Watch(NamedTuple):
    folder: str
    recursive: bool


class KitError(Exception):
    """Starting or ending a run was refused, for the reason given."""


class ArchivePlan(NamedTuple):
    description: list[str]
    carry_out: Callable[[], str]  # says what it did


class Workflow(NamedTuple):
    name: str
    looks_for: str  # told to a user who has no workspace
    markers: tuple[str, ...]  # folders at the top of its projects
    # Whether this very folder is a project of the framework.
    detect: Callable[[Files], bool]
    # Folders whose events matter. Anything else that was read is covered by the rescan.
    watched: Callable[[Files], list[Watch]]
    # Every run, with its next actions and the flags of the framework's own record checks.
    read: Callable[[Files, Options], list[Run]]
    # The project, given a folder that the framework made inside it; any other folder is returned as it is.
    home_of: Callable[[Path], Path] = lambda folder: folder
    # A log that lies outside any project.
    read_log: Callable[[Document], tuple[Log, list[Problem]]] | None = None
    # Lays out a new run in a folder, for these assistants, and says what it did.
    start: Callable[[Path, list[str]], str] | None = None
    # What archiving the folder's current run would do.
    plan_end: Callable[[Path], ArchivePlan] | None = None


class Keys:
    """Gives each task a key of its own, though ids repeat."""

    def __init__(self, used_ids: Iterable[str] = ()) -> None:
        self._used = Counter(used_ids)

    def for_id(self, task_id: str) -> str:
        times = self._used[task_id] = self._used.get(task_id, 0) + 1
        return task_id if times == 1 else f"{task_id}#{times}"
