"""`apm-tui`, the dashboard. The order of its imports is what makes the first frame quick."""

import os
import sys
from argparse import Namespace

from apm_tui.cli.common import chosen_run, project_at, require_runs, save_journal, settings
from apm_tui.cli.head_start import head_start
from apm_tui.cli.output import CommandError
from apm_tui.model import Workspace
from apm_tui.multiplexers.tmux import Tmux
from apm_tui.project.locating import locate
from apm_tui.project.project import Project
from apm_tui.project.reader import ProjectReader
from apm_tui.workflows.protocol import Options


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):  # Textual draws on the last
        raise CommandError(
            "the dashboard needs a terminal, with nothing redirected; for scripts there is `apm-tui status`", 2
        )


def open_dashboard(options: Namespace) -> int:
    def first_reading() -> Workspace:
        # It leaves the journal alone, since opening that may mend it and have something to tell.
        return ProjectReader(locate(options.path)).read(Options(logs=False, assistant=settings().assistant))

    may_be_refused = bool(options.run) or not sys.stdout.isatty()
    await_reading = (lambda: None) if may_be_refused else head_start(first_reading)
    # Only now, so that the second process reads while this one loads Textual.
    from apm_tui.ui.app import ApmApp
    from apm_tui.ui.launch import launch

    project = project_at(options.path, options.run)
    if may_be_refused:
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
