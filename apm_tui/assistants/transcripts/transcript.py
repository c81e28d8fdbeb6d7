"""One chat's prompts, commands, edits and tokens. It is held in memory only."""

import posixpath
import re
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from apm_tui.support import limits
from apm_tui.support.packed import Packed
from apm_tui.support.plain import one_line, uncoloured

_HEAD, _TAIL = 8_000, 24_000  # characters of an output
_LONGEST_COMMAND = 64_000
_RECORDS = (".md", ".yaml", ".yml", ".json")  # a log may be one of these, so what is written to them is kept
_RUNS_SOMETHING = re.compile(r"(?i)shell|terminal|exec|run_?test|run_?command")
_TIE = 1e-4


@dataclass(slots=True)
class Command:
    id: str
    text: str
    folder: str
    at: float
    ended: float = 0  # 0 while it runs, and if it was refused
    status: int | None = None
    is_cut: bool = False  # the end of its output was not kept
    output: Packed = field(default_factory=Packed)


class Edit(NamedTuple):
    path: str
    at: float
    text: Packed  # what was written, for a file that may be a log


class Prompt(NamedTuple):
    text: str  # its start
    at: float


def moment(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


@dataclass(eq=False)
class Transcript:
    assistant: str
    id: str = ""
    parent: str = ""  # of a subagent's: the id of the chat that started it
    folder: str = ""
    fault: str = ""  # why it could not be read
    prompts: list[Prompt] = field(default_factory=list)
    commands: dict[str, Command] = field(default_factory=dict)  # by the assistant's call id
    edits: dict[str, list[Edit]] = field(default_factory=dict)  # the same
    delegations: dict[str, float] = field(default_factory=dict)  # when subagents with a record apart were started
    gaps: list[float] = field(default_factory=list)  # when something may have run that is not on record
    doing: str = ""
    closing: str = ""  # the latest answer
    tokens: int = 0
    window: int = 0
    is_compacted: bool = False
    latest: float = 0  # the time of its last record
    revision: int = 0
    _with_output: deque[Packed] = field(default_factory=deque)
    _held: int = 0
    _last_call: float = 0

    def prompted(self, text: str, at: float) -> None:
        self.prompts.append(Prompt(one_line(text, 2_000), at))
        self.doing = "thinking"

    def started(self, call: str, text: str, at: float, folder: str = "") -> Command:
        if call not in self.commands:
            folder = posixpath.join(self.folder, folder) if folder else self.folder
            self.commands[call] = Command(call, text[:_LONGEST_COMMAND], folder, self._in_order(at))
            self.doing = f"$ {one_line(text, 120)}"
        return self.commands[call]

    def ended(self, call: str, at: float, status: int | None, output: str, is_cut: bool = False) -> None:
        if command := self.commands.get(call):
            if len(output) > _HEAD + _TAIL:
                output = f"{output[:_HEAD]}\n[…]\n{output[-_TAIL:]}"
            command.ended, command.status, command.is_cut = max(at, command.at), status, is_cut
            command.output = self._packed(uncoloured(output.replace("\r\n", "\n").replace("\r", "\n")))
            self.doing = self.doing and "thinking"

    def edited(self, call: str, paths: list[str], at: float, text: str = "") -> None:
        if paths and call not in self.edits:
            kept = self._packed(text[: limits.FILE_BYTES] if paths[0].endswith(_RECORDS) else "")
            at = self._in_order(at)
            self.edits[call] = [Edit(posixpath.normpath(posixpath.join(self.folder, path)), at, kept) for path in paths]
            self.doing = f"editing {posixpath.basename(paths[0])}"

    def used(self, tool: str, arguments: Any, at: float) -> None:
        """A tool that is not known to us may have run a check."""
        if _RUNS_SOMETHING.search(tool) or (isinstance(arguments, dict) and {"command", "cmd"} & arguments.keys()):
            self.gaps.append(at)
        self.doing = one_line(tool, 40)

    def _in_order(self, at: float) -> float:
        """Calls of one message share its time."""
        self._last_call = self._last_call + _TIE if at <= self._last_call < at + 100 * _TIE else at
        return self._last_call

    def _packed(self, text: str) -> Packed:
        """Past the limit, the oldest texts are let go."""
        packed = Packed(text)
        self._with_output.append(packed)
        self._held += len(packed.data)
        while self._held > limits.TRANSCRIPT_TEXT_BYTES:
            oldest = self._with_output.popleft()
            self._held -= len(oldest.data)
            oldest.data = FORGOTTEN.data
        return packed


FORGOTTEN = Packed("(This output is no longer held.)")
