"""How a check ended, from its command line, its exit status and its output together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from apm_tui.checks.programs import CheckStep, calls_in
from apm_tui.checks.shell import ShellStep
from apm_tui.checks.summaries import Summary, summary_of
from apm_tui.model.commands import CheckCall, Counts, Outcome

_KEPT_LINES = 6
_INTERRUPTED = (124, 130, 137, 141, 143, 144)
_CANNOT_START = (126, 127)
_KEEP_THE_END = ("tail", "tee", "cat")
_TROUBLE = re.compile(r"(?im)\berror\b|\bfatal\b|\bfail|\bcannot\b|\bpanic|Traceback|timed out|not found|\.\w+:\d+")
_CANNOT_FAIL = ("cd", "echo", "printf", "export", "set", "sleep", "source", ".", "tail", "head", "tee", "true", "pwd")


class ShellResult(NamedTuple):
    status: int | None
    output: str
    is_cut: bool = False  # the end of the output was not kept


class CheckResult(NamedTuple):
    outcome: Outcome
    checks: tuple[CheckCall, ...] = ()
    lines: tuple[str, ...] = ()  # that decide it; the last says most
    tallies: tuple[Counts, ...] = ()
    could_not_start: bool = False


def check_result(steps: Sequence[ShellStep], result: ShellResult | None) -> CheckResult:
    """`result` is None for a command that was refused or has not ended."""
    calls = [call for step in steps for call in calls_in(step)]
    if not calls:
        return CheckResult("none")
    checks = tuple(call.check for call in calls)
    if result is None:
        return CheckResult("unknown", checks)
    summary = summary_of(result.output)
    outcome, lines = _OutcomeRules(steps, calls, result, summary).outcome()
    could_not_start = outcome == "failed" and not summary.tallies
    could_not_start &= bool(summary.unstarted) or result.status in _CANNOT_START
    lines = list(dict.fromkeys(lines))
    kept = lines if len(lines) <= _KEPT_LINES else [*lines[: _KEPT_LINES - 2], *lines[-2:]]
    return CheckResult(outcome, checks, tuple(kept), tuple(summary.tallies[:50]), could_not_start)


class _OutcomeRules(NamedTuple):
    steps: Sequence[ShellStep]
    calls: list[CheckStep]
    result: ShellResult
    summary: Summary

    def outcome(self) -> tuple[Outcome, list[str]]:
        summary, status = self.summary, self.result.status
        is_vouched_for = status == 0 and all(call.step.context.decides for call in self.calls)
        echoed = self._echoed_statuses()
        if any(echoed):
            return "failed", [*summary.failed, f"exit status {max(echoed)}"]
        if self._has_failed(is_vouched_for):
            return "failed", summary.failed
        if is_vouched_for or len(echoed) >= len(self.calls):
            return self._passed(["exit status 0"])
        if summary.unstarted and not summary.passed:
            return "failed", summary.unstarted
        if summary.findings and any(call.check.kind != "test" for call in self.calls):
            return "failed", summary.findings
        if status in _INTERRUPTED or any(call.step.context.in_background for call in self.calls):
            return "unknown", []
        if status and self._status_is_a_checks() and not summary.nothing_ran:
            return "failed", [*self._last_lines(), f"exit status {status}"]
        if self.result.is_cut:
            return "unknown", ["the end of its output was not kept"]
        return self._by_output_alone()

    def _has_failed(self, is_vouched_for: bool) -> bool:
        """A passing test may print anything, so against a trusted status of 0 only a runner's last count holds."""
        if not is_vouched_for:
            return bool(self.summary.failed)
        return any(call.check.is_task for call in self.calls) and any(t.failed for t in self.summary.tallies[-1:])

    def _passed(self, otherwise: list[str]) -> tuple[Outcome, list[str]]:
        passed = [line for line in self.summary.passed if not line.startswith("Finished") or not self._tests]
        ran_nothing = self.summary.nothing_ran and not [line for line in passed if line not in ("PASS", "OK")]
        return ("unknown", self.summary.nothing_ran) if ran_nothing else ("passed", passed or otherwise)

    @property
    def _tests(self) -> list[CheckStep]:
        return [call for call in self.calls if call.check.kind == "test"]

    def _by_output_alone(self) -> tuple[Outcome, list[str]]:
        passed = [line for line in self.summary.passed if not line.startswith(("Finished", "Checked", "Bundled"))]
        if passed or (self.summary.passed and not self._tests):
            return self._passed([]) if self._shows_failures() else ("unknown", [])
        is_in_view = all(call.is_silent and self._is_in_view(call) for call in self.calls)
        if is_in_view and not self.result.status and not _TROUBLE.search(self.result.output):
            return self._passed(["it printed no error"])
        return "unknown", self.summary.nothing_ran

    def _shows_failures(self) -> bool:
        """Whether a failure would have got through the filters, as the pass did."""
        for words in (words for call in self.calls for words in call.step.context.filters):
            if words[:1] == ("head",) and not self.summary.tallies and self._fills(words) and self._tests:
                return False
            is_search = words[:1] in (("grep",), ("rg",)) and "-v" not in words
            if is_search and not self.summary.tallies and not re.search("(?i)fail|err|✘|✗", " ".join(words)):
                return False
        return True

    def _fills(self, head: tuple[str, ...]) -> bool:
        size = re.search(r"\d+", " ".join(head))
        return self.result.output.strip().count("\n") + 1 >= int(size[0] if size else 10)

    def _is_in_view(self, call: CheckStep) -> bool:
        context = call.step.context
        if context.targets or context.is_captured or context.is_optional:
            return False
        return all(
            words[:1] and (words[0] in _KEEP_THE_END or (words[0] == "head" and not self._fills(words)))
            for words in context.filters
        )

    def _status_is_a_checks(self) -> bool:
        """Whether no other program of the line could have given it."""
        deciding = [step for step in self.steps if step.context.decides and step.program not in _CANNOT_FAIL]
        own = [call.step for call in self.calls]
        if not deciding or deciding[-1] not in own:
            return False
        return all(step in own for step in deciding) or self.result.status in _CANNOT_START

    def _echoed_statuses(self) -> list[int]:
        """As printed by `check; echo "exit: $?"`."""
        own = [call.step for call in self.calls]
        statuses: list[int] = []
        for index, step in enumerate(self.steps):
            said = " ".join(step.words[1:])
            before = [each for each in self.steps[:index] if "PIPESTATUS" not in said or each in own][-1:]
            mark = re.search(r"\$\?|\$\{PIPESTATUS\[0\]\}", said)
            if step.program == "echo" and mark and before and before[0] in own:
                form = rf"(?m)^{re.escape(said[: mark.start()])}(\d{{1,3}}){re.escape(said[mark.end() :])}$"
                statuses += map(int, re.findall(form, self.result.output))
        return statuses

    def _last_lines(self) -> list[str]:
        return [line.strip()[:200] for line in self.result.output.split("\n") if line.strip()][-2:]
