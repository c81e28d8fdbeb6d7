"""What this workflow needs of a transcript, copied out so that it no longer changes."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Prompt, Reply, ShellCall, Transcript, TurnState, cleaned
from apm_tui.support.plain import digest, one_line
from apm_tui.workflows.chats.answers import AnswerKind, kind_of_answer

SILENT_SECONDS = 1_800  # a chat that was killed leaves no record of it
_RECORDED_WITHIN_SECONDS = 2  # of a command's real start and end
_WORDS_OF_A_REQUEST = 4  # a shorter message, such as "yes, do it", names no work
_MOVES = re.compile(r"\b(?:rm|mv|cp|chmod|unlink|rmtree|rename|remove|delete|clean)\b", re.I)


class FileEdit(NamedTuple):
    path: str
    at: float


class CommandSpan(NamedTuple):
    """A shell command, and the time in which it may have written files."""

    text: str
    start: float
    end: float

    def may_move(self, path: str) -> bool:
        """Whether it may have deleted or renamed a file, or changed its mode: the file's time shows none of these."""
        return bool(_MOVES.search(self.text)) and any(name in self.text for name in (*path.split("/"), "*", "clean"))


@dataclass(frozen=True, eq=False)
class PlainChat:
    """A chat together with its subagents."""

    id: str
    assistant: str
    title: str
    branch: str
    folder: str
    prompts: tuple[Prompt, ...]
    turn_starts: tuple[float, ...]
    edits: tuple[FileEdit, ...]  # in order, by absolute path
    commands: tuple[CommandSpan, ...]
    turn: TurnState
    answer: str
    replies: tuple[Reply, ...]  # of its last few turns
    trouble: str
    ended_at: float
    active_at: float

    @cached_property
    def name(self) -> str:
        return chat_name(self.assistant, self.id)

    @cached_property
    def answer_kind(self) -> AnswerKind:
        return kind_of_answer(self.answer, self.has_edited_in_turn(self.active_at, self.edits))

    @property
    def is_in_turn(self) -> bool:
        return self.turn in ("working", "waiting")

    def title_of_work(self, since: float, first_edit_at: float) -> str:
        """The chat's title tells of its first request, so work that another asked for is named after that."""
        later = [prompt for prompt in self.prompts if prompt.at > since]
        asking = [each for each in later if each.at <= first_edit_at and len(each.text.split()) >= _WORDS_OF_A_REQUEST]
        request = asking[-1:] or later[:1]
        return _title_of(request) if request and request[0] != self.prompts[0] else self.title

    def start_of_turn(self, moment: float) -> float:
        """When the turn began that was under way at a moment."""
        index = bisect_right(self.turn_starts, moment)
        return self.turn_starts[index - 1] if index else moment

    def has_edited_in_turn(self, end: float, edits: Sequence[FileEdit]) -> bool:
        start = self.start_of_turn(end)
        return any(start <= edit.at <= end for edit in edits)

    def first_work_after(self, moment: float) -> float | None:
        """When it first edited a file or ran a command after a moment."""
        times = (*(edit.at for edit in self.edits), *(command.start for command in self.commands))
        return min((at for at in times if at > moment), default=None)

    def commands_at(self, start: float, end: float) -> list[CommandSpan]:
        """The commands that may have been running at some time between two moments."""
        return [command for command in self.commands if command.start <= end and start <= command.end]

    def with_turn_ended(self, answer: str) -> "PlainChat":
        """As a stop hook knows it, which may be ahead of the transcript."""
        ended_at = self.active_at if self.is_in_turn else self.ended_at
        return replace(self, turn="ended", answer=cleaned(answer) or self.answer, ended_at=ended_at)

    def as_of(self, now: float) -> "PlainChat":
        """A turn that has long been silent counts as cut short. One that waits for the user may wait for long."""
        is_dead = self.turn == "working" and now > self.active_at + SILENT_SECONDS
        return replace(self, turn="interrupted", ended_at=self.active_at) if is_dead else self


def chat_name(assistant: str, chat_id: str) -> str:
    """Short, and the same in every process: bindings and marks are kept under it."""
    return f"{assistant}-{digest(chat_id)[:6]}"


def chat_of(transcript: Transcript, subagents: Sequence[Transcript]) -> PlainChat:
    family, prompts = (transcript, *subagents), transcript.prompts
    turn_starts = sorted([*(prompt.at for prompt in prompts if not prompt.is_queued), *transcript.returns])
    real_folder = cache(os.path.realpath)
    edits = (edit for each in family for call in each.edits.values() for edit in call)
    split_paths = ((*os.path.split(edit.path.replace("\0", "")), edit.at) for edit in edits)
    real_edits = (FileEdit(os.path.join(real_folder(folder), name), at) for folder, name, at in split_paths)
    return PlainChat(
        id=transcript.id,
        assistant=transcript.assistant,
        title=transcript.title or _title_of(prompts),
        branch=one_line(transcript.branch),
        folder=os.path.realpath(transcript.folder.replace("\0", "")) if transcript.folder else "",
        prompts=tuple(prompts),
        turn_starts=tuple(turn_starts),
        edits=tuple(sorted(real_edits, key=lambda edit: edit.at)),
        commands=tuple(_span(call, transcript, turn_starts) for each in family for call in each.commands.values()),
        turn=transcript.turn,
        answer=transcript.answer,
        replies=tuple(transcript.replies),
        trouble=transcript.trouble,
        ended_at=transcript.ended_at,
        active_at=max(each.latest for each in family),
    )


def _title_of(prompts: Sequence[Prompt]) -> str:
    return one_line(prompts[0].text.lstrip("# ") if prompts else "", 80) or "Untitled"


def _span(call: ShellCall, transcript: Transcript, turn_starts: Sequence[float]) -> CommandSpan:
    """It keeps within its turn, so that what the user saves just before or after is not taken for its work."""
    index = bisect_right(turn_starts, call.at)
    is_in_last_turn = index == len(turn_starts)
    start = max(call.at - _RECORDED_WITHIN_SECONDS, turn_starts[index - 1] if index else 0)
    if is_in_last_turn and transcript.is_in_turn:
        return CommandSpan(call.text, start, call.ended + _RECORDED_WITHIN_SECONDS if call.ended else inf)
    ended = call.ended or call.at
    turn_end = transcript.ended_at if is_in_last_turn else turn_starts[index]
    return CommandSpan(call.text, start, max(ended, min(ended + _RECORDED_WITHIN_SECONDS, turn_end)))
