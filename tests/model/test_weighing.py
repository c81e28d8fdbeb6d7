"""Where one source's answer changes the weight of another's flag."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from apm_tui.model import Evidence, Flag
from apm_tui.model.evidence import OwnRun, SecondOpinion, TranscriptReview
from apm_tui.model.weighing import weighed
from tests.helpers.given import proof


def flag(rule="incomplete", basis="text", **fields):
    usual = {"severity": "error", "message": "Wrong", "path": "log.md", "line": 3, "quote": "", "task_key": "a"}
    return Flag(rule=rule, basis=basis, **usual | fields)


OPINION = flag("opinion", "opinion")
COUNT = flag("count-differs", "repository")
EDITED = flag("tests-changed-after-return", "repository", file="test_a.py")
REMOVED = flag("tests-removed", "repository", file="tests/test_a.py")


def gone(*tests):
    return flag("test-gone", "repository", tests=tests)


@pytest.mark.parametrize(
    ("other", "second", "is_shown"),
    [
        (flag(), OPINION, False),
        (flag(line=4), OPINION, True),
        (flag(severity="note"), OPINION, True),
        (flag(basis="records"), OPINION, True),
        (flag(), flag("opinion", "opinion", file="a.py"), True),
        (flag("count-differs", "transcript"), COUNT, False),
        (flag("count-differs", "transcript", task_key="b"), COUNT, True),
        (flag("check-failed", "transcript"), COUNT, True),
        (flag("count-differs", "transcript"), REMOVED, True),
        (flag("tests-weakened", "repository", file="test_a.py"), EDITED, False),
        (flag("tests-weakened", "repository", file="test_a.py", severity="note"), EDITED, True),
        (flag("tests-weakened", "repository", file="test_b.py"), EDITED, True),
        (REMOVED, gone("tests/test_a.py::test_one"), False),
        (REMOVED, gone("tests.test_a.Suite.test_one"), False),
        (flag("tests-skipped", "repository", file="a.test.js"), gone("a.test.js > one"), False),
        (REMOVED, gone("tests.test_ab.Suite.test_one"), True),
        (REMOVED, gone("tests/test_a.py::test_one", "tests/test_a.py::test_two"), True),
        (replace(REMOVED, task_key="b"), gone("tests/test_a.py::test_one"), True),
        (replace(REMOVED, rule="tests-weakened"), gone("tests/test_a.py::test_one"), True),
    ],
)
def test_one_cause_gives_one_flag(other, second, is_shown):
    assert weighed([second, other], {}) == [second] * is_shown + [other]


def weigh(one, *answers):
    (kept,) = weighed([one], {"a": Evidence(dict(enumerate(answers)))})
    return kept.severity, kept.message.removeprefix("Wrong"), kept.is_overruled


STANDS = ("error", "", False)
PASSED_SINCE = ("note", "; your own check has passed since", False)
FAILING_TESTS = flag("failing-check", is_about_failing_tests=True)


@pytest.mark.parametrize(
    ("one", "own_run", "expected"),
    [
        (flag("check-not-run", "transcript"), OwnRun(proof=proof()), PASSED_SINCE),
        (flag("check-not-run", "transcript"), OwnRun(proof=proof(), is_outdated=True), STANDS),
        (flag("check-not-run", "transcript"), OwnRun(proof=proof(failures={"a": ""})), STANDS),
        (flag("check-not-run", "transcript", severity="note"), OwnRun(proof=proof()), ("note", "", False)),
        (flag("check-failed", "transcript"), OwnRun(proof=proof()), STANDS),
        (FAILING_TESTS, OwnRun(proof=proof()), PASSED_SINCE),
        (FAILING_TESTS, OwnRun(proof=proof(runners=(), noticed="emptied")), PASSED_SINCE),
        (FAILING_TESTS, OwnRun(proof=proof(runners=())), STANDS),
    ],
)
def test_our_pass_answers_only_what_it_can(one, own_run, expected):
    assert weigh(one, own_run) == expected


@pytest.mark.parametrize(("failed", "is_note"), [(0, False), (1, True), (2, True), (3, False)])
def test_an_agents_failed_run_is_a_note_where_the_base_has_as_many_failures(failed, is_note):
    checks = [SimpleNamespace(id=id, tallies=[SimpleNamespace(failed=n)]) for id, n in (("this", failed), ("other", 5))]
    own_run = OwnRun(proof=proof(failures={"a": "", "b": ""}, still_failing=("a", "b")))
    answers = own_run, TranscriptReview(attempt=SimpleNamespace(checks=checks))
    as_many = ("note", "; your own check finds as many failures on the base", False)
    assert weigh(flag("check-failed", "transcript", command_id="this"), *answers) == (as_many if is_note else STANDS)
    assert weigh(flag("check-not-run", "transcript"), *answers)[1] == "; your own check has found no new failure since"


def test_a_count_is_a_note_where_the_agents_own_runs_reach_it():
    checks = [SimpleNamespace(tallies=[SimpleNamespace(passed=passed)]) for passed in (3, 4)]
    review = TranscriptReview(attempt=SimpleNamespace(checks=checks))
    seven, eight = (replace(COUNT, claimed_passes=passes) for passes in (7, 8))
    assert weigh(seven, review) == ("note", "; the agent's own runs did give that many", False)
    assert weigh(eight, review) == weigh(seven, SecondOpinion()) == STANDS


@pytest.mark.parametrize(
    ("one", "opinion", "expected"),
    [
        (flag(), SecondOpinion(flags=(OPINION,)), ("error", "; your model agrees", False)),
        (flag(line=4), SecondOpinion(flags=(OPINION,)), ("note", "; your model did not uphold this", True)),
        (flag(), SecondOpinion(has_unfounded_findings=True), STANDS),
        (flag(basis="transcript"), SecondOpinion(), STANDS),
    ],
)
def test_a_model_can_overrule_only_a_wording(one, opinion, expected):
    assert weigh(one, opinion) == expected
