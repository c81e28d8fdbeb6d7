"""`apm-tui --all`."""

from argparse import Namespace

from apm_tui.cli.common import settings
from apm_tui.cli.known_projects import chosen_roots, options_passed_on
from apm_tui.cli.output import require_terminal
from apm_tui.project.summary import last_summaries
from apm_tui.ui.launch import launch
from apm_tui.ui.projects.app import ProjectsApp


def open_list(options: Namespace) -> int:
    summaries = last_summaries(chosen_roots(options))
    require_terminal()
    app = ProjectsApp(settings(), summaries, options_passed_on(options))
    launch(app)
    return app.return_code or 0
