"""What a framework's package provides. Its readers are imported in `read`, so an absent framework costs nothing."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from apm_tui.documents.files import Files
from apm_tui.model import Run


@dataclass(frozen=True)
class Options:
    logs: bool = True  # false for the first frame, which does not wait for them
    assistant: str = ""  # the user's choice, where a project has several


class Watch(NamedTuple):
    folder: str
    recursive: bool


class Workflow(Protocol):
    LOOKS_FOR: str

    def detect(self, files: Files) -> bool:
        """Whether this very folder is a project of the framework."""

    def watched(self, files: Files) -> list[Watch]:
        """Folders whose events matter. Anything else that was read is covered by the rescan."""

    def read(self, files: Files, options: Options) -> list[Run]:
        """Every run, with its next actions and the flags of the framework's own record checks."""


class Keys:
    """Gives each task a key of its own, though ids repeat."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def for_id(self, task_id: str) -> str:
        self._used[task_id] += 1
        return task_id if self._used[task_id] == 1 else f"{task_id}#{self._used[task_id]}"
