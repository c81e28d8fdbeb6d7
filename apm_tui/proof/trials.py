"""What the check did on one version of the code, from one run or from a run and its repeats."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from apm_tui.checks.summaries import summary_of
from apm_tui.proof.runners import RecordedTest, Results
from apm_tui.support.plain import one_line

# The whole command, as one more test. It has no outcome where a failing test explains its exit status.
COMMAND = "the command"
_COULD_NOT_START = (126, 127)
_KILLED = (-9, -15, 137, 143)
_FULL_DISK = re.compile(r"[Nn]o space left on device|\bENOSPC\b|Disk quota exceeded")
_KEPT_LINES = 200
_LINE_CHARACTERS = 300


@dataclass(frozen=True, kw_only=True)
class Trial:
    exit_status: int = 0
    seconds: float = 0
    output: tuple[str, ...] = ()  # its last lines
    results: Results = field(default_factory=Results)
    command: RecordedTest | None = None
    flaky: tuple[str, ...] = ()  # failed in one run and passed in another; they stand as passed
    not_started: str = ""  # why the check could not start on this code
    fault: str = ""  # why it did not run to a proper end

    @cached_property
    def tests(self) -> Mapping[str, RecordedTest]:
        """The named tests, and the command."""
        return {**self.results.tests, **({COMMAND: self.command} if self.command else {})}

    @cached_property
    def passed(self) -> frozenset[str]:
        return frozenset(name for name, test in self.tests.items() if test.outcome == "passed")

    @cached_property
    def failed(self) -> frozenset[str]:
        """The failing tests, and the files whose tests could not be loaded."""
        return frozenset(
            [*(n for n, test in self.tests.items() if test.outcome == "failed"), *self.results.load_errors]
        )

    @property
    def ran_no_test(self) -> bool:
        """Whether that is certain. With a runner that we don't know, only the output can tell."""
        if self.not_started or self.results.runners:
            return all(test.outcome == "skipped" for test in self.results.tests.values())
        summary = summary_of("\n".join(self.output))
        could_not_start = bool(self.exit_status and summary.unstarted)
        return (could_not_start or bool(summary.nothing_ran)) and not (summary.passed or summary.failed)

    def stopped_before(self, other: "Trial") -> bool:
        """Whether a failure ended this run before it had called every runner that `other` called."""
        calls, other_calls = len(self.results.passed_by_call), len(other.results.passed_by_call)
        return bool(self.exit_status) and calls < other_calls


def trial_of(exit_status: int, seconds: float, output: str, results: Results) -> Trial:
    lines = tuple(line[:_LINE_CHARACTERS] for line in output.rstrip().rsplit("\n", _KEPT_LINES)[-_KEPT_LINES:])
    has_failures = bool(results.named("failed") or results.load_errors)
    command, not_started, fault = None, "", results.fault
    if not exit_status and not results.runners and (count := _failures_counted_in(lines)):
        command = RecordedTest(outcome="failed", why=f"exit status 0, but its summary counts {count} failed")
    elif not exit_status:
        command = RecordedTest(outcome="passed")
    elif not has_failures:
        command = RecordedTest(outcome="failed", why=_why_it_failed(exit_status, lines))
        if results.missing:
            not_started = f"{results.missing} is not installed"
        elif exit_status in _COULD_NOT_START:
            not_started = f"the command could not start (exit status {exit_status})"
    if exit_status in _KILLED:
        fault = "the check was killed, perhaps for want of memory"
    # A passing test may print anything, so the output counts only where no failing test says why.
    reasons = [
        *(test.why for test in results.tests.values() if test.outcome == "failed"),
        *results.load_errors.values(),
    ]
    if any(map(_FULL_DISK.search, reasons if has_failures or not exit_status else lines)):
        fault = "the disk is full: the check found no space left"
    return Trial(
        exit_status=exit_status,
        seconds=seconds,
        output=lines,
        results=results,
        command=command,
        not_started=not_started,
        fault=fault,
    )


def combined(runs: Sequence[Trial]) -> Trial:
    """Several runs on the same code as one: the fullest, in which a test that ever passed stands as passed."""
    fullest = max(reversed(runs), key=lambda run: (len(run.results.tests), not run.failed))
    ever_passed = frozenset().union(*(run.passed for run in runs))
    ever_failed = frozenset().union(*(run.failed for run in runs))
    flaky = ever_failed & ever_passed if fullest.failed else ever_failed

    def settled(name: str, test: RecordedTest) -> RecordedTest:
        return RecordedTest(outcome="passed", file=test.file) if name in flaky else test

    tests = {name: settled(name, test) for name, test in fullest.results.tests.items()}
    return Trial(
        exit_status=fullest.exit_status,
        seconds=runs[0].seconds,
        output=fullest.output,
        results=replace(fullest.results, tests=tests),
        command=fullest.command and settled(COMMAND, fullest.command),
        flaky=tuple(sorted(flaky)),
    )


def _failures_counted_in(lines: Sequence[str]) -> int:
    """Only the last summary is the runner's own: a passing test may print anything."""
    return sum(tally.failed for tally in summary_of("\n".join(lines)).tallies[-1:])


def _why_it_failed(exit_status: int, lines: Sequence[str]) -> str:
    summary = summary_of("\n".join(lines))
    telling = [*summary.findings, *summary.failed, *(line for line in reversed(lines) if line.strip())]
    return one_line(": ".join([f"exit status {exit_status}", *telling[:1]]))
