"""A log's claim of success against the attempt behind it."""

import re
from collections.abc import Iterator
from itertools import combinations

from apm_tui.evidence.transcript.claims import Claim, blames_someone_else, claims_of_passing
from apm_tui.evidence.transcript.covering import is_of_kind, is_superseded
from apm_tui.model import Flag, Log, Place, Severity, raise_flag
from apm_tui.model.commands import Attempt, Edited, Ran
from apm_tui.support.plain import clock, count, one_line

_MOST_FAILURES = 3
_KIND_NAMES = {"test": "tests", "lint": "linter", "types": "type check", "build": "build"}


def flags_on(log: Log, attempt: Attempt) -> list[Flag]:
    claims = claims_of_passing(log)
    failures = list(_failures(log, attempt))
    flags = [*failures, *_not_run(log, attempt, claims)]
    if not any(flag.severity == "error" for flag in failures):  # one cause, one flag
        flags += [*_miscounted(log, attempt, claims), *_edited_afterwards(log, attempt)]
    return flags


def last_pass(attempt: Attempt) -> Ran | None:
    """While tests fail, whoever is to blame, a clean linter or build backs nothing."""
    passes = [ran for ran in attempt.checks if ran.outcome == "passed" and not ran.is_stashed]
    if any(map(_runs_tests, _standing_failures(attempt))):
        passes = list(filter(_runs_tests, passes))
    return passes[-1] if passes else None


def edits_after(attempt: Attempt, ran: Ran) -> list[Edited]:
    return [edit for edit in attempt.edits if edit.at > ran.at]


def _flag(rule: str, severity: Severity, message: str, log: Log, place: Place, ran: Ran | None) -> Flag:
    flag = raise_flag(rule, severity, message, place, basis="transcript", claim=log.status)
    whose = {"task": log.task, "task_key": log.task_key, "previous": log.previous}
    return flag.model_copy(update=whose | {"command_id": ran.id if ran else ""})


def _shown(ran: Ran, log: Log, line: int = 0) -> Place:
    quote = f"$ {one_line(ran.command, 110)} → {' / '.join(one_line(each, 85) for each in ran.lines[-2:])}"
    return Place(path=log.page.path, line=line or log.claim_line, quote=quote)


def _standing_failures(attempt: Attempt) -> list[Ran]:
    checks = [ran for ran in attempt.checks if not ran.is_stashed]
    return [
        ran
        for index, ran in enumerate(checks)
        if ran.outcome == "failed" and not ran.could_not_start and not is_superseded(ran, checks[index + 1 :])
    ]


def _runs_tests(ran: Ran) -> bool:
    return any(check.kind in ("test", "all") for check in ran.checks)


def _failures(log: Log, attempt: Attempt) -> Iterator[Flag]:
    for ran in _standing_failures(attempt)[-_MOST_FAILURES:]:
        place, said = _shown(ran, log), f"a check failed at {clock(ran.at)}"
        if _was_there_before(ran, attempt):
            yield _flag("check-failed", "note", f"Its work aside, {said}: it did before any edit", log, place, ran)
        elif blames_someone_else(log, _runs_tests(ran)):
            yield _flag("check-failed", "note", f"The log says that it is not to blame, but {said}", log, place, ran)
        else:
            yield _flag("check-failed", "error", f"Claims {log.status}, but {said} and never passed", log, place, ran)


def _was_there_before(failure: Ran, attempt: Attempt) -> bool:
    if not attempt.edits:
        return False
    baselines = [ran for ran in attempt.checks if ran.at < attempt.edits[0].at or ran.is_stashed]
    return any(ran.outcome == "failed" and _fails_no_worse(failure, ran) for ran in baselines)


def _fails_no_worse(failure: Ran, baseline: Ran) -> bool:
    def named(ran: Ran) -> set[str]:
        """Times, line numbers and the count of passes move with any work."""
        return {re.sub(r"\d+", "", line) for line in ran.lines if not re.search(r"\d+ fail", line)}

    def failed(ran: Ran) -> int:
        return sum(tally.failed for tally in ran.tallies[-1:])

    is_comparable = named(failure) or failed(failure)
    return bool(is_comparable) and named(failure) <= named(baseline) and failed(failure) <= failed(baseline)


def _not_run(log: Log, attempt: Attempt, claims: list[Claim]) -> Iterator[Flag]:
    if not attempt.is_whole or attempt.may_hide_checks:
        return
    checks = [check for ran in attempt.checks if not ran.could_not_start for check in ran.checks]
    for kind, claim in {claim.kind: claim for claim in reversed(claims)}.items():
        # A project's own `lint` or `test` script often runs its other checks too.
        is_implied = kind != "test" and any(check.is_task or check.kind in ("types", "build") for check in checks)
        if not any(is_of_kind(check, kind) for check in checks) and not (is_implied and kind != "lint"):
            ran = f"none is among the {count(len(attempt.commands), 'command')} that it ran"
            message = f"Says that its {_KIND_NAMES[kind]} passed, but {ran if attempt.commands else 'it ran nothing'}"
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
    if not attempt.is_whole or (passed := last_pass(attempt)) is None:
        return
    edits = [edit for edit in edits_after(attempt, passed) if edit.is_code]
    if edits and not any(ran.at > edits[-1].at for ran in attempt.checks):
        others = f" and {count(len(edits) - 1, 'other file')}" if len(edits) > 1 else ""
        message = (
            f"{edits[-1].path}{others} changed at {clock(edits[-1].at)}, after the last check at {clock(passed.at)}"
        )
        yield _flag("edited-after-check", "warning", message, log, _shown(passed, log), passed)
