"""Find the project that a folder belongs to."""

import os
from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.workflows import WORKFLOWS

LOOKED_FOR = tuple(workflow.LOOKS_FOR for workflow in WORKFLOWS)


def is_project(folder: Path) -> bool:
    files = Files(folder)
    return any(workflow.detect(files) for workflow in WORKFLOWS)


def locate(path: Path | None) -> Path:
    """The folder given, or else the nearest project at or above the current folder, or else the current folder."""
    if path is not None:
        folder = Path(os.path.abspath(path))
        return folder.parent if folder.name == ".apm" else folder
    return enclosing(Path.cwd()) or Path.cwd()


def enclosing(start: Path) -> Path | None:
    # A task's worktree may hold a checked-in copy of .apm/; the live one is above it.
    start = Path(str(start).partition("/.apm/worktrees/")[0])
    for folder in (start, *start.parents):
        # Further up, only a marker in the folder itself counts, or every project would claim its neighbours.
        is_marked = folder == start or any(
            os.path.isdir(folder / name) for name in (".git", ".apm", "docs/plan", "agent-output", "knowzcode")
        )
        if is_marked and is_project(folder):
            return folder
    return None
