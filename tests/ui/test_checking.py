"""The one yes to a check, and running it from the dashboard."""

import pytest

from apm_tui.journal.facts import CHECK, UNCONFIRMED_CHECK
from tests.helpers.screen import copied, story, using
from tests.helpers.shop import BASE, UNITTEST, accept, open_shop, suite, works, worktree
from tests.helpers.terminal import is_running

WITH_MAKEFILE = BASE | {"Makefile": f"test:\n\t{UNITTEST}\n"}


@pytest.mark.parametrize("size", [(60, 20), (120, 36)])
@story
async def test_one_yes_and_each_report_is_checked_by_itself(apm, size, needs):
    needs("make")
    open_shop(apm, WITH_MAKEFILE, check="")
    works(apm)
    async with using(apm.project(), size) as user:
        await user.sees("Check the agents' work with this?", "make test", "agents' code", "unproven")
        await user.press("Y")
        await user.sees("backed")
        assert "Check the agents' work with" not in user.screen
        worktree(apm, "1.2").write("orders.py", "def total(prices):\n    return 0\n")
        await user.sees("contradicted")


@story
async def test_an_earlier_command_is_asked_about_once_and_does_not_run_without_a_yes(apm, tmp_path):
    open_shop(apm, check="")
    apm.project().journal.put(UNCONFIRMED_CHECK, f"touch {tmp_path}/ran")
    works(apm)
    async with using(apm.project()) as user:
        await user.sees("Check the agents' work with this?", "touch ")
        await user.press("V", "escape")
        await user.no_longer_sees("Check the agents' work with this?")
    async with using(apm.project()) as user:
        await user.sees("unproven")
        assert "Check the agents' work with" not in user.screen
    assert apm.project().journal.get(CHECK) is None and not (tmp_path / "ran").exists()


@story
async def test_a_check_runs_behind_the_screen_and_a_cancelled_one_does_not_start_again(apm, tmp_path):
    works(apm)
    pids = tmp_path / "pids"
    accept(apm, f"if [ -e part_1_2.py ]; then echo $$ >> {pids}; sleep 600; fi; {UNITTEST}")
    async with using(apm.project()) as user:
        await user.sees("running your check")
        await user.until(lambda: pids.exists() and pids.read_text())
        await user.press("v")
        await user.sees("The check is running")
        await user.press("y")
        await user.sees("you cancelled your check", "unproven")
        await user.settled()
    (pid,) = pids.read_text().split()
    assert not is_running(pid)


@story
async def test_an_approval_right_after_the_key_for_the_check_waits_for_it_and_approves(apm, monkeypatch):
    monkeypatch.setattr("apm_tui.ui.actions.carry._WAIT_FOR_CHECK_SECONDS", 120)
    works(apm)
    async with using(apm.project(verify={"auto": False})) as user:
        await user.sees("unproven")
        await user.press("v", "a")
        await user.sees("approved", "backed")
        assert copied(user) == ["/apm-5-check-reports api-agent"]


@story
async def test_a_check_that_fails_only_in_a_copy_leads_to_the_file_that_it_needs(apm):
    needs_env = suite("os.path", env="assertTrue(exists('.env'))")
    open_shop(apm, BASE | {".gitignore": ".apm/\n.env\n__pycache__/\n", "test_env.py": needs_env})
    apm.write(".env", "MODE=test\n")
    works(apm)
    async with using(apm.project()) as user:
        await user.sees("does not pass in a copy", "doubted")
        await user.press("W")
        await user.sees("carry an ignored file")
        await user.press("f")
        await user.sees("may hold secrets")
        await user.press("end", "enter")
        await user.sees("backed")
        assert "does not pass in a copy" not in user.screen


@story
async def test_the_key_that_dismisses_accepts_an_old_failure_for_the_project(apm):
    open_shop(apm, BASE | {"test_old.py": suite("orders", old="fail('no network')")})
    works(apm)
    async with using(apm.project()) as user:
        await user.sees("doubted", "test_old")
        await user.press("f", "x")
        await user.sees("as known, for the whole project", "backed")
