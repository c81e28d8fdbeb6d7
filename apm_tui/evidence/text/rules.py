"""Each rule reads one statement of a log that claims success, and says whether it speaks against the claim."""

import re
from collections.abc import Callable
from typing import NamedTuple

from apm_tui.evidence.text.context import Context
from apm_tui.evidence.text.counts import partial_count, runner_failure, skipped_its_own_subject
from apm_tui.evidence.text.statements import Statement
from apm_tui.evidence.text.targets import misses_target
from apm_tui.model import Severity

_CROSS = re.compile("[❌✗✘]")
_TWO_NUMBERS = re.compile(r"\d[^\d]+\d")


def may_alarm(statement: Statement, log: Context) -> bool:
    """One search in place of each rule's, since most statements are harmless."""
    line, text = statement.line, statement.text
    has_signs = _TWO_NUMBERS.search(text) or _CROSS.search(text) or text.startswith("[ ]")
    return bool(line.is_heading or has_signs or "fail" in text or "skipped" in text or log.find("{alarm}", text))


def not_validated(statement: Statement, log: Context) -> bool:
    if log.says("{unproved}", statement) or skipped_its_own_subject(statement, log):
        return True
    if log.find("{check}", statement.text) and log.says("{unrun}", statement):
        return True
    # A missing tool only matters in a log that tells of no check at all.
    return "open" in statement.line.kinds and bool(log.says("{hindered}", statement)) and not log.reports_a_check


def left_for_later(statement: Statement, log: Context) -> bool:
    """The first try of the work stands under Next Steps."""
    return "ahead" in statement.line.kinds and bool(log.says("{to_check}", statement)) and not log.reports_a_check


def failing_check(statement: Statement, log: Context) -> bool:
    fails = runner_failure(statement, log) or (not statement.line.fenced and _tells_of_a_failure(statement, log))
    return fails and not log.passes_later(statement)


def _tells_of_a_failure(statement: Statement, log: Context) -> bool:
    text = statement.text
    if log.says("{failing}", statement) or (_TWO_NUMBERS.search(text) and partial_count(statement, log)):
        return True
    if statement.line.kinds & {"open", "result"} and log.says("{failed}", statement):
        return not log.find("{supposed}", text)
    return bool(_CROSS.search(text) and log.find("{check}", text) and log.says("(?:{fail_count}|fail)", statement))


def missed_target(statement: Statement, log: Context) -> bool:
    return bool(
        log.says("{missed}", statement) or (_TWO_NUMBERS.search(statement.text) and misses_target(statement, log))
    )


def unticked_criterion(statement: Statement, log: Context) -> bool:
    kinds = statement.line.kinds
    is_unticked = "criteria" in kinds and "ahead" not in kinds and statement.text.startswith(("[ ]", "❌"))
    return is_unticked and log.stands(statement, 0, 1)


def incomplete(statement: Statement, log: Context) -> bool:
    if statement.line.is_heading and log.says(r"{step} ?\d.{0,120}[(（–—-] ?{dropped}(?=\W*$)", statement):
        return not log.find("(?:{made_up_for}|{not_ours})", log.below(statement))
    if not (match := log.says("{unfinished}", statement)) or _is_a_stated_limit(statement, log):
        return False
    # What is missing is often named as the cause of something else, and is then another task's work.
    return not log.find("{cause}", statement.text[: match.start()])


def open_blocker(statement: Statement, log: Context) -> bool:
    match = log.says("(?:{blocked}|{broken})" if "open" in statement.line.kinds else "{blocked}", statement)
    if not match or statement.line.is_heading or _is_a_stated_limit(statement, log):
        return False
    return not log.find(r"^{none}", statement.text[match.end() :].lstrip(": "))


def _is_a_stated_limit(statement: Statement, log: Context) -> bool:
    return "limits" in statement.line.kinds and not log.find("(?:{lasting}|{stand_in}|yet|fully)", statement.text)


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
