"""What the journal keeps for this workflow, for each checkout. These shapes are stored: add fields only."""

from typing import NamedTuple

from apm_tui.journal import Fact
from apm_tui.model import Claim, record
from apm_tui.proof.store import Blob


class UncommittedFile(NamedTuple):
    """A file that differed from its commit while no chat's change held it."""

    written_at: float
    committed: Blob | None  # None where there was no such file
    on_disk: Blob | None


class ShellEdit(NamedTuple):
    """A file that was written while a chat's command ran. Its time stops telling that once it is saved again."""

    chat_id: str
    path: str
    at: float


@record
class AcceptedChange:
    id: str
    at: float
    title: str
    branch: str
    base_tree: str
    final_tree: str
    objective: str
    agent: str
    chat_ids: tuple[str, ...]
    since: float
    answer: str
    report: str = ""  # the start of `answer`, where only that makes the claim
    answered_at: float
    status: str
    claim: Claim


# The item of each is the top of the checkout.
EARLIER_EDITS = Fact("earlier edits", dict[str, UncommittedFile])  # by path
SHELL_EDITS = Fact("shell edits", list[ShellEdit])
ACCEPTED = Fact("accepted changes", list[AcceptedChange])  # the oldest first
