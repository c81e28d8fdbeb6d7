"""What runners, compilers and linters say of their own result."""

import re
from typing import NamedTuple

from apm_tui.model.commands import Counts
from apm_tui.support.plain import one_line

_LONGEST_LINE = 400
# What a monorepo tool or a container puts before each line of a task's output.
_PREFIX = re.compile(
    r"^(?:[\w@./-]+[ :](?:test|build|lint|typecheck|check)[\w:-]*: |\[[a-z][\w:-]*\] |[\w-]+[-_]\d +\| )"
)
_SOME = r"[1-9]\d*"


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


# Each is matched at the start of a line, after its indent.
_TALLY = _any(
    r"[= ]*(?:\d+ (?:passed|failed|skipped|errors?|warnings?|deselected|xfailed|xpassed|rerun)(?:, | |$))+"
    r"(?:in [\d.]+ ?s|\([\d.]+m?s?\)|=|$)",  # pytest, Playwright
    r"Tests:? +(?:\d+ (?:passed|failed|skipped|todo)|Errors)",  # Jest, Vitest, Pest
    r"\d+ (?:pass|fail|skip|passing|failing|pending)(?: \(\d+\w+\))?$",  # Bun, Mocha
    r"[#ℹ] (?:pass|fail|skipped) \d+$",  # node --test, TAP
    r"test result: |Summary \[.*\] +\d+(?:/\d+)? tests? run",  # Cargo, nextest
    r"(?:ok|FAILED) \| \d+ passed",  # Deno
    r"(?:\[\w+\] +)?Tests run: \d+, Failures: \d+, Errors: \d+(?:, Skipped: \d+)?$",  # Maven's total
    r"\d+ tests? completed, |DONE \d+ tests?",  # Gradle, gotestsum
    r"(?:Passed|Failed)! +- |Test summary: total",  # .NET
    r"\d+ (?:examples?|runs|tests?), (?:\d+ assertions, )?\d+ failures?",  # RSpec, Minitest, ExUnit
    r"OK \(\d+ tests?, |Tests: \d+, Assertions: ",  # PHPUnit
    r"Ran \d+ tests? in |(?:OK|FAILED) \((?:failures|errors|skipped)=",  # unittest
)
_COUNTED = {
    "failed": r"fail(?:ed|ing|ures?)?|errors?",
    "skipped": r"skip(?:ped|s)?|ignored|pending|todo",
    "passed": r"pass(?:ed|ing)?|succeeded",
    "total": r"tests?(?: run)?|examples?|runs|total",
}
_FAILED = _any(
    r"(?:--- )?FAIL(?:ED)?(?:[: \t(]|$)|ERRORS?!$|FAILURES!|\(fail\) |ERROR (?:collecting|at setup|\S+\.py)",
    r"test \S+ \.\.\. FAILED|not ok \d|[✘✕] +\d* ?\S|\S+::\S+ (?:FAILED|ERROR)\b|\S+ > .* FAILED$|rspec \./",
    rf"Test (?:Suites|Files):? +{_SOME} failed|Interrupted: {_SOME} error|Errors +{_SOME} error|Failed Tests {_SOME}",
    r"(?:\S+: )?error TS\d+|\S.*(?:\(\d+,\d+\):|:\d+:\d+ -) error \w+|error\[E\d+\]|error: could not compile",
    r"error: (?:test failed|aborting due|\d+ targets? failed)|error: script \".*\" (?:exited|was terminated)",
    rf"Found {_SOME} errors?(?! \(\d+ fixed, 0 remaining)|✖ \d+ problems? \({_SOME} error|{_SOME} issues?:$",
    rf"{_SOME} errors?, \d+ warnings?|{_SOME} errors?(?: generated\.)?$|{_SOME} Error\(s\)|\S+:\d+(?::\d+)?: error: ",
    rf"\d+ files? inspected, {_SOME} offenses? detected(?!.*corrected)|FOUND {_SOME} ERRORS?|\[ERROR\] Found \d",
    rf"\d+:\d+ +error +\S|Summary: {_SOME} error|svelte-check found {_SOME} error|{_SOME} errors? found",
    r"(?:\[\w+\] +)?BUILD FAIL|Build FAILED|Build failed|FAILURE: Build|Test Run Failed|\[ERROR\] COMPILATION ERROR",
    r"Failed to compile|error during build|[✗x] Build failed|ERROR +run failed|ERROR task failed|rake aborted!",
    r"g?make(?:\[\d+\])?: \*\*\* |npm (?:ERR!|error) |ELIFECYCLE|ERR_PNPM_|error Command failed",
    r"task: Failed to run|Script .* returned with error code|.*Exited with code [1-9]\d*$|evaluation failed",
    r"[Ww]ould reformat|\d+ files? would be reformatted|\[warn\] Code style issues|Diff in \S+|\S.*\.{4}Failed$",
    r"ERROR: Coverage (?:failure|for)|Jest: .*threshold.* not met|go: updates to go\.mod needed",
    r"ImportError while loading conftest|× Some errors were emitted|error: Recipe .* failed|PHP (?:Parse|Fatal) err",
)
# A bare position is a finding only where no test's own logging could have printed it.
_FINDING = re.compile(r"(?:vet: )?[\w./@-]+\.\w+:\d+:\d+: (?!warning|note|info)\S|[A-Z]+\d{3,4} (?:\[\*\] )?\S")
_UNSTARTED = _any(
    r".*(?:command not found|: not found$|is not recognized as)|\S*python[\d.]*: (?:No module named|can't open file)",
    r"(?:\S+: ?){0,3}(?:line \d+: )?(?:cd:.*[Nn]o such file|\S+: No such file or directory$|.*: Permission denied$)",
    r".*(?:Missing script|Script not found|No rule to make target|ERR_PNPM_\w*NO_(?:SCRIPT|PKG)|no task \S+ found)",
    r".*(?:Command \"\S+\" not found|error: (?:unrecognized|unexpected) argument|[Uu]nknown (?:option|flag|command))",
    r"ERROR: (?:file or directory )?not found|error: Failed to spawn|error: no such command|MSBUILD : error MSB100",
    r"error: could not find `Cargo|.*(?:directory prefix . does not contain main module|go\.mod file not found)",
    r"npm (?:error|ERR!) could not determine executable",
    r"flag provided but not defined|Could not open input file|stat \S+: directory not found|error TS50(?:57|58)",
)
_NOTHING_RAN = _any(
    r"[= ]*no tests ran|(?:Error: )?No tests? (?:files? )?(?:found|matched|executed|is available|matches)",
    r"ok\s.*\[no tests to run\]|testing: warning: no tests|No projects matched|No examples found|No tests to run",
    r"The following filters did not match|error: regex .* matched 0 tests|[= ]*\d+ deselected in|NO TESTS RAN",
)
_PASSED = _any(
    r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|PASS$|OK$|100% tests passed|All tests passed|congratulations :\)",
    r"All checks passed|Success: no issues found|0 issues\.|0 errors, \d+ warnings?|Found 0 errors|Summary: 0 error",
    r"Found \d+ errors? \(\d+ fixed, 0 remaining|✖ \d+ problems? \(0 errors|✔ No ESLint warnings|\[OK\] No errors",
    r"No errors found|No syntax errors detected|\d+ files? inspected, no offenses|Found \d+ warnings? and 0 errors",
    r"Checked \d+ files? in |Your code has been rated at 10|svelte-check found 0 errors|No issues found",
    r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use Prettier|Success! The config",
    r"(?:\[\w+\] +)?BUILD SUCCESS|Build succeeded|Test Run Successful|Finished .*target\(s\) in|Successfully built",
    r"✓ built in|.*[Cc]ompiled successfully|.*Build success in|Tasks: +(\d+) successful, \1 total|Bundled \d+ modules?",
)


class Summary(NamedTuple):
    """The lines of each kind."""

    failed: list[str]
    passed: list[str]
    unstarted: list[str]
    nothing_ran: list[str]
    findings: list[str]
    tallies: list[Counts]


def summary_of(output: str) -> Summary:
    summary = Summary([], [], [], [], [], [])
    tally: list[str] = []
    for raw in output.split("\n"):
        line = _PREFIX.sub("", raw[:_LONGEST_LINE].strip()).strip()
        if _TALLY.match(line):
            if tally and not _continues(tally, line):
                _add_tally(summary, tally)
            tally.append(line)
        elif line:
            _add_line(summary, line, raw)
    if tally:
        _add_tally(summary, tally)
    return summary


def _add_line(summary: Summary, line: str, raw: str) -> None:
    for pattern, lines in (
        (_UNSTARTED, summary.unstarted),
        (_NOTHING_RAN, summary.nothing_ran),
        (_FAILED, summary.failed),
        (_PASSED, summary.passed),
    ):
        if pattern.match(line):
            lines.append(one_line(line, 200))
            return
    if _FINDING.match(line) and not raw.startswith((" ", "\t")):
        summary.findings.append(one_line(line, 200))


def _continues(tally: list[str], line: str) -> bool:
    """Some runners give each count a line of its own."""
    return not _numbers(line).keys() & _numbers("\n".join(tally)).keys()


def _numbers(text: str) -> dict[str, int]:
    is_label_first = re.search(r"(?i)(?:failures|failed|errors|assertions|skipped)(?:: +|=)\d|[#ℹ] \w+ \d", text)
    form = r"(?i)\b(?:{})(?:: +|=| )(\d+)" if is_label_first else r"(?i)\b(\d+) (?:{})\b"
    found = {name: re.findall(form.format(words), text) for name, words in _COUNTED.items()}
    if is_label_first and not found["total"]:
        found["total"] = re.findall(r"Ran (\d+) test", text)
    return {name: sum(map(int, numbers)) for name, numbers in found.items() if numbers}


def _add_tally(summary: Summary, lines: list[str]) -> None:
    text = one_line(", ".join(line.strip("= ") for line in lines), 200)
    numbers = _numbers(text)
    lines.clear()
    failed, skipped = numbers.get("failed", 0), numbers.get("skipped", 0)
    passed = numbers.get("passed", max(0, numbers.get("total", 0) - failed - skipped))
    summary.tallies.append(Counts(passed, failed, skipped))
    if failed:
        summary.failed.append(text)
    elif not passed:
        summary.nothing_ran.append(text)
    elif not text.startswith("Ran ") or "OK" in text:  # unittest gives its verdict on a later line
        summary.passed.append(text)
