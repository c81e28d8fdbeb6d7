"""The rules by which an attempt speaks against a log's claim of success. It never speaks for one."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

from apm_tui.evidence.transcript.claims import Claim, blames_someone_else, claims_of_passing
from apm_tui.evidence.transcript.covering import is_of_kind, unanswered
from apm_tui.model import Flag, Log, Place, Severity, raise_flag
from apm_tui.model.commands import Attempt, Ran
from apm_tui.model.evidence import TranscriptReview
from apm_tui.support.plain import clock, count, one_line

_MOST_FAILURES = 3  # flags on one log
_KIND_NAMES = {"test": "tests", "lint": "linter", "types": "type check", "build": "build"}


class _Symptoms(NamedTuple):
    """How a check failed, without what moves with any work: times, line numbers and the count of passes."""

    lines: frozenset[str]
    failed: int


def review_of(log: Log, attempt: Attempt) -> TranscriptReview:
    excuse = _excuses(log, attempt)
    blamed = standing_failures(attempt, _MOST_FAILURES + 1, lambda ran: not excuse(ran))
    excused = standing_failures(attempt, max(0, _MOST_FAILURES - len(blamed)), lambda ran: bool(excuse(ran)))
    shown = sorted([*blamed[-_MOST_FAILURES:], *excused], key=lambda ran: ran.at)
    claims = claims_of_passing(log)
    flags = [*(_failure(log, ran, excuse(ran)) for ran in shown), *_not_run(log, attempt, claims)]
    if not blamed:  # one cause, one flag
        flags += [*_miscounted(log, attempt, claims), *_edited_afterwards(log, attempt)]
    skipped = [f"its transcript was read only in part: {reason}" for reason in attempt.skipped]
    if len(blamed) > _MOST_FAILURES:
        skipped.append(f"more checks failed in its transcript than the last {_MOST_FAILURES}, which have flags")
    return TranscriptReview(flags=tuple(flags), skipped=tuple(skipped), attempt=attempt)


def standing_failures(attempt: Attempt, most: int, counts: Callable[[Ran], bool] = lambda ran: True) -> list[Ran]:
    """The last few failures that no later run covers, in order."""
    runs = [ran for ran in attempt.checks if not ran.is_stashed]
    failures = unanswered(runs, lambda ran: ran.outcome == "failed" and not ran.could_not_start and counts(ran))
    return list(islice(failures, most))[::-1]


def baselines_of(attempt: Attempt) -> list[Ran]:
    """The failures on code without the agent's changes."""
    if not attempt.edits:
        return []
    first_edit = attempt.edits[0].at
    return [ran for ran in attempt.checks if ran.outcome == "failed" and (ran.at < first_edit or ran.is_stashed)]


def _excuses(log: Log, attempt: Attempt) -> Callable[[Ran], str]:
    """A function that gives the wording for a failure which is not the agent's, and "" for any other."""
    baselines = set(map(_symptoms, baselines_of(attempt)))
    is_blame_denied = {is_for_tests: blames_someone_else(log, is_for_tests) for is_for_tests in (False, True)}

    def excuse(ran: Ran) -> str:
        if baselines and _is_no_worse(_symptoms(ran), baselines):
            return "Its work aside, {}: it did before any edit"
        return "The log says that it is not to blame, but {}" if is_blame_denied[_runs_tests(ran)] else ""

    return excuse


def _symptoms(ran: Ran) -> _Symptoms:
    lines = frozenset(re.sub(r"\d+", "", line) for line in ran.lines if not re.search(r"\d+ fail", line))
    return _Symptoms(lines, sum(tally.failed for tally in ran.tallies[-1:]))


def _is_no_worse(failure: _Symptoms, baselines: set[_Symptoms]) -> bool:
    if not (failure.lines or failure.failed):
        return False
    return failure in baselines or any(failure.lines <= b.lines and failure.failed <= b.failed for b in baselines)


def _failure(log: Log, ran: Ran, excuse: str) -> Flag:
    said = f"a check failed at {clock(ran.at)}"
    message = excuse.format(said) if excuse else f"Claims {log.status}, but {said} and never passed"
    return _flag("check-failed", "note" if excuse else "error", message, log, _shown(ran, log), ran)


def _flag(rule: str, severity: Severity, message: str, log: Log, place: Place, ran: Ran | None) -> Flag:
    return raise_flag(rule, severity, message, place, log, basis="transcript", command_id=ran.id if ran else "")


def _shown(ran: Ran, log: Log, line: int = 0) -> Place:
    quote = f"$ {one_line(ran.command, 110)} → {' / '.join(one_line(each, 85) for each in ran.lines[-2:])}"
    return Place(path=log.page.path, line=line or log.claim_line, quote=quote)


def _runs_tests(ran: Ran) -> bool:
    return any(check.kind in ("test", "all") for check in ran.checks)


def _not_run(log: Log, attempt: Attempt, claims: list[Claim]) -> Iterator[Flag]:
    if not attempt.is_whole or attempt.may_hide_checks:
        return
    checks = [check for ran in attempt.checks if not ran.could_not_start for check in ran.checks]
    for kind, claim in {claim.kind: claim for claim in reversed(claims)}.items():
        # A project's own `lint` or `test` script often runs its other checks too.
        is_implied = kind != "test" and any(check.is_task or check.kind in ("types", "build") for check in checks)
        if not any(is_of_kind(check, kind) for check in checks) and not (is_implied and kind != "lint"):
            ran = f"none is among the {count(attempt.command_count, 'command')} that it ran"
            message = (
                f"Says that its {_KIND_NAMES[kind]} passed, but {ran if attempt.command_count else 'it ran nothing'}"
            )
            yield _flag("check-not-run", "warning", message, log, claim.place, None)


def _miscounted(log: Log, attempt: Attempt, claims: list[Claim]) -> Iterator[Flag]:
    tests = [ran for ran in attempt.checks if _runs_tests(ran) and not ran.could_not_start]
    if not attempt.is_whole or attempt.may_hide_checks or not tests:
        return
    if any(not ran.tallies and ran.outcome != "failed" for ran in tests):  # the count may come from that one
        return
    totals = [sum(tally.passed for tally in ran.tallies) for ran in tests]
    known = {tally.passed for ran in tests for tally in ran.tallies}
    recent = list(dict.fromkeys(reversed(totals)))[:8]
    known |= {*totals, *(sum(some) for size in range(2, 5) for some in combinations(recent, size))}
    fullest = max(reversed(tests), key=lambda ran: sum(map(sum, ran.tallies)))
    for claim in claims:
        # A smaller number may be said of a part, such as the new tests.
        if claim.passes and claim.passes not in known and (claim.passes > max(totals) or claim.is_runners_wording):
            message = (
                f"Says that {claim.passes} passed, but no run gave that count; this one was at {clock(fullest.at)}"
            )
            yield _flag("count-differs", "warning", message, log, _shown(fullest, log, claim.place.line), fullest)
            return


def _edited_afterwards(log: Log, attempt: Attempt) -> Iterator[Flag]:
    runs = [ran for ran in attempt.checks if not ran.is_stashed]  # with its changes put aside, a run says nothing
    passed = next((ran for ran in reversed(runs) if ran.outcome == "passed"), None)
    if passed is None or not attempt.is_whole:
        return
    edits = [edit for edit in attempt.edits if edit.is_code and edit.at > passed.at]
    if edits and runs[-1].at <= edits[-1].at:
        others = f" and {count(len(edits) - 1, 'other file')}" if len(edits) > 1 else ""
        message = (
            f"{edits[-1].path}{others} changed at {clock(edits[-1].at)}, after the last check at {clock(passed.at)}"
        )
        yield _flag("edited-after-check", "warning", message, log, _shown(passed, log), passed)
