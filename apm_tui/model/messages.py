"""What agents hand over, and what the user carries."""

from collections.abc import Iterable
from typing import Literal

from apm_tui.model.pages import Frozen, Page
from apm_tui.support.plain import digest

ActionKind = Literal["deliver-task", "deliver-report", "resume-handoff", "start", "approve", "continue", "finish"]
Progress = Literal["new", "copied", "held", "delivered", "passed"]


def lane_of(agent: str, tasks: Iterable[str]) -> str:
    """What a prompt, its report and its follow-up have in common."""
    return digest(agent, *tasks)


class Message(Frozen):
    kind: str
    agent: str
    page: Page
    tasks: tuple[str, ...] = ()
    summary: str = ""
    spent: str = ""  # why there is nothing to deliver
    doubt: str = ""  # why that cannot be told
    modified: float = 0


class Agent(Frozen):
    name: str
    instance: str = ""
    notes: str = ""
    report_path: str = ""  # where it writes these, if the framework has a place for them
    handoff_path: str = ""


class Action(Frozen):
    """Something for the user to carry to a chat. A gate is one whose `text` approves its `material`."""

    kind: ActionKind
    agent: str
    chat: str  # "shell" for a command that no chat should get
    text: str
    summary: str
    tasks: tuple[str, ...] = ()
    content: str = ""  # hash of the message behind it
    command: str = ""  # the name of the installed command that `text` starts with, after its sigil
    new_chat: bool = False
    follow_up: bool = False
    inferred: bool = False
    since: float = 0
    material: tuple[Page, ...] = ()
    objection: str = ""  # opens a request for changes; the user's note follows it
    objection_chat: str = ""  # if not `chat`, the request goes there and this action is held
    caution: str = ""  # asked before every delivery
    doubt: str = ""  # why it may be stale; it then goes only after a question
    is_handoff: bool = False  # it asks a chat to hand its work to a successor
    has_findings: bool = False  # a report that says so itself
    needs_note: bool = False  # its text alone is no answer
    progress: Progress = "new"  # a workflow sets "passed" on a gate that is behind, but still open to an answer
    needless_after: tuple[str, ...] = ()  # lanes; it is not offered while the last message of one is with a chat
    chat_replaced_at: float = 0  # a delivery before then went to a chat that is gone
    # Set from the journal.
    progress_at: float = 0
    relayed_at: float = 0  # when automatic relay began to type it
    withheld: bool = False  # the user cancelled its automatic delivery
    is_objected: bool = False  # changes were asked of this very text
    approval: Literal["", "approved", "stale"] = ""

    @property
    def key(self) -> str:
        return digest(self.kind, self.agent, self.content)

    @property
    def slot(self) -> str:
        """The same for every version of a message."""
        return digest(self.kind, self.agent, *self.tasks)

    @property
    def is_relay(self) -> bool:
        return self.kind in ("deliver-task", "deliver-report")

    @property
    def lane(self) -> str:
        """Actions that are offered together never share a lane."""
        if self.is_relay:
            return lane_of(self.agent, self.tasks)
        return digest(self.slot, self.with_sigil("/").text)

    def with_sigil(self, sigil: str) -> "Action":
        if not self.command or self.text.startswith(sigil):
            return self
        changes = {"text": sigil + self.text[1:]}
        if self.objection.startswith(self.text):
            changes["objection"] = sigil + self.objection[1:]
        return self.model_copy(update=changes)

    @property
    def material_hash(self) -> str:
        return digest(self.content, *(page.text for page in self.material))

    @property
    def pending(self) -> bool:
        return self.progress in ("new", "copied")
