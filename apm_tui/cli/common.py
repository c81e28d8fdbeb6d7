"""What the commands share."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from apm_tui.support.plain import printable, with_ascii_signs

if TYPE_CHECKING:
    from apm_tui.config.settings import Settings
    from apm_tui.model import Run, Workspace
    from apm_tui.project.project import Project


_LOCK_SECONDS = 30


class CommandError(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def say(text: str = "", ascii_only: bool = False) -> None:
    text = with_ascii_signs(text) if ascii_only else text
    encoding = sys.stdout.encoding
    print(printable(text).encode(encoding, "replace").decode(encoding))


def warn(text: str) -> None:
    print(f"apm-tui: {printable(text)}", file=sys.stderr)


def settings() -> "Settings":
    from apm_tui.config.settings import SettingsError, load_settings

    try:
        return load_settings()
    except SettingsError as error:
        raise CommandError(str(error), 2) from error


def project_at(path: Path | None) -> "Project":
    from apm_tui.project.locating import locate
    from apm_tui.project.project import Project

    if path is not None and not os.path.isdir(path):
        raise CommandError(f"{path} is not a folder", 2)
    return Project(locate(path), settings())


def require_runs(project: "Project", workspace: "Workspace") -> None:
    from apm_tui.project.locating import LOOKED_FOR

    if not workspace.runs:
        refused = [f"{problem.path}: {problem.message}" for problem in project.reader.files.take_problems()]
        lines = [f"no workspace in {project.root}. Looked for:", *(f"  {sign}" for sign in LOOKED_FOR), *refused]
        raise CommandError("\n".join([*lines, "Start one with `apm-tui init`, or look around with `apm-tui demo`."]), 2)


def chosen_run(workspace: "Workspace", options: Namespace) -> "Run":
    if run := workspace.run(options.run) if options.run else workspace.runs[0]:
        return run
    raise CommandError(f"no run is called {options.run}; there are: {', '.join(run.id for run in workspace.runs)}", 2)


def full_view(project: "Project") -> "Workspace":
    """With all evidence, after a moment for any companion file that is about to arrive."""
    import time

    workspace = project.read()
    require_runs(project, workspace)
    waits = [flag.due - time.time() for run in workspace.runs for flag in run.flags]
    if wait := max((wait for wait in waits if 0 < wait < 60), default=0):
        time.sleep(min(wait, 3))
        workspace = project.read()
        require_runs(project, workspace)
    project.examiner.answer_now(workspace)
    view = project.view(workspace, now=time.time() + 60)
    if project.journal.notice:
        warn(project.journal.notice)
    return view


def save_journal(project: "Project") -> bool:
    """Before a command ends. False, after saying why, if its marks are lost."""
    journal = project.journal
    if journal.has_unsaved and not journal.catch_up(0):
        warn(f"another program has locked the journal; waiting up to {_LOCK_SECONDS} s to save your marks")
        if not journal.catch_up(_LOCK_SECONDS):
            warn("the journal is still locked, so the last marks were not saved")
            return False
    if journal.database.notice:
        warn(journal.database.notice)
    return journal.database.is_saved
