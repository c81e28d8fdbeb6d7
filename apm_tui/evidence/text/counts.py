"""Numbers that speak against a success: pass counts, test runners' summaries and targets."""

import re

from apm_tui.evidence.text.context import Context
from apm_tui.evidence.text.statements import Statement

_RUNNER_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d{0,5} (?:failed|failing)\b"
    r"(?:[,;| ]{1,3}\d{1,6} (?:passed|passing|total|skipped)| in \d|\W*$)"  # pytest, jest
    r"|\d (?:passed|passing)\b[^.]{0,30}?(?<![\w.])[1-9]\d{0,5} (?:failed|failing|errors?)\b"  # cargo, mocha
    r"|tests run: \d+, (?:failures: [1-9]|failures: 0, errors: [1-9])"  # JUnit
    r"|\bfailed: +[1-9]\d{0,5}, passed:|\bpassed: +\d+, failed: +[1-9]"  # dotnet
    r"|\d (?:examples?|tests?|assertions), [1-9]\d{0,5} failures?"  # RSpec, ExUnit
    r"|^(?:(?:--- )?fail: |fail\s+\S+\s+[\d.]+s|test result: failed"
    r"|failed \((?:failures|errors)=|(?:\[\w+\] )?build fail(?:ed|ure))"
)
_RATIO = r"(?<![\d./])(\d{1,6}) ?(?:/|{out_of}) ?(\d{1,6})(?![\d/]|\.\d)"
_PASS_COUNTS = (
    _RATIO + r"\)? ?(?:(?:[\w-]+ ){0,2}{unit} ?)?(?:are |now )?{passed}",
    r"{unit} ?{passed}\W{1,4}" + _RATIO,
    r"^(?:\w+ )?tests?(?: results?)?: ?" + _RATIO + r"(?=\W*$| \(\d\d(?:\.\d+)?%)",
    r"^{passed}: ?" + _RATIO,
    r"{passed} " + _RATIO + r" (?:[\w-]+ )?{unit}",
)
_TOTAL_FIRST = r"(\d{1,6}) {unit}(?: total)?(?:,| with| \() ?(\d{1,6}) {passed}"
_SET_ASIDE = "skip|ignored|disabled"
_NUMBER = r"(\d{1,9}(?:[.,]\d{1,2})?) ?(%|ms|s|kb|mb|fps|)"
_AGAINST_TARGET = (
    r"(?<![\d.,/-])" + _NUMBER + r"[^\d.]{0,25}?{target}(?: (?:of|was|is|de))?[\s:：=]{0,3}"
    r"([<>≤≥]|)=? ?" + _NUMBER + r"(?![\d.,]?\d| ?[-–/])"
)


def runner_failure(text: str) -> bool:
    return "fail" in text and _RUNNER_FAILURE.search(text) is not None


def partial_count(statement: Statement, log: Context) -> bool:
    """`38 of 41 pass`, unless the difference is said to be skipped. `16/10` exceeds a goal."""
    for template in _PASS_COUNTS:
        if (match := log.asserted(template, statement)) and int(match[1]) < int(match[2]):
            return not re.search(_SET_ASIDE, statement.text + statement.rest[:80])
    match = log.asserted(_TOTAL_FIRST, statement)
    return bool(match and int(match[2]) < int(match[1])) and not re.search(
        _SET_ASIDE, statement.text + statement.rest[:80]
    )


def misses_target(text: str, log: Context) -> bool:
    if not (match := log.find(_AGAINST_TARGET, text)) or match[2] != match[5] or re.search("[✅✓✔]", text):
        return False
    actual, target = (float(match[group].replace(",", ".")) for group in (1, 4))
    if match[3]:
        return actual < target if match[3] in ">≥" else actual > target
    if log.find("{higher_is_better}", text):
        return actual < target
    return bool(log.find("{lower_is_better}", text)) and actual > target
