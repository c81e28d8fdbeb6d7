"""How the commands open a project."""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from apm_tui.cli.output import CommandError, warn
from apm_tui.config.settings import Settings
from apm_tui.config.settings_file import SettingsError, load_settings
from apm_tui.journal.migrations import NewerJournalError
from apm_tui.model import Run, Workspace
from apm_tui.model.chats import CHATS
from apm_tui.project.locating import LOOKED_FOR, locate
from apm_tui.project.project import Project

_LOCK_SECONDS = 30

AnyRun = TypeVar("AnyRun", bound=Run)


def settings() -> Settings:
    try:
        return load_settings()
    except SettingsError as error:
        raise CommandError(str(error), 2) from error


def project_at(path: Path | None, run: str | None = None) -> Project:
    """Beside a workspace, its other chats are read only if `run` names them."""
    if path is not None and not os.path.isdir(path):
        raise CommandError(f"{path} is not a folder", 2)
    try:
        project = Project(locate(path), settings())
    except NewerJournalError as error:
        raise CommandError(str(error), 2) from error
    project.shows_chats = run in (CHATS, f"{CHATS}:{CHATS}")
    return project


def require_runs(project: Project, workspace: Workspace) -> None:
    if not workspace.runs:
        refused = [f"{problem.path}: {problem.message}" for problem in project.reader.files.take_problems()]
        lines = [f"no workspace in {project.root}. Looked for:", *(f"  {sign}" for sign in LOOKED_FOR), *refused]
        raise CommandError("\n".join([*lines, "Start one with `apm-tui init`, or look around with `apm-tui demo`."]), 2)


def chosen_run(runs: Sequence[AnyRun], options: Namespace) -> AnyRun:
    """The one that --run names, else the most recently active."""
    for run in runs:
        if not options.run or options.run in (run.id, run.name):
            return run
    raise CommandError(f"no run is called {options.run}; there are: {', '.join(run.id for run in runs)}", 2)


def save_journal(project: Project) -> bool:
    """Save before a command ends. Returns False, after saying why, if its marks are lost."""
    journal = project.journal
    if journal.has_unsaved and not journal.catch_up(0):
        warn(f"another program has locked the journal; waiting up to {_LOCK_SECONDS} s to save your marks")
        if not journal.catch_up(_LOCK_SECONDS):
            warn("the journal is still locked, so the last marks were not saved")
            return False
    if journal.database.notice:
        warn(journal.database.notice)
    return journal.database.is_saved
