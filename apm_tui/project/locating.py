"""Find the project that a folder belongs to."""

import os
from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.chats.git_folders import main_checkout

LOOKED_FOR = tuple(f"{workflow.looks_for} ({workflow.name})" for workflow in WORKFLOWS)

_MARKERS = (".git", *(marker for workflow in WORKFLOWS for marker in workflow.markers))


def is_project(folder: Path) -> bool:
    files = Files(folder)
    return any(workflow.detect(files) for workflow in WORKFLOWS)


def locate(path: Path | None) -> Path:
    """The workspace that `locate_workspace` finds, or else the main checkout of the git repository there."""
    folder = locate_workspace(path)
    return folder if is_project(folder) else main_checkout(folder) or folder


def locate_workspace(path: Path | None) -> Path:
    """The folder given, or else the nearest project at or above the current folder, or else the current folder."""
    if path is not None:
        return _home_of(Path(os.path.abspath(path)))
    return enclosing(Path.cwd()) or Path.cwd()


def enclosing(start: Path) -> Path | None:
    start = _home_of(start)
    for folder in (start, *start.parents):
        # Further up, only a marker in the folder itself counts, or every project would claim its neighbours.
        is_marked = folder == start or any(os.path.isdir(folder / name) for name in _MARKERS)
        if is_marked and is_project(folder):
            return folder
    return None


def _home_of(folder: Path) -> Path:
    for workflow in WORKFLOWS:
        folder = workflow.home_of(folder)
    return folder
