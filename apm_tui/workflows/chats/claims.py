"""What a chat claims of its change, and in which of its answers."""

from collections.abc import Sequence
from typing import NamedTuple

from apm_tui.model import Claim
from apm_tui.workflows.chats.answers import AnswerKind, kind_of_answer
from apm_tui.workflows.chats.chat import FileEdit, PlainChat

_CLAIMS: dict[AnswerKind, tuple[Claim, str]] = {
    "done": ("success", "Done"),
    "partial": ("partial", "Work is left"),
    "asks": ("none", "Asks you"),
    "plan": ("none", "A plan"),
    # With a change on disk, a turn that ends with nothing more to say leaves it as finished.
    "talk": ("success", "Done"),
}


class ChatClaim(NamedTuple):
    claim: Claim
    status: str
    text: str  # the last answer, after the one that makes the claim if that is an earlier one
    report: str = ""  # that earlier answer


def claim_of(chat: PlainChat, since: float, edits: Sequence[FileEdit]) -> ChatClaim:
    """An answer that only explains something neither makes a claim nor takes one back, so the one before stands."""
    if chat.is_in_turn:
        return ChatClaim("none", "Working", chat.answer)
    if chat.turn != "ended":
        return ChatClaim("none", f"Stopped: {chat.trouble}" if chat.trouble else "Interrupted", chat.answer)
    kind = kind_of_answer(chat.answer, chat.has_edited_in_turn(chat.active_at, edits))
    last_turn_start = chat.start_of_turn(chat.active_at)
    earlier = [reply for reply in chat.replies if since < reply.at < last_turn_start] if kind == "talk" else []
    for reply in reversed(earlier):
        if (earlier_kind := kind_of_answer(reply.text, chat.has_edited_in_turn(reply.at, edits))) != "talk":
            return ChatClaim(*_CLAIMS[earlier_kind], f"{reply.text}\n\n## Its last answer\n\n{chat.answer}", reply.text)
    return ChatClaim(*_CLAIMS[kind], chat.answer)
