"""Each rule reads one statement of a log that claims success, and says how surely it speaks against the claim."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from apm_tui.evidence.text.context import LogContext
from apm_tui.evidence.text.counts import partial_count, runner_failure
from apm_tui.evidence.text.statements import Statement
from apm_tui.evidence.text.targets import misses_target
from apm_tui.model import Severity

_TWO_NUMBERS = re.compile(r"\d[^\d]+\d")
_UNTICKED = ("[ ]", "❌")


class Certainty(IntEnum):
    NONE = 0
    HINT = 1  # gives a note, which holds nothing back
    PLAIN = 2  # gives the rule's own severity


def may_alarm(statement: Statement, log: LogContext) -> bool:
    """Whether any rule could apply to a statement."""
    text = statement.text
    has_signs = "fail" in text or text.startswith(_UNTICKED) or _TWO_NUMBERS.search(text)
    return bool(has_signs) or log.has_alarm_words(statement)


def is_about_failing_tests(statement: Statement, log: LogContext) -> bool:
    """Whether a failure is one of ordinary tests, and not of a build, a linter or an end-to-end run."""
    if log.find("(?:{other_check}|{by_hand}{trial})", statement.text):
        return False
    return bool(log.find("{suite}", statement.text)) or runner_failure(statement, log)


def not_validated(statement: Statement, log: LogContext) -> Certainty:
    certainty = _wording("unproved", statement, log)
    names_a_check = log.has_alarm_words(statement) and log.find("{check}", statement.text)
    if names_a_check:
        certainty = max(certainty, _wording("unrun", statement, log))
    # Prose has no tests to run, but a check that could not run was meant to.
    if certainty and log.changes_only_prose and not (names_a_check and log.find("{could_not}", statement.text)):
        return Certainty.HINT
    return certainty


def failing_check(statement: Statement, log: LogContext) -> Certainty:
    if _counts_failures(statement, log):
        certainty = Certainty.PLAIN
    elif statement.line.fenced:
        return Certainty.NONE
    else:
        certainty = _wording("failing", statement, log)
        # "Two tests fail if the guard is removed" is how the tests are meant to behave.
        if certainty and log.find("{supposed}", statement.text):
            certainty = Certainty.HINT
    if not certainty or log.passes_later(statement):
        return Certainty.NONE
    return Certainty.HINT if log.may_be_history(statement) or log.disowns_a_failure else certainty


def missed_target(statement: Statement, log: LogContext) -> Certainty:
    if _TWO_NUMBERS.search(statement.text) and misses_target(statement, log):
        is_own_figure = log.is_report(statement) or log.find("{coverage}", statement.text)
        return Certainty.PLAIN if is_own_figure and "ahead" not in statement.line.kinds else Certainty.HINT
    return _wording("missed", statement, log)


def unticked_criterion(statement: Statement, log: LogContext) -> Certainty:
    line = statement.line
    if not (statement.text.startswith(_UNTICKED) and "result" in line.kinds and "ahead" not in line.kinds):
        return Certainty.NONE
    if log.find(r"{phase} ?\d", statement.text) or not log.stands(statement, 0, 1):
        return Certainty.NONE
    # Outside the criteria, a list with nothing ticked is for someone to work through, and a cross may mark bad input.
    is_left_out = statement.text.startswith("[ ]") and line.number in log.lines_beside_a_tick
    return Certainty.PLAIN if "criteria" in line.kinds or is_left_out else Certainty.HINT


def incomplete(statement: Statement, log: LogContext) -> Certainty:
    return _wording("unfinished", statement, log)


def open_blocker(statement: Statement, log: LogContext) -> Certainty:
    if statement.line.is_heading or log.find(r"^[\w ]+: ?{none}(?: \w+)?\W*$", statement.text):
        return Certainty.NONE
    return _wording("blocked", statement, log)


def _counts_failures(statement: Statement, log: LogContext) -> bool:
    if runner_failure(statement, log):
        return True
    return not statement.line.fenced and bool(_TWO_NUMBERS.search(statement.text)) and partial_count(statement, log)


def _wording(name: str, statement: Statement, log: LogContext) -> Certainty:
    """How sure the vocabulary's lists of this name are of a statement, given the section that it stands in."""
    if not log.has_alarm_words(statement):
        return Certainty.NONE
    if log.says(f"{{plain_{name}}}", statement):
        return Certainty.PLAIN
    if log.says(f"{{reported_{name}}}", statement):
        # A stated limit of the work is a decision, unless it is that a check fails.
        is_a_limit = "limits" in statement.line.kinds and name != "failing"
        return Certainty.PLAIN if log.is_report(statement) and not is_a_limit else Certainty.HINT
    return Certainty.HINT if log.says(f"{{hints_{name}}}", statement) else Certainty.NONE


class TextRule(NamedTuple):
    name: str
    severity: Severity  # of a plain statement
    says: str  # completes "Claims Success, but ..."
    hints: str  # completes the same for a note
    judge: Callable[[Statement, LogContext], Certainty]
    reads_code: bool = False


FAILING_CHECK = TextRule("failing-check", "error", "a check still fails", "a check may fail", failing_check, True)
RULES = (
    FAILING_CHECK,
    TextRule("missed-target", "error", "a target was missed", "a target may be missed", missed_target),
    TextRule("not-validated", "warning", "a check was not run", "a check may not have run", not_validated),
    TextRule("unticked-criterion", "error", "a criterion is not met", "an item is unticked", unticked_criterion),
    TextRule("incomplete", "error", "part of the work is missing", "some work may be missing", incomplete),
    TextRule("open-blocker", "error", "something still blocks it", "something may block it", open_blocker),
)
