"""`apm-tui` and `apm-tui demo`."""

import gc
import os
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from apm_tui.cli.common import CommandError, chosen_run, project_at, require_runs, save_journal, settings
from apm_tui.cli.head_start import head_start

if TYPE_CHECKING:
    from apm_tui.model import Workspace
    from apm_tui.project.live import Live


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):  # Textual draws on the last
        raise CommandError(
            "the dashboard needs a terminal, with nothing redirected; for scripts there is `apm-tui status`", 2
        )


def _first_reading(path: Path | None) -> "Workspace | None":
    """Made by a second process while this one loads the screen."""
    from apm_tui.project.locating import locate
    from apm_tui.project.reader import Reader
    from apm_tui.workflows.protocol import Options

    # It leaves the journal alone, since opening that may mend it and have something to tell.
    await_reading = head_start(lambda: Reader(locate(path)).read(Options(logs=False, assistant=settings().assistant)))
    import_module("apm_tui.ui.launch")
    return await_reading()


def _live(options: Namespace) -> "Live":
    reading = _first_reading(options.path) if sys.stdout.isatty() else None
    from apm_tui.project.live import Live  # only now, so that the reading starts sooner

    project = project_at(options.path)
    is_of_use = reading and reading.runs and project.chosen_assistant == project.settings.assistant
    return Live(project, options.poll or project.settings.poll, reading if is_of_use else None)


def open_dashboard(options: Namespace) -> int:
    gc.disable()  # until the modules are loaded, there is nothing to collect
    live = _live(options)
    project = live.project
    if options.run or not sys.stdout.isatty():
        require_runs(project, live.reading)
        chosen_run(live.reading, options)
    _require_terminal()
    if options.auto and not os.environ.get("TMUX"):
        raise CommandError("--auto sends to tmux panes, so run it inside tmux", 2)
    from apm_tui.multiplexers.tmux import Tmux
    from apm_tui.ui.app import ApmApp
    from apm_tui.ui.launch import launch

    launch(ApmApp(live, Tmux() if os.environ.get("TMUX") else None, options.run or "", auto=options.auto))
    if project.journal.has_unsaved:
        save_journal(project)
    return 0


def demo(options: Namespace) -> int:
    from apm_tui.demo import Demo
    from apm_tui.project.live import Live
    from apm_tui.ui.app import ApmApp
    from apm_tui.ui.launch import launch

    _require_terminal()
    with Demo(settings()) as stage:
        app = ApmApp(Live(stage.project), stage.chats, coach=stage.coach)
        stage.is_relayed = lambda: app.desk.relay.is_on
        launch(app, stage.close)
    return 0
