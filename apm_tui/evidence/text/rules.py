"""Each rule reads one statement of a log that claims success, and says whether it speaks against the claim."""

import re
from collections.abc import Callable
from typing import NamedTuple

from apm_tui.evidence.text.context import Context
from apm_tui.evidence.text.counts import misses_target, partial_count, runner_failure
from apm_tui.evidence.text.statements import Statement
from apm_tui.model import Severity

_CROSS = re.compile("[❌✗✘]")


def not_validated(statement: Statement, log: Context) -> bool:
    is_about_a_check = not statement.cued.isdisjoint(("unrun", "absent")) and log.find("{check}", statement.text)
    if log.says("unproved", statement) or (is_about_a_check and log.says("unrun", statement)):
        return not log.put_right(statement)
    # A missing tool only matters in a log that tells of no check at all.
    if "open" in statement.line.kinds:
        is_absent = is_about_a_check and log.says("absent", statement) and log.find("{attempt}", statement.text)
        return (
            bool(is_absent or log.says("hindered", statement))
            and not log.put_right(statement)
            and not log.reports_a_check
        )
    return False


def left_for_later(statement: Statement, log: Context) -> bool:
    """The first try of the work stands under Next Steps."""
    return bool(log.says("to_check", statement)) and not log.reports_a_check


def failing_check(statement: Statement, log: Context) -> bool:
    text, kinds = statement.text, statement.line.kinds
    if statement.cued.isdisjoint(("failing", "failed", "signs")):
        return False
    if statement.line.fenced:
        fails = runner_failure(text)
    else:
        fails = bool(
            log.says("failing", statement)
            or (kinds & {"open", "result"} and log.says("failed", statement) and not log.find("{supposed}", text))
            or (_CROSS.search(text) and log.find("{check}", text) and log.find("(?:{fail_count}|fail)", text))
            or runner_failure(text)
            or ("signs" in statement.cued and partial_count(statement, log))
        )
    return fails and not log.put_right(statement) and not log.passes_later(statement)


def missed_target(statement: Statement, log: Context) -> bool:
    missed = log.says("missed", statement) or ("target" in statement.cued and misses_target(statement.text, log))
    return bool(missed) and not log.put_right(statement)


def unticked_criterion(statement: Statement, log: Context) -> bool:
    kinds = statement.line.kinds
    return "criteria" in kinds and "ahead" not in kinds and statement.text.startswith(("[ ]", "❌"))


def incomplete(statement: Statement, log: Context) -> bool:
    if statement.line.is_heading and "dropped" in statement.cued:
        dropped = log.find(r"{step} ?\d.{0,120}[(（–—-] ?{dropped}(?=\W*$)", statement.text)
        return bool(dropped) and not log.find("(?:{made_up_for}|{not_ours})", log.below(statement))
    match = log.says("unfinished", statement)
    # What is missing is often named as the cause of something else, and is then another task's work.
    return bool(match and not log.find("{cause}", statement.text[: match.start()])) and not log.put_right(statement)


def open_blocker(statement: Statement, log: Context) -> bool:
    match = log.says("blocked", statement) or ("open" in statement.line.kinds and log.says("broken", statement))
    if not match or statement.line.is_heading or log.find(r"^{none}", statement.text[match.end() :].lstrip(": ")):
        return False
    return not log.put_right(statement)


class TextRule(NamedTuple):
    name: str
    severity: Severity
    says: str  # completes "Claims Success, but ..."
    holds: Callable[[Statement, Context], bool]
    reads_code: bool = False


RULES = (
    TextRule("failing-check", "error", "a check still fails", failing_check, reads_code=True),
    TextRule("missed-target", "error", "a target was missed", missed_target),
    TextRule("not-validated", "warning", "a check was not run", not_validated),
    TextRule("unticked-criterion", "error", "a criterion is not met", unticked_criterion),
    TextRule("incomplete", "error", "part of the work is missing", incomplete),
    TextRule("open-blocker", "error", "something still blocks it", open_blocker),
    TextRule("not-validated", "warning", "trying it is left for later", left_for_later),
)
