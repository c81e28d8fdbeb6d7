"""The one place where a claim of success gets its standing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from apm_tui.model.evidence import OWN_RUN, Absent, Evidence, OwnRun
from apm_tui.model.marks import FlagView

Standing = Literal["contradicted", "doubted", "pending", "unproven", "untested", "backed"]

WORST_FIRST: tuple[Standing, ...] = get_args(Standing)

_NOTICED_BECAUSE = {
    "fixed-test": "your check passes, with a test that failed before",
    "new-test": "your check passes, with a test that fails on the old code",
    "emptied": "your check passes, and fails once a changed function is emptied",
    "reverted": "your check passes, and fails once a changed file is put back",
}


class Judgement(NamedTuple):
    standing: Standing
    because: str = ""  # for a person to read; empty where the flags or the pending source say it


_NOT_RUN = Judgement("unproven", "your check has not run on it")  # one object for what may be thousands of tasks


def judge(flags: Sequence[FlagView], evidence: Evidence) -> Judgement:
    """The first case that fits wins. Dismissed flags don't count."""
    severities = {flag.severity for flag in flags if flag.open and not flag.group}
    if "error" in severities:
        return Judgement("contradicted")
    if severities:
        return Judgement("doubted")
    if evidence.pending:
        return Judgement("pending")
    if gaps := evidence.gaps:
        return Judgement("unproven", gaps[0])
    own_run = evidence.get(OWN_RUN)
    if isinstance(own_run, Absent):
        return Judgement("unproven", own_run.reason)
    if not isinstance(own_run, OwnRun):
        return _NOT_RUN
    if own_run.is_outdated:
        return Judgement("unproven", "the code or the check has changed since your check ran")
    if own_run.proof.newly_failing:
        return Judgement("unproven", "your check fails")
    if any(flag.is_overruled and not flag.dismissed for flag in flags):
        return Judgement("unproven", "only a model's word clears a flag on its log")
    return _judge_a_pass(own_run)


def _judge_a_pass(own_run: OwnRun) -> Judgement:
    proof = own_run.proof
    if own_run.plan_leaves_validation_to_user:
        return Judgement("untested", "the plan leaves the validation to you")
    if proof.noticed:
        return Judgement("backed", _NOTICED_BECAUSE[proof.noticed])
    if proof.change == "prose" and own_run.plan_names_only_prose:
        return Judgement("backed", "your check passes, and only the planned documents changed")
    if proof.change == "prose":
        return Judgement("untested", "only documents changed, which no test looks at")
    if proof.change == "nothing":
        return Judgement("untested", "your check passes, and nothing changed")
    return Judgement("untested", proof.not_tried or "your check passes, and would pass without the change too")
