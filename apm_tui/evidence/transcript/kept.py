"""What the journal keeps of an attempt, since assistants delete old chats and accepted work is judged once."""

from collections.abc import Sequence
from dataclasses import replace

from apm_tui.evidence.transcript.rules import baselines_of, standing_failures
from apm_tui.journal import Fact
from apm_tui.model import record
from apm_tui.model.commands import Attempt, Ran
from apm_tui.support.plain import one_line

_LAST_CHECKS = 40
_LAST_EDITS = 40
_EARLIER_FAILURES = 8


@record
class KeptAttempt:
    log: str  # its hash
    attempt: Attempt


KEPT = Fact("ran", KeptAttempt)  # one for each task


def summary_of_attempt(attempt: Attempt) -> Attempt:
    """The attempt without outputs and other commands, and of many checks only the last and those that flags need."""
    checks = attempt.checks
    if len(checks) > _LAST_CHECKS:
        needed = [*standing_failures(attempt, _EARLIER_FAILURES), *baselines_of(attempt)[-_EARLIER_FAILURES:]]
        checks = _with_the_last(checks, needed)
    return replace(
        attempt,
        commands=tuple(replace(ran, command=one_line(ran.command), output="") for ran in checks),
        left_out_commands=attempt.command_count - len(checks),
        edits=tuple(dict.fromkeys([*attempt.edits[:1], *attempt.edits[-_LAST_EDITS:]])),
        is_whole=attempt.is_whole and len(checks) == len(attempt.checks),
    )


def _with_the_last(checks: Sequence[Ran], needed: Sequence[Ran]) -> list[Ran]:
    """A failure whose later pass is left out would seem to stand, but a baseline's is only ever a note."""
    ids = {ran.id for ran in (*needed, *checks[-_LAST_CHECKS:])}
    return [ran for ran in checks if ran.id in ids]
