"""How the review and the header tell of our own runs. The answers are made by hand; tests/proof has real ones."""

import pytest

from apm_tui.evidence.own_run.facts import BASE, BaseRecord
from apm_tui.evidence.own_run.flags import flags_of
from apm_tui.evidence.own_run.source import OwnRunSource
from apm_tui.journal.facts import KNOWN_FAILURES
from apm_tui.model.evidence import Failed, OwnRun, Pending
from apm_tui.model.proof import Proof, Unnoticed
from tests.helpers import cache_task
from tests.helpers.screen import story, using

PASS = {"command": "make test", "tree": "a" * 40, "at": 1, "seconds": 12.2, "exit_status": 0, "runners": ("pytest",)}
TOTAL, OLD = "test_orders.py::test_total", "test_old.py::test_dusty"


@pytest.fixture
def answers(apm, monkeypatch):
    def set_answer(answer=None, is_outdated=False, skipped=(), **fields):
        def answered(source, run, task, log, is_open):
            proof = Proof(**PASS | {"passed": 40} | fields)
            flags = tuple(flags_of(proof, log, source.journal.get(KNOWN_FAILURES) or (), ()))
            return answer or OwnRun(
                proof=proof, commit="3f2a9c1", flags=flags, is_outdated=is_outdated, skipped=skipped
            )

        monkeypatch.setattr(OwnRunSource, "_answer", answered)

    cache_task.start(apm, check="")
    cache_task.works(apm)
    return set_answer


def words(user):
    return " ".join(user.screen.replace("│", " ").replace("▌", " ").split())


@story
async def test_a_broken_test_is_whole_at_60_by_20_and_enter_opens_the_output(apm, answers):
    answers(failures={TOTAL: "assert 90 == 100"}, broken=(TOTAL,), output=("the last line printed",), exit_status=1)
    async with using(apm.project(), (60, 20)) as user:
        await user.press("enter")
        await user.sees("⚑ Contradicted", "make test   1 failed, 40 passed", "in a copy of 3f2a9c1 · 12 s")
        assert f"⚑ broken {TOTAL} assert 90 == 100" in words(user)
        assert user.lines[-1].startswith(" R send back")
        await user.press("enter")
        await user.sees("exit status 1", "the last line printed")


@story
async def test_each_kind_of_test_has_its_row_and_a_long_list_opens_whole(apm, answers):
    broken = tuple(f"test_{number}" for number in range(9))
    failures = dict.fromkeys((*broken, "test_fresh", OLD), "boom")
    kinds = {"gone": ("test_gone",), "flaky": ("test_flaky",), "fixed": ("test_mended",), "still_failing": (OLD,)}
    answers(failures=failures, broken=broken, new=("test_fresh", "test_a", "test_b"), in_place=True, **kinds)
    async with using(apm.project(), (120, 50)) as user:
        await user.sees("in place · 12 s")
        rows = ("⚑ broken test_3 boom", "⚑ broken and 5 more", "⚑ new, fails test_fresh", f"⚑ still fails {OLD}")
        rows += ("⚑ gone test_gone", "⚐ flaky test_flaky", "✓ fixed test_mended", "✓ new 2 tests")
        assert [row for row in rows if row not in words(user)] == []
        await user.press("enter", *"jjjj", "enter")
        await user.sees("9 tests", "test_8  boom")


@story
async def test_x_accepts_an_old_failure_as_known_and_takes_that_back(apm, answers):
    answers(failures={OLD: "boom"}, still_failing=(OLD,), noticed="emptied", noticed_at="cache.py: evict()")
    project = apm.project()
    async with using(project) as user:
        await user.press("enter")
        await user.sees("⚑ Doubted", "x accept as known")
        await user.press("x")
        await user.sees("✓ Backed", "⚐ known")
        assert project.journal.get(KNOWN_FAILURES) == [OLD]
        await user.press("x")
        await user.sees("⚑ Doubted", "⚑ still fails")


@story
async def test_x_dismisses_only_the_flag_of_the_row_under_the_cursor(apm, answers):
    answers(failures={TOTAL: "boom"}, broken=(TOTAL,), gone=("test_gone",))
    async with using(apm.project()) as user:
        await user.press("enter", "k", "x")
        await user.sees("No flag is shown")
        await user.press("j", "j", "x")
        await user.sees("Dismissed test-gone", "⚐ gone", "⚑ broken")


@story
async def test_a_place_that_no_test_noticed_is_named_calmly_and_stands_at_its_line(apm, answers):
    answers(change="code", unnoticed=(Unnoticed(path="cache.py", line=14, function="evict"),))
    async with using(apm.project(), (99, 34)) as user:
        await user.sees("○ Untested")
        assert "would pass without the change too" in words(user) and "⚑" not in user.screen
        assert "? not noticed cache.py: evict() can be" in words(user)
        await user.press("enter", "enter")
        await user.sees("▌ 14 + def evict(name):")
        assert "? evict() can be emptied, and no test fails" in user.line_after("def evict(name):")


@story
async def test_an_outdated_run_and_what_was_skipped_say_so(apm, answers):
    answers(is_outdated=True, skipped=("a file was too large to compare",))
    async with using(apm.project(), (160, 40)) as user:
        await user.sees("? Unproven", "outdated  v runs it again", "! Skipped   a file was too large to compare")


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (Pending(doing="running make test"), "… running make test   v cancels it"),
        (Failed(reason="no verdict: pytest is not installed"), "Your check  no verdict: pytest is not installed"),
    ],
)
@story
async def test_a_run_in_progress_gives_its_step_and_one_that_failed_its_cause(apm, answers, answer, shown):
    answers(answer)
    async with using(apm.project(), (80, 30)) as user:
        await user.sees(shown)


@pytest.mark.parametrize("is_to_blame", [True, False])
@story
async def test_a_finished_run_over_a_red_base_never_reads_as_finished_well(apm, is_to_blame):
    cache_task.start(apm, check="")
    apm.track(dict.fromkeys(apm.tasks, "Done"), front="completed_at: 2026-01-02T00:00:00Z\n")
    tip = apm.git("rev-parse", "main")
    blame = {"broken": (TOTAL,), "broken_by": "1a2b3c4 Merge 1.3"} if is_to_blame else {}
    record = BaseRecord(commit=tip, branch="main", command="make test", failures={TOTAL: "boom"}, **blame)
    project = apm.project()
    project.journal.put(BASE, record, apm.run().key)
    async with using(project, (80, 24)) as user:
        await user.sees("finished on a red base", "but 1 test fails on main")
        assert ("⚑ main is broken" if is_to_blame else "! 1 test fails on main") in user.lines[1]
        assert TOTAL in user.lines[1]
        await user.press("w")
        await user.sees("base is red")
