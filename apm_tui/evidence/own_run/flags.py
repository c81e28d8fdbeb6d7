"""What a proof says against a claim."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from apm_tui.evidence.transcript.claims import claims_of_passing
from apm_tui.model import Flag, Log, Place, Severity, raise_flag
from apm_tui.model.changes import TestChange
from apm_tui.model.proof import Proof
from apm_tui.support.plain import count, one_line


def flags_of(
    proof: Proof, log: Log, known_failures: Collection[str], tests_changed: Sequence[TestChange]
) -> list[Flag]:
    flags = [*_failures(proof, log), *_old_failures(proof, log, known_failures), *_missing_and_flaky(proof, log)]
    if not proof.newly_failing:  # one cause, one flag
        flags += [*_miscounted(proof, log), *(_changed_test(change, log) for change in tests_changed)]
    return flags


def named(tests: Sequence[str]) -> str:
    """The first test's name, and how many follow."""
    first = one_line(tests[0], 120)
    return f"{first} and {count(len(tests) - 1, 'other test')}" if len(tests) > 1 else first


def _flag(rule: str, severity: Severity, gist: str, quote: str, tests: Sequence[str], log: Log) -> Flag:
    message = gist[0].upper() + gist[1:] if severity == "note" else f"Claims {log.status}, but {gist}"
    place = Place(path=log.page.path, line=log.claim_line, quote=quote)
    return raise_flag(rule, severity, message, place, log, basis="repository", gist=gist, tests=tuple(tests))


def _first_failure(proof: Proof, tests: Sequence[str]) -> str:
    """The tree is part of it, so that a dismissal does not outlast the code."""
    where = tests[0] if tests[0] != proof.command else "its output ends"
    code = f" (code {proof.tree[:7]})" if proof.tree else ""
    return f"{one_line(where, 140)}: {one_line(proof.failures[tests[0]], 140 if code else 300)}{code}"


def _failures(proof: Proof, log: Log) -> Iterator[Flag]:
    if failing := proof.newly_failing:
        gist = f"your check fails: {named(failing)}"
        yield _flag("rerun-failed", "error", gist, _first_failure(proof, failing), failing, log)


def _old_failures(proof: Proof, log: Log, known_failures: Collection[str]) -> Iterator[Flag]:
    if unknown := [name for name in proof.still_failing if name not in known_failures]:
        gist = f"your check fails, as it does on the base: {named(unknown)}"
        yield _flag("still-failing", "warning", gist, _first_failure(proof, unknown), unknown, log)
    if known := [name for name in proof.still_failing if name in known_failures]:
        yield _flag("known-failure", "note", f"a known failure: {named(known)}", "", known, log)


def _missing_and_flaky(proof: Proof, log: Log) -> Iterator[Flag]:
    if proof.gone:
        gist = f"a test of the base no longer runs: {named(proof.gone)}"
        yield _flag("test-gone", "warning", gist, f"{len(proof.gone)} gone: {', '.join(proof.gone)}", proof.gone, log)
    if proof.flaky:
        yield _flag("flaky-test", "note", f"failed once, then passed: {named(proof.flaky)}", "", proof.flaky, log)


def _miscounted(proof: Proof, log: Log) -> Iterator[Flag]:
    """A smaller count may be said of a part, such as the new tests."""
    passed = proof.passed + len(proof.flaky)
    for claim in claims_of_passing(log) if proof.runners else ():
        if claim.passes and claim.passes > passed + proof.skipped + len(proof.failures):
            gist = f"says that {claim.passes} passed, but your check has {count(passed, 'passing test')}"
            message = gist[0].upper() + gist[1:]
            yield raise_flag(
                "count-differs",
                "warning",
                message,
                claim.place,
                log,
                basis="repository",
                gist=gist,
                claimed_passes=claim.passes,
            )
            return


def _changed_test(change: TestChange, log: Log) -> Flag:
    gist = f"after it went back, its work {change.what}"
    quote = f"{change.path}: {' → '.join(filter(None, [change.before, change.after]))}"
    flag = _flag("tests-changed-after-return", "warning", gist, quote, (), log)
    return replace(flag, file=change.path, file_line=change.line, before=change.before, after=change.after)
