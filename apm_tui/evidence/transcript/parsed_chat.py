"""What one chat ran and wrote. A command line is parsed only when it is asked about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Edit, ShellCall, Transcript
from apm_tui.checks.outcome import ShellResult, check_result
from apm_tui.checks.programs import calls_in, is_script
from apm_tui.checks.shell import parse_line, steps_of
from apm_tui.checks.summaries import summary_of
from apm_tui.checks.writes import files_written
from apm_tui.model.commands import Ran
from apm_tui.support.packed import Packed

_MAY_WRITE = re.compile(r">(?!&| ?/dev/null)|\b(?:tee|cp|mv|sed|perl|apply_patch)\b|write")
_STEP_SECONDS = 1e-6  # keeps the order of the programs in one line
_SUMMARY_LINES = 8  # at the end of an output, where a runner that we do not know would give its result


class ParsedCommand(NamedTuple):
    ran: Ran
    may_hide_checks: bool = False
    is_parsed_whole: bool = True
    is_output_forgotten: bool = False  # and its exit status does not tell the outcome


class ParsedChat:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._shell_writes: dict[str, list[Edit]] = {}  # by call id
        self._commands: dict[str, ParsedCommand] = {}  # by call id
        self._writes: list[Edit] = []
        self._writes_revision = -1

    @property
    def turn_starts(self) -> list[float]:
        """When the user began a turn. A return, or a message that was queued, goes on with the same work."""
        return [prompt.at for prompt in self.transcript.prompts if not prompt.is_queued]

    @property
    def writes(self) -> list[Edit]:
        """The files written by its tools and by its shell, in order."""
        if self._writes_revision != self.transcript.revision:
            for command in self.transcript.commands.values():
                if command.id not in self._shell_writes:
                    self._shell_writes[command.id] = list(_writes_of(command))
            by_call = (*self.transcript.edits.values(), *self._shell_writes.values())
            self._writes = sorted((edit for edits in by_call for edit in edits), key=lambda edit: edit.at)
            self._writes_revision = self.transcript.revision
        return self._writes

    def parsed(self, command: ShellCall) -> ParsedCommand:
        known = self._commands.get(command.id)
        if known is None or known.ran.output is not command.output:
            known = self._commands[command.id] = _parsed(command, by_subagent=bool(self.transcript.parent))
        return known


def _writes_of(command: ShellCall) -> Iterator[Edit]:
    if _MAY_WRITE.search(command.text):
        for index, step in enumerate(steps_of(command.text, command.folder)):
            for path in files_written(step):
                yield Edit(path, command.at + index * _STEP_SECONDS, Packed(step.context.input))


def _parsed(command: ShellCall, by_subagent: bool) -> ParsedCommand:
    (steps, is_whole), output = parse_line(command.text, command.folder or "/"), str(command.output)
    is_cut = command.is_cut or command.is_output_forgotten
    result = check_result(steps, ShellResult(command.status, output, is_cut) if command.ended else None)
    last_check = max((index for index, step in enumerate(steps) if result.checks and calls_in(step)), default=0)
    ran = Ran(
        id=command.id,
        command=command.text,
        at=command.at + last_check * _STEP_SECONDS,
        ended=command.ended,
        status=command.status,
        is_stashed=any(step.words[:2] == ("git", "stash") for step in steps[:last_check]),
        by_subagent=by_subagent,
        output=command.output,
        **result._asdict(),
    )
    if result.checks:
        return ParsedCommand(ran, False, is_whole, command.is_output_forgotten and ran.outcome == "unknown")
    summary = summary_of("\n".join(output[-1_500:].split("\n")[-_SUMMARY_LINES:]))
    is_echoed = all(step.program in ("echo", "printf") for step in steps)
    may_hide_checks = bool(summary.passed and not is_echoed) or command.is_output_forgotten
    return ParsedCommand(ran, may_hide_checks or not steps or any(map(is_script, steps)), is_whole)
