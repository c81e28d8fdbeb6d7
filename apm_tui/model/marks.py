"""Flags and actions with the user's marks on them, and the requests and returns that the journal keeps."""

from dataclasses import field
from typing import Literal

from apm_tui.model.flags import Flag
from apm_tui.model.messages import Action
from apm_tui.model.pages import record

Progress = Literal["new", "copied", "held", "delivered", "passed"]

RETURN_MARK = "[apm-tui]"  # starts each message that sends work back, so that a transcript tells it from the user's


@record
class ChangeRequest:
    """The user's open request for changes. The journal keeps it: add fields only."""

    at: float
    note: str
    tasks: tuple[str, ...]
    message_id: str = field(metadata={"alias": "slot"})  # of the action that it answered
    paths: tuple[str, ...] = ()  # of that action's material


@record
class Return:
    """One time that a task went back to its Worker. The journal keeps it: add fields only."""

    at: float
    by: Literal["user", "relay", "hook"]
    tree: str = ""  # the code that went back
    failing: tuple[str, ...] = ()  # the tests that it was sent back for
    chat_id: str = ""  # of the chat whose stop hook handed it back
    is_answered: bool = False  # the Worker was seen to end another turn


@record
class FlagView(Flag):
    """A flag as the user sees it."""

    dismissed: bool
    quiet: bool  # it is on work that was accepted
    members: tuple[Flag, ...] = ()  # where it stands for a whole group

    @property
    def open(self) -> bool:
        return self.severity != "note" and not self.dismissed

    @property
    def urgent(self) -> bool:
        return self.open and not self.quiet and not self.previous and not self.group

    @property
    def tasks(self) -> list[str]:
        return [flag.task for flag in self.members or (self,)]


@record
class ActionView(Action):
    """An action as the user sees it."""

    progress: Progress
    progress_at: float = 0
    relayed_at: float = 0  # when automatic relay began to type it
    withheld: bool = False  # the user cancelled its automatic delivery
    has_change_request: bool = False  # changes were asked of this very text
    approval: Literal["", "approved", "stale"] = ""

    @property
    def pending(self) -> bool:
        return self.progress in ("new", "copied")
