"""What is painted again, and what is loaded, for a small change."""

import gc
import shlex
import subprocess
import sys

from rich.text import Text

from apm_tui.model import WorkspaceView
from apm_tui.ui.app import ApmApp
from tests.helpers.projects import at_work, listing
from tests.helpers.screen import story, using
from tests.helpers.terminal import eventually


@story
async def test_a_new_title_shows_and_leaves_the_rows_of_its_pane_alone(apm):
    async with using(apm.project()) as user:
        pane, painted = user.app.board.logs, []
        await user.sees("Memory Logs")
        render_line = pane.render_line
        pane.render_line = lambda y: painted.append(y) or render_line(y)
        pane.set_titles(Text("On top"), Text("Beneath"))
        await user.sees("On top", "Beneath")
        assert painted == []


@story
async def test_a_new_theme_reaches_the_footer_at_once(apm):
    def colours():
        return [segment.style.color for segment in user.app.board.footer._drawn[0] if segment.style]

    async with using(apm.project()) as user:
        dark = colours()
        await user.press(":", *"Theme: light", "enter")
        await user.until(lambda: user.app.theme == "apm-light")
        assert colours() != dark


@story
async def test_the_dashboard_says_twice_that_it_has_loaded_and_then_no_more(apm, monkeypatch):
    told = []
    monkeypatch.setattr(ApmApp, "after_loading", lambda app: told.append(app.board.workspace.has_logs))
    async with using(apm.project()) as user:
        apm.finish("1.2")
        await user.sees("check-reports")
        await user.settled()
    assert told == [False, True]


@story
async def test_the_list_of_projects_says_that_it_has_loaded(tmp_path, monkeypatch):
    told = []
    monkeypatch.setattr("apm_tui.ui.host.Host.after_loading", lambda app: told.append(True))
    at_work(tmp_path / "alpha")
    async with listing() as user:
        await user.until(lambda: told)


def test_garbage_is_collected_again_once_the_dashboard_is_up(tmux, apm, tmp_path):
    told = tmp_path / "collected"
    code = f"""
import gc, pathlib
gc.callbacks.append(lambda *_: gc.isenabled() and gc.get_freeze_count() and pathlib.Path({str(told)!r}).touch())
from apm_tui.cli import main
main([])
"""
    (tmp_path / "run.py").write_text(code)
    tmux.shows(tmux.open(shlex.join([sys.executable, str(tmp_path / "run.py")]), (80, 24), apm.root), "live")
    eventually(told.exists)


def test_a_session_starts_without_the_test_runners_the_lexers_and_the_note_editor():
    code = "import sys, apm_tui.cli.dashboard, apm_tui.ui.session; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "apm_tui.engine.engine" in loaded
    assert not loaded & {"apm_tui.proof.verdict", "pygments.lexer", "psutil", "textual.widgets._text_area"}


@story
async def test_views_that_wait_for_a_busy_screen_are_not_kept(apm):
    def views():
        gc.collect()
        return sum(isinstance(each, WorkspaceView) for each in gc.get_objects())

    async with using(apm.project()) as user:
        await user.settled()
        before = views()
        for _ in range(50):  # with no await, so that the screen shows none of them
            user.app.session.engine.follower.publish()
        assert views() < before + 10
