"""Where one source's answer changes the weight of another's flag."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from apm_tui.model.commands import Ran
from apm_tui.model.evidence import Evidence, OwnRun, SecondOpinion, TranscriptReview
from apm_tui.model.flags import Flag

# These only say that the agent did not see its checks pass, and so our own pass answers them.
_ANSWERED_BY_A_PASS = ("check-not-run", "edited-after-check")
_TEST_CHANGES = ("tests-removed", "tests-skipped", "tests-weakened", "check-turned-off")


def weighed(flags: Sequence[Flag], evidence: Mapping[str, Evidence]) -> list[Flag]:
    """The flags to show, each as a note where better evidence has answered it."""
    by_rule = {(flag.owner, flag.line) for flag in flags if flag.basis == "text" and flag.severity != "note"}
    miscounted = {flag.owner for flag in flags if flag.rule == "count-differs" and flag.basis == "transcript"}
    in_diff = {(flag.owner, flag.file) for flag in flags if flag.rule in _TEST_CHANGES and flag.severity != "note"}
    kept = []
    for flag in flags:
        # One cause gives one flag. Always the same one stands for both, so that its dismissal holds.
        if flag.basis == "opinion" and not flag.file and (flag.owner, flag.line) in by_rule:
            continue
        if flag.rule == "count-differs" and flag.basis != "transcript" and flag.owner in miscounted:
            continue
        if flag.rule == "tests-changed-after-return" and (flag.owner, flag.file) in in_diff:
            continue
        if flag.rule == "test-gone" and _is_told_by_the_diff(flag, flags):
            continue
        on_claim = evidence.get(flag.owner)
        kept.append(_weighed(flag, on_claim) if on_claim and flag.severity != "note" else flag)
    return kept


def _is_told_by_the_diff(gone: Flag, flags: Sequence[Flag]) -> bool:
    """Whether the diff has a flag for each test that is gone. A test's name starts with its file, or its module."""
    removals = (flag for flag in flags if flag.owner == gone.owner and flag.rule in ("tests-removed", "tests-skipped"))
    files = [flag.file for flag in removals if flag.file]
    modules = [f"{file.removesuffix('.py').replace('/', '.')}." for file in files]
    return len(files) >= len(gone.tests) and all(name.startswith((*files, *modules)) for name in gone.tests)


def _weighed(flag: Flag, evidence: Evidence) -> Flag:
    own_run = evidence.of_type(OwnRun)
    if own_run and not own_run.is_outdated and not own_run.proof.newly_failing:
        # Failures that the base has too get a flag of their own, which the user can accept as known.
        proof, old_failures = own_run.proof, len(own_run.proof.failures)
        has_run_tests = proof.runners or proof.noticed
        if flag.rule in _ANSWERED_BY_A_PASS or (flag.is_about_failing_tests and has_run_tests):
            return _as_note(flag, f"your own check has {'found no new failure' if old_failures else 'passed'} since")
        if flag.rule == "check-failed" and 0 < _failures_in(flag.command_id, evidence) <= old_failures:
            return _as_note(flag, "your own check finds as many failures on the base")
    if flag.claimed_passes and _agent_saw(flag.claimed_passes, evidence):
        return _as_note(flag, "the agent's own runs did give that many")
    if flag.basis == "text" and (opinion := evidence.of_type(SecondOpinion)) and not opinion.has_unfounded_findings:
        if any((each.path, each.line) == (flag.path, flag.line) for each in opinion.flags):
            return replace(flag, message=f"{flag.message}; your model agrees")
        return replace(_as_note(flag, "your model did not uphold this"), is_overruled=True)
    return flag


def _agent_saw(passes: int, evidence: Evidence) -> bool:
    """The agent may have run more suites than the user's check does."""
    return sum(tally.passed for command in _agents_checks(evidence) for tally in command.tallies) >= passes


def _failures_in(command_id: str, evidence: Evidence) -> int:
    commands = (command for command in _agents_checks(evidence) if command.id == command_id)
    return sum(tally.failed for command in commands for tally in command.tallies)


def _agents_checks(evidence: Evidence) -> Sequence[Ran]:
    review = evidence.of_type(TranscriptReview)
    return review.attempt.checks if review else ()


def _as_note(flag: Flag, because: str) -> Flag:
    return replace(flag, severity="note", message=f"{flag.message}; {because}")
