"""Counts that speak against a success: pass counts, skipped tests and test runners' summaries."""

import re

from apm_tui.evidence.text.context import Context
from apm_tui.evidence.text.statements import Statement

_RUNNER_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d{0,5} (?:failed|failing)\b"
    r"(?:[,;| ]{1,3}\d{1,6} (?:passed|passing|total|skipped)| in \d|\W*$)"  # pytest, jest
    r"|\d (?:tests? )?(?:passed|passing)\b[^.]{0,30}?(?<![\w.])[1-9]\d{0,5} (?:failed|failing|errors?)\b"  # cargo
    r"|tests run: \d+, (?:failures: [1-9]|failures: 0, errors: [1-9])"  # JUnit
    r"|\bfailed: +[1-9]\d{0,5}, passed:|\bpassed: +\d+, failed: +[1-9]"  # dotnet
    r"|\d (?:examples?|tests?|assertions), [1-9]\d{0,5} failures?"  # RSpec, ExUnit
    r"|^(?:(?:--- )?fail: |fail\s+\S+\s+[\d.]+s|test result: failed"
    r"|failed \((?:failures|errors)=|(?:\[\w+\] )?build fail(?:ed|ure))"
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
_SKIPPED = r"(?<![\d.])[1-9]\d{0,5} ((?:[\w-]+ ){0,3})skipped([^,.;]{0,60})"
_TELLING_WORD = re.compile(r"\b(?!tests?\b|skip|because|without)([a-z]{5})[a-z]*|\be2e\b")


def runner_failure(statement: Statement, log: Context) -> bool:
    match = _RUNNER_FAILURE.search(statement.text) if "fail" in statement.text else None
    return match is not None and log.stands(statement, *match.span())


def partial_count(statement: Statement, log: Context) -> bool:
    """`38 of 41 pass`, unless the difference is said to be skipped. `16/10` exceeds a goal."""
    if not log.find("(?:{passed}|{unit})", statement.text):
        return False
    matches = (log.says(template, statement) for template in _PASS_COUNTS)
    is_short = any(match and int(match["passed"]) < int(match["total"]) for match in matches)
    return is_short and not _SET_ASIDE.search(statement.text + statement.rest[:80])


def skipped_its_own_subject(statement: Statement, log: Context) -> bool:
    """`6 skipped (integration)` matters where the task's title names the integration."""
    skipped = log.says(_SKIPPED, statement) if "skipped" in statement.text else None
    return skipped is not None and not _stems(skipped[1] + skipped[2]).isdisjoint(_stems(log.subject))


def _stems(text: str) -> set[str]:
    return {word[1] or word[0] for word in _TELLING_WORD.finditer(text.lower())}
