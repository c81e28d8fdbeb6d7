"""Each row of the standing's table, and that the first one that fits wins."""

import pytest

from apm_tui.model import Evidence, FlagView, fields_of, raise_flag
from apm_tui.model.evidence import OWN_RUN, Absent, Failed, OwnRun, Pending, TextReview
from apm_tui.model.proof import Proof
from apm_tui.model.standing import judge


def flag(severity, dismissed=False, **details):
    return FlagView(**fields_of(raise_flag("rule", severity, "", None, **details)), dismissed=dismissed, quiet=False)


def own_run(noticed="new-test", change="code", failures=(), still_failing=(), not_tried="", **circumstances):
    results = {"failures": dict.fromkeys([*failures, *still_failing], "why"), "still_failing": still_failing}
    about = {"command": "make test", "tree": "abc", "at": 0, "seconds": 1, "exit_status": 0}
    proof = Proof(noticed=noticed, change=change, not_tried=not_tried, **results, **about)
    return {OWN_RUN: OwnRun(proof=proof, **circumstances)}


@pytest.mark.parametrize(
    ("flags", "answers", "standing", "because"),
    [
        ([flag("warning"), flag("error")], own_run() | {"git": Pending()}, "contradicted", ""),
        ([flag("warning")], own_run() | {"git": Pending()}, "doubted", ""),
        (
            [flag("error", dismissed=True), flag("note"), flag("error", group="{tasks}")],
            own_run(),
            "backed",
            "old code",
        ),
        ([], own_run() | {"git": Pending(), "text": Failed(reason="no")}, "pending", ""),
        ([], own_run() | {"git": Failed(reason="bad object")}, "unproven", "bad object"),
        ([], own_run() | {"text": TextReview(skipped=("too large",))}, "unproven", "too large"),
        ([], own_run() | {"transcript": Absent(reason="none was found")}, "backed", "old code"),
        ([], {"text": TextReview()}, "unproven", "has not run"),
        ([], {OWN_RUN: Absent(reason="no check is accepted")}, "unproven", "no check is accepted"),
        ([], own_run(is_outdated=True), "unproven", "has changed"),
        ([flag("error", dismissed=True)], own_run(failures=["a"]), "unproven", "your check fails"),
        ([], own_run(still_failing=["a"]), "backed", "old code"),
        ([flag("note", is_overruled=True)], own_run(), "unproven", "a model"),
        ([flag("note", dismissed=True, is_overruled=True)], own_run(), "backed", "old code"),
        ([], own_run(plan_leaves_validation_to_user=True), "untested", "validation to you"),
        ([], own_run("fixed-test"), "backed", "failed before"),
        ([], own_run("emptied"), "backed", "emptied"),
        ([], own_run("reverted"), "backed", "put back"),
        ([], own_run(None, "prose", plan_names_only_prose=True), "backed", "planned documents"),
        ([], own_run(None, "prose"), "untested", "only documents"),
        ([], own_run(None, "code", plan_names_only_prose=True), "untested", "without the change"),
        ([], own_run(None, "nothing", plan_names_only_prose=True), "untested", "nothing changed"),
        ([], own_run(None, not_tried="the check is a linter"), "untested", "a linter"),
    ],
)
def test_the_first_row_that_fits_wins(flags, answers, standing, because):
    judgement = judge(flags, Evidence(answers))
    assert judgement.standing == standing
    assert because in judgement.because and bool(because) == bool(judgement.because)
