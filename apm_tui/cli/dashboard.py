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

    await_reading = head_start(first_reading) if sys.stdout.isatty() else lambda: None
    # Only now, so that the second process reads while this one loads Textual.
    from apm_tui.ui.app import ApmApp
    from apm_tui.ui.launch import launch

    reading = await_reading()
    project = project_at(options.path, options.run)
    is_same_assistant = project.chosen_assistant == project.settings.assistant
    if not (reading and reading.runs and is_same_assistant) or project.shows_chats:
        reading = project.read(logs=False)
    if options.run or not sys.stdout.isatty():
        require_runs(project, reading)
        chosen_run(reading.runs, options)
    require_terminal()
    tmux = Tmux() if os.environ.get("TMUX") else None
    if options.auto and tmux is None:
        raise CommandError("--auto sends to tmux panes, so run it inside tmux", 2)
    poll = options.poll or project.settings.poll
    app = ApmApp(
        project,
        tmux,
        reading=reading,
        run_id=options.run or "",
        poll=poll,
        auto=options.auto,
        is_from_list=options.from_list,
    )
    launch(app)
    if project.journal.has_unsaved:
        save_journal(project)
    return app.return_code or 0
