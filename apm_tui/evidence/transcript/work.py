"""What one chat ran and wrote. A command line is parsed only when it is asked about."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Edit, ShellCall, Transcript
from apm_tui.checks.outcome import Ending, verdict_on
from apm_tui.checks.programs import calls_in, is_script
from apm_tui.checks.shell import steps_of
from apm_tui.checks.summaries import summary_of
from apm_tui.checks.writes import files_written
from apm_tui.model.commands import Ran
from apm_tui.support.packed import Packed

_MAY_WRITE = re.compile(r">(?!&| ?/dev/null)|\b(?:tee|cp|mv|sed|perl|apply_patch)\b|write")
_STEP = 1e-6  # seconds, to keep the order of the programs in one line
_BUSY_SECONDS = 120
_SUMMARY_LINES = 8  # at the end of an output, where a runner that we do not know would give its result


class Judged(NamedTuple):
    ran: Ran
    may_hide_checks: bool


class Work:
    def __init__(self, chat: Transcript) -> None:
        self.chat, self.read_at = chat, 0.0
        self._by_shell: dict[str, list[Edit]] = {}
        self._judged: dict[str, tuple[Packed, Judged]] = {}
        self._writes: tuple[int, list[Edit]] = (-1, [])

    @property
    def is_busy(self) -> bool:
        return self.chat.latest > time.time() - _BUSY_SECONDS

    @property
    def began(self) -> float:
        return self.chat.prompts[0].at if self.chat.prompts else self.chat.latest

    @property
    def writes(self) -> list[Edit]:
        """By its tools and by its shell, in order."""
        if self._writes[0] != self.chat.revision:
            for command in self.chat.commands.values():
                if command.id not in self._by_shell:
                    self._by_shell[command.id] = list(_writes_of(command))
            by_call = (*self.chat.edits.values(), *self._by_shell.values())
            self._writes = (self.chat.revision, sorted((e for each in by_call for e in each), key=lambda e: e.at))
        return self._writes[1]

    def judged(self, command: ShellCall) -> Judged:
        if command.id not in self._judged or self._judged[command.id][0] is not command.output:
            self._judged[command.id] = (command.output, _judged(command, bool(self.chat.parent)))
        return self._judged[command.id][1]


def _writes_of(command: ShellCall) -> Iterator[Edit]:
    if _MAY_WRITE.search(command.text):
        for index, step in enumerate(steps_of(command.text, command.folder)):
            for path in files_written(step):
                yield Edit(path, command.at + index * _STEP, Packed(step.context.input))


def _judged(command: ShellCall, by_subagent: bool) -> Judged:
    steps, output = steps_of(command.text, command.folder or "/"), str(command.output)
    is_cut = command.is_cut or command.is_output_forgotten
    verdict = verdict_on(steps, Ending(command.status, output, is_cut) if command.ended else None)
    last_check = max((index for index, step in enumerate(steps) if verdict.checks and calls_in(step)), default=0)
    ran = Ran(
        id=command.id,
        command=command.text,
        at=command.at + last_check * _STEP,
        ended=command.ended,
        status=command.status,
        is_stashed=any(step.words[:2] == ("git", "stash") for step in steps[:last_check]),
        by_subagent=by_subagent,
        output=command.output,
        **verdict._asdict(),
    )
    if verdict.checks:
        return Judged(ran, False)
    summary = summary_of("\n".join(output[-1_500:].split("\n")[-_SUMMARY_LINES:]))
    return Judged(ran, bool(summary.passed) or not steps or any(map(is_script, steps)))
