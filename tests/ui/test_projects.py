import json
import shutil
import subprocess
import sys
import threading

import pytest

from apm_tui.config.settings import Settings
from apm_tui.delivery import notifier
from apm_tui.demo import Demo
from apm_tui.engine.presence import dashboard_lock
from apm_tui.engine.projects import monitor
from apm_tui.project.registry import known_roots
from apm_tui.project.summary import ProjectSummary, last_summaries, save_summaries
from apm_tui.ui.projects import BACK_TO_LIST
from tests.helpers import shop
from tests.helpers.projects import at_work, hung, listing, reported
from tests.helpers.screen import story, using
from tests.helpers.terminal import COMMAND, eventually


@pytest.fixture(autouse=True)
def quick_rounds(monkeypatch):
    monkeypatch.setattr(monitor, "ROUND_SECONDS", 0.1)
    monkeypatch.setattr(monitor, "QUIET_ROUND_SECONDS", 0.1)
    monkeypatch.setattr(notifier, "SETTLING", 0)


def row_of(user, name):
    return next(index for index, line in enumerate(user.lines) if line[2:].startswith(name))


@story
async def test_the_list_is_whole_at_60_columns_and_leaves_no_thread(tmp_path):
    at_work(tmp_path / "alpha")
    reported(tmp_path / "[bold]zulu", validation="3 tests failed")
    before = set(threading.enumerate())
    async with listing((60, 20)) as user:
        await user.sees("▶ 1 needs you", "1 contradicted  1 unproven", "1/4", "with api-agent", "1.2 reports Success")
        assert row_of(user, "[bold]zulu") < row_of(user, "alpha")
    ours = ("project", "journal")
    eventually(lambda: not [each for each in set(threading.enumerate()) - before if each.name.startswith(ours)])


@story
async def test_a_project_that_comes_to_need_the_user_rings_once_by_name_however_many_lists_are_open(tmp_path):
    reported(tmp_path / "alpha")
    zulu, told = at_work(tmp_path / "zulu"), tmp_path / "told"
    async with listing(notify={"command": ["sh", "-c", f"cat >> {told}"]}) as user:
        events = []
        other = monitor.ProjectsMonitor(user.app.settings, [], events.append)
        other.start()
        await user.until(lambda: other.summaries and all(each.is_examined for each in other.summaries))
        assert "\a" not in user.terminal  # alpha needed the user before the list was opened
        zulu.finish("1.2")
        await user.sees("▶ 2 need you", "zulu: manager: 1.2 reports Success")
        await user.until(lambda: told.exists() and any(isinstance(each, monitor.ProjectNeedsUser) for each in events))
        zulu.track({"1.3": "Done"})
        await user.sees("2/4")
        other.stop()
        assert user.terminal.count("\a") == 1
        assert any("]9;apm-tui: zulu: " in sequence for sequence in user.terminal)
    assert [json.loads(line)["project"] for line in told.read_text().splitlines()] == ["zulu"]


@story
async def test_projects_come_and_go_while_the_list_is_open(tmp_path):
    async with listing() as user:
        await user.sees("No project is known yet")
        await user.press("enter", "x", "j")
        apm = at_work(tmp_path / "alpha")
        await user.sees("with api-agent")
        journal = apm.project().journal.database.path
        shutil.rmtree(apm.root)
        await user.sees("! gone")
        await user.press("enter")
        await user.sees("alpha is gone")
        await user.press("x", "escape")
        assert known_roots()
        await user.press("x", "y")
        await user.sees("0 projects")
    assert known_roots() == [] and journal.exists()


@story
async def test_a_project_that_hangs_says_so_while_the_others_stay_live_and_then_recovers(tmp_path):
    stuck, other = at_work(tmp_path / "alpha"), at_work(tmp_path / "zulu")
    with hung(stuck.root):
        async with listing() as user:
            assert "slow" in user.lines[row_of(user, "alpha")]
            other.finish("1.2")
            await user.sees("▶ manager")
    async with listing() as user:
        await user.sees("with api-agent")


def test_the_first_frame_has_the_last_turn_and_no_standing(tmp_path):
    save_summaries([ProjectSummary(root=str(tmp_path), is_current=True, turn="manager", standings={"backed": 2})])
    (summary,) = last_summaries([tmp_path])
    assert (summary.turn, summary.is_current, summary.standings) == ("manager", False, {"pending": 2})


def test_the_first_frame_imports_no_engine():
    script = "import sys, apm_tui.cli.dispatch, apm_tui.cli.project_list; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "apm_tui.ui.projects.app" in loaded
    assert [name for name in loaded if name.startswith(("apm_tui.engine", "apm_tui.evidence"))] == []


@story
async def test_a_dashboard_makes_its_project_known_but_the_demo_does_not(apm):
    with Demo(Settings()) as demo:
        async with using(demo.project, multiplexer=demo.chats, coach=demo.coach) as user:
            await user.press("P")
            await user.sees("The demo is not among your projects")
    async with using(apm.project()):
        assert known_roots() == [apm.root]
        assert dashboard_lock(apm.project().journal).is_held_elsewhere()
    assert not dashboard_lock(apm.project().journal).is_held_elsewhere()


@story
async def test_leaving_for_the_list_asks_before_it_ends_automatic_relay(apm):
    shop.open_shop(apm)
    async with using(apm.project()) as user:
        user.app.session.engine.start_relay(user.app.board.run)
        await user.press("P")
        await user.sees("Stop automatic relay here?")
        await user.press("escape")
        assert user.app.return_code is None and user.app.session.engine.relay_status.mode == "on"
        await user.press("P", "y")
        await user.until(lambda: user.app.return_code == BACK_TO_LIST)


def test_enter_opens_a_project_and_one_key_comes_back(tmux, tmp_path):
    apm = reported(tmp_path / "alpha")
    lock = dashboard_lock(apm.project().journal)
    pane = tmux.open(f"{COMMAND} --all; echo ended with $?; sleep 60")
    tmux.shows(pane, "▶ manager", "● live")
    tmux.press(pane, "Enter")
    tmux.shows(pane, "Tracker", "P projects")
    eventually(lock.is_held_elsewhere)
    tmux.press(pane, "P")
    tmux.shows(pane, "1 project", "enter open")
    assert not lock.is_held_elsewhere()
    tmux.press(pane, "q")
    tmux.shows(pane, "ended with 0")
