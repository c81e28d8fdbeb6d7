"""Counts that speak against a success: pass counts and test runners' summaries."""

import re

from apm_tui.evidence.text.context import LogContext
from apm_tui.evidence.text.statements import Statement

_RUNNER_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d{0,5} (?:failed|failing)\b"
    r"(?:[,;| ]{1,3}\d{1,6} (?:passed|passing|total|skipped)| in \d)"  # pytest, jest
    r"|^[1-9]\d{0,5} (?:failed|failing)\W*$"  # mocha, Playwright
    r"|\d (?:tests? )?(?:passed|passing)\b[^.]{0,30}?(?<![\w.])[1-9]\d{0,5} (?:failed|failing|errors?)\b"  # cargo
    r"|tests run: \d+, (?:failures: [1-9]|failures: 0, errors: [1-9])"  # JUnit
    r"|\bfailed: +[1-9]\d{0,5}, passed:|\bpassed: +\d+, failed: +[1-9]"  # dotnet
    r"|\d (?:examples?|tests?|assertions), [1-9]\d{0,5} failures?"  # RSpec, ExUnit
    r"|^(?:--- fail: |fail\s+\S+\s+[\d.]+s|test result: failed"  # go, cargo
    r"|failed \((?:failures|errors)=|\[\w+\] build failure|build failed in \d)"  # unittest, Maven, Gradle
)
_RATIO = r"(?<![\d./])(?P<passed>\d{1,6}) ?(?:/|{out_of}) ?(?P<total>\d{1,6})(?![\d/]|\.\d)"
_PASS_COUNTS = (
    _RATIO + r"\)? ?(?:(?:[\w-]+ ){0,2}{unit} ?)?(?:are |now )?{passed}",
    r"(?:{unit} ?|^){passed}\W{1,4}" + _RATIO,
    r"^(?:\w+ )?tests?(?: results?)?: ?" + _RATIO + r"(?=\W*$| \(\d\d(?:\.\d+)?%)",
    r"{passed} " + _RATIO + r" (?:[\w-]+ )?{unit}",
    r"(?P<total>\d{1,6}) {unit}(?: total)?(?:,| with| \() ?(?P<passed>\d{1,6}) {passed}",
)
_SET_ASIDE = re.compile("skip|ignored|disabled")


def runner_failure(statement: Statement, log: LogContext) -> bool:
    """Whether a statement is a test runner's or a build tool's summary of a run that failed."""
    match = _RUNNER_FAILURE.search(statement.text) if "fail" in statement.text else None
    return match is not None and log.stands(statement, *match.span())


def partial_count(statement: Statement, log: LogContext) -> bool:
    """Whether fewer tests pass than there are, as in `38 of 41 pass`, and the rest are not said to be skipped."""
    if not log.find("(?:{passed}|{unit})", statement.text):
        return False
    matches = (log.says(template, statement) for template in _PASS_COUNTS)
    is_short = any(match and int(match["passed"]) < int(match["total"]) for match in matches)
    return is_short and not _SET_ASIDE.search(statement.text + statement.rest[:80])
