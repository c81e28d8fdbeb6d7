"""`apm-tui` and `apm-tui demo`."""

import gc
import os
import sys
from argparse import Namespace

from apm_tui.cli.common import CommandError, chosen_run, project_at, require_runs, save_journal, settings


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):  # Textual draws on the last
        raise CommandError(
            "the dashboard needs a terminal, with nothing redirected; for scripts there is `apm-tui status`", 2
        )


def open_dashboard(options: Namespace) -> int:
    gc.disable()  # until the modules are loaded, there is nothing to collect
    from apm_tui.project.live import Live

    project = project_at(options.path)
    live = Live(project, poll=options.poll or project.settings.poll)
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
        launch(ApmApp(Live(stage.project), stage.chats, coach=stage.coach), stage.close)
    return 0
