"""`apm-tui`, the dashboard."""

import os
from argparse import Namespace
from collections.abc import Callable

from apm_tui.cli.common import chosen_run, project_at, require_runs, save_journal
from apm_tui.cli.head_start import may_be_refused
from apm_tui.cli.output import CommandError, require_terminal
from apm_tui.model import Workspace
from apm_tui.multiplexers.tmux import Tmux
from apm_tui.project.project import Project
from apm_tui.ui.app import ApmApp
from apm_tui.ui.launch import launch


def open_dashboard(options: Namespace, await_reading: Callable[[], Workspace | None]) -> int:
    """`await_reading` is what `start_first_reading` gave."""
    project = project_at(options.path, options.run)
    if may_be_refused(options):
        _require_run(project, options)
    require_terminal()
    tmux = Tmux() if os.environ.get("TMUX") else None
    if options.auto and tmux is None:
        raise CommandError("--auto sends to tmux panes, so run it inside tmux", 2)
    poll = options.poll or project.settings.poll
    app = ApmApp(
        project,
        tmux,
        read=lambda: _usable_reading(project, await_reading()),
        run_id=options.run or "",
        poll=poll,
        auto=options.auto,
        is_from_list=options.from_list,
    )
    launch(app)
    if project.journal.has_unsaved:
        save_journal(project)
    return app.return_code or 0


def _usable_reading(project: Project, early: Workspace | None) -> Workspace:
    """The early reading was made without the journal, and so knows no chats and no assistant chosen there."""
    is_same_assistant = project.chosen_assistant == project.settings.assistant
    if early and early.runs and is_same_assistant and not project.shows_chats:
        return early
    return project.read(logs=False)


def _require_run(project: Project, options: Namespace) -> None:
    reading = project.read(logs=False)
    require_runs(project, reading)
    chosen_run(reading.runs, options)
