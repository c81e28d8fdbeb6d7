"""What agents hand over, and what the user carries."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Self

from apm_tui.model.pages import Page, record
from apm_tui.support.plain import digest

ActionKind = Literal[
    "deliver-task", "deliver-report", "resume-handoff", "start", "approve", "continue", "finish", "accept"
]  # fmt: skip


def thread_id_of(agent: str, tasks: Iterable[str]) -> str:
    """A thread is a prompt, its report and its follow-ups."""
    return digest(agent, *tasks)


@record
class Message:
    kind: str
    agent: str
    page: Page
    tasks: tuple[str, ...] = ()
    summary: str = ""
    stale_reason: str = ""  # why there is nothing to deliver
    doubt: str = ""  # why that cannot be told
    modified: float = 0


@record
class Agent:
    name: str
    instance: str = ""
    notes: str = ""
    report_path: str = ""  # where it writes these, if the framework has a place for them
    handoff_path: str = ""
    chat_id: str = ""  # the assistant's own id of its chat, where the workflow knows it


@record
class Action:
    """Something for the user to carry to a chat. A gate is one whose `text` approves its `material`."""

    kind: ActionKind
    agent: str
    chat: str  # "shell" for a command that no chat should get
    text: str
    summary: str
    tasks: tuple[str, ...] = ()
    content: str = ""  # hash of the message behind it
    command: str = ""  # the name of the installed command that `text` starts with, after its prefix
    new_chat: bool = False
    follow_up: bool = False
    inferred: bool = False
    since: float = 0
    material: tuple[Page, ...] = ()
    request_opening: str = ""  # opens a request for changes; the user's note follows it
    request_chat: str = ""  # if not `chat`, the request goes there and this action is held
    caution: str = ""  # asked before every delivery
    doubt: str = ""  # why it may be stale; it then goes only after a question
    is_handoff: bool = False  # it asks a chat to hand its work to a successor
    is_for_joining: bool = False  # it gives a new chat its role, in a run that is under way
    has_findings: bool = False  # a report that says so itself
    needs_note: bool = False  # its text alone is no answer
    is_passed: bool = False  # a gate that is behind, but still open to an answer
    needless_after: tuple[str, ...] = ()  # thread ids; it is not offered while the last message of one is with a chat
    chat_replaced_at: float = 0  # a delivery before then went to a chat that is gone

    @property
    def key(self) -> str:
        return digest(self.kind, self.agent, self.content)

    @property
    def message_id(self) -> str:
        """The same for every version of a message, which `key` is not."""
        return digest(self.kind, self.agent, *self.tasks)

    @property
    def turn(self) -> str:
        """Whose turn it makes it, in a word. A plain chat's name is only an id."""
        return "accept" if self.kind == "accept" else self.chat

    @property
    def is_relay(self) -> bool:
        return self.kind in ("deliver-task", "deliver-report")

    @property
    def thread_id(self) -> str:
        """Actions that are offered together never share a thread."""
        if self.is_relay:
            return thread_id_of(self.agent, self.tasks)
        return digest(self.message_id, self.with_prefix("/").text)

    def with_prefix(self, prefix: str) -> Self:
        if not self.command or self.text.startswith(prefix):
            return self
        opening = self.request_opening
        if opening.startswith(self.text):
            opening = prefix + opening[1:]
        return replace(self, text=prefix + self.text[1:], request_opening=opening)

    @property
    def material_hash(self) -> str:
        return digest(self.content, *(page.text for page in self.material))
