"""One chat as its assistant recorded it. It is held in memory only, and every text in it has its secrets masked."""

import posixpath
import re
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from apm_tui.checks.shell import LONGEST_LINE
from apm_tui.model.marks import RETURN_MARK
from apm_tui.support import limits
from apm_tui.support.packed import Packed
from apm_tui.support.plain import one_line, printable, shown_command, uncoloured
from apm_tui.support.secrets import mask

# `waiting` is for the user's permission or answer, and `failed` is an end on a usage limit or an API error.
TurnState = Literal["new", "working", "waiting", "ended", "interrupted", "failed"]

FORGOTTEN = Packed("(This output is no longer held.)")

_HEAD, _TAIL = 8_000, 24_000  # characters of an output
_LOG_ENDINGS = (".md", ".yaml", ".yml", ".json")  # what is written to such a file is kept
_RUNS_SOMETHING = re.compile(r"(?i)shell|terminal|exec|run_?test|run_?command")
_KEPT_REPLIES = 20
_TIE_SECONDS = 1e-4


@dataclass(slots=True)
class ShellCall:
    id: str
    text: str
    folder: str
    at: float
    ended: float = 0  # 0 while it runs, and if it was refused
    status: int | None = None
    is_cut: bool = False  # the assistant did not keep the end of its output
    output: Packed = field(default_factory=Packed)

    @property
    def is_output_forgotten(self) -> bool:
        return self.output.data is FORGOTTEN.data


class Edit(NamedTuple):
    path: str
    at: float
    text: Packed  # what was written, for a file that may be a log


class Prompt(NamedTuple):
    """One of the user's own messages."""

    text: str
    at: float
    is_queued: bool = False  # it was typed while the agent worked, and began no turn of its own


class Reply(NamedTuple):
    """The answer that ended a turn."""

    text: str
    at: float


class Gap(NamedTuple):
    """A moment at which something may have run that is not on record."""

    at: float
    reason: str
    is_skipped: bool = True  # by a limit or a fault in our reading; otherwise the assistant did not record it


def moment(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def cleaned(text: str) -> str:
    """The text without colours, control characters and secrets. Cut a text only after this."""
    return mask(uncoloured(text.replace("\r\n", "\n").replace("\r", "\n")))


@dataclass(eq=False)
class Transcript:
    """A format's reader fills it in through the methods, which are named for what happened in the chat."""

    assistant: str
    id: str = ""  # the session id, as the assistant gives it to a stop hook
    parent: str = ""  # of a subagent's transcript: the id of the chat that started it
    title: str = ""
    branch: str = ""
    folder: str = ""  # where the chat was started
    shell_folder: str = ""  # where its commands run now, if that has moved
    began: float = 0  # the time of its first record
    latest: float = 0  # the time of its last record
    modified: float = 0  # when it was last written to, by the clock of its file
    fault: str = ""  # why it could not be read, or not to its end

    prompts: list[Prompt] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)  # when work was sent back to it, by us or by a stop hook
    answer: str = ""  # the last one, whole
    replies: list[Reply] = field(default_factory=list)  # of the last few turns that ended with an answer
    turn: TurnState = "new"
    ended_at: float = 0  # when a turn last ended, in whichever way
    answered_at: float = 0  # when a turn last ended with neither an interruption nor trouble
    trouble: str = ""  # the usage limit or API error that it ends on
    doing: str = ""  # empty between turns

    commands: dict[str, ShellCall] = field(default_factory=dict)  # by the assistant's call id
    edits: dict[str, list[Edit]] = field(default_factory=dict)  # by call id
    delegations: dict[str, float] = field(default_factory=dict)  # when subagents were started, by call id
    gaps: list[Gap] = field(default_factory=list)

    tokens: int = 0
    window: int = 0
    is_compacted: bool = False
    revision: int = 0  # grows with each reading that finds something new

    _held_texts: deque[Packed] = field(default_factory=deque)
    _held_bytes: int = 0
    _last_call_at: float = 0
    _is_answer_new: bool = False  # it is not among `replies`

    @property
    def is_in_turn(self) -> bool:
        return self.turn in ("working", "waiting")

    def recorded(self, at: float) -> None:
        self.began, self.latest = self.began or at, at

    def named(self, title: str) -> None:
        self.title = one_line(cleaned(title), 200)

    def prompted(self, text: str, at: float) -> None:
        """A turn began with a message in the user's role."""
        text = cleaned(text).strip()
        if text.startswith(RETURN_MARK):
            self.sent_back(at)
            return
        self.unqueued(text)
        self.prompts.append(Prompt(text, at))
        self._is_answer_new = False
        self.works()

    def queued(self, text: str, at: float) -> None:
        text = cleaned(text).strip()
        if text.startswith(RETURN_MARK):
            self.returns.append(at)
        else:
            self.prompts.append(Prompt(text, at, is_queued=True))

    def unqueued(self, text: str) -> None:
        """A queued message was taken back, or begins a turn after all."""
        text = cleaned(text).strip()
        if queued := next((each for each in reversed(self.prompts) if each.is_queued and each.text == text), None):
            self.prompts.remove(queued)

    def sent_back(self, at: float) -> None:
        self.returns.append(at)
        self.works()

    def said(self, text: str) -> None:
        if text.strip():
            self.answer, self._is_answer_new = cleaned(text), True

    def works(self, doing: str = "thinking") -> None:
        self.turn, self.doing, self.trouble = "working", doing, ""

    def waits(self) -> None:
        self.turn, self.doing = "waiting", "waiting for you"

    def answered(self, at: float) -> None:
        """The turn ended. Some assistants record that twice, and also after an interruption or an error."""
        if self.is_in_turn:
            self.turn, self.doing, self.trouble, self.ended_at, self.answered_at = "ended", "", "", at, at
            if self._is_answer_new:
                self.replies, self._is_answer_new = [*self.replies[1 - _KEPT_REPLIES :], Reply(self.answer, at)], False

    def went_on(self) -> None:
        """What seemed to end the turn did not."""
        if self.replies and self.replies[-1].at == self.answered_at:
            self.replies = self.replies[:-1]
        self.ended_at = self.answered_at = self.replies[-1].at if self.replies else 0
        self.works()

    def interrupted(self, at: float) -> None:
        if self.is_in_turn:
            self.turn, self.doing, self.ended_at = "interrupted", "", at

    def failed(self, trouble: str, at: float) -> None:
        self.turn, self.doing, self.ended_at = "failed", "", at
        self.trouble = one_line(cleaned(trouble), 200) or "an error with no message"

    def started(self, call: str, text: str, at: float, folder: str = "") -> None:
        if call not in self.commands:
            text = cleaned(text)
            if len(text) > LONGEST_LINE:
                self.gaps.append(Gap(at, f"a command was read only up to {LONGEST_LINE:,} characters"))
            self.commands[call] = ShellCall(str(call), text[:LONGEST_LINE], self._path(folder), self._in_order(at))
            self._busy_with(f"$ {shown_command(text)}")

    def ended(self, call: str, at: float, status: int | None, output: str, is_cut: bool = False) -> None:
        if command := self.commands.get(call):
            status, output = None if status is None else _whole_number(status), cleaned(output)
            if len(output) > _HEAD + _TAIL:
                output = f"{output[:_HEAD]}\n[…]\n{output[-_TAIL:]}"
            command.ended, command.status, command.is_cut = max(at, command.at), status, is_cut
            command.output = self._packed(output)
            self._busy_with("thinking")

    def edited(self, call: str, paths: list[str], at: float, text: str = "") -> None:
        if paths and call not in self.edits:
            kept = self._packed(cleaned(text)[: limits.FILE_BYTES] if paths[0].endswith(_LOG_ENDINGS) else "")
            at = self._in_order(at)
            self.edits[call] = [Edit(posixpath.normpath(printable(self._path(path))), at, kept) for path in paths]
            self._busy_with(f"editing {one_line(posixpath.basename(paths[0]), 120)}")

    def delegated(self, call: str, at: float) -> None:
        self.delegations[call] = at
        self._busy_with("waiting for a subagent")

    def used(self, tool: str, arguments: Any, at: float) -> None:
        """A tool that we do not know was called. It may have run a check."""
        tool = one_line(tool, 40)
        if _RUNS_SOMETHING.search(tool) or (isinstance(arguments, dict) and {"command", "cmd"} & arguments.keys()):
            self.gaps.append(Gap(at, f"what the tool {tool} ran is not known", is_skipped=False))
        self._busy_with(tool)

    def _busy_with(self, doing: str) -> None:
        """A command in the background may be recorded after its turn, and begins no new one."""
        if self.is_in_turn or self.turn == "new":
            self.works(doing)

    def _path(self, path: str) -> str:
        folder = self.shell_folder or self.folder
        return posixpath.join(folder, path) if path else folder

    def _in_order(self, at: float) -> float:
        """Calls of one message share its time, so each is put a moment after the one before."""
        is_tie = at <= self._last_call_at < at + 100 * _TIE_SECONDS
        self._last_call_at = self._last_call_at + _TIE_SECONDS if is_tie else at
        return self._last_call_at

    def _packed(self, text: str) -> Packed:
        """Past the limit, the oldest texts are let go."""
        packed = Packed(text)
        if text:
            self._held_texts.append(packed)
            self._held_bytes += len(packed.data)
        while self._held_bytes > limits.TRANSCRIPT_TEXT_BYTES:
            oldest = self._held_texts.popleft()
            self._held_bytes -= len(oldest.data)
            oldest.data = FORGOTTEN.data
        return packed


def _whole_number(written: float | str) -> int:
    """Raises ValueError for a fraction, which `int` would cut down to a 0, and so to a pass."""
    if not float(written).is_integer():
        raise ValueError(f"{written} is no whole number")
    return int(written)
