"""A chat that no framework directs, as a row of the screen."""

from typing import Literal

from apm_tui.model.pages import Page, record

CHATS = "chats"  # the id, key and workflow of the run that such chats make up

# "waiting" is for the user's answer or permission; "stopped" is a turn that was cut short.
ChatProgress = Literal["working", "waiting", "done", "stopped"]


@record
class ChatRow:
    name: str  # of its `Agent`
    title: str
    assistant: str
    branch: str  # empty on a detached head
    state: ChatProgress
    task_key: str = ""  # of the open change that it has a part in, else of the last accepted one; or empty
    active_at: float = 0
    is_folded: bool = False  # it is old, or its work is accepted, merged or gone
    pages: tuple[Page, ...] = ()  # what the user asked, and its last answer
