"""Where APM keeps its runs."""

import os
import re
from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.workflows.protocol import Watch

V04_FOLDER = "apm"  # holds the same files as v0.5's .apm/
_WORKTREES = re.compile(r"/\.apm/(?:archives/[^/]+/)?worktrees/")
OWN_KIT = "apm-tui/kit"  # as the repository in metadata.json
ARCHIVING = ".apm/archives/.archiving.json"  # exists from an archive's first step to its last


def version_in(files: Files, folder: str | None) -> str | None:
    if files.child(folder, "plan.md") or files.child(folder, "tracker.md"):
        return "1"
    return "0.5" if _has_v05_files(files, folder) else None


def _has_v05_files(files: Files, folder: str | None) -> bool:
    return bool(files.child(folder, "Implementation_Plan.md") or files.child(folder, "Memory", "Memory_Root.md"))


def run_folders(files: Files) -> dict[str, str]:
    """The folders that hold a run, each with its version of APM."""
    folders = [".apm", *files.folders(files.child(".apm", "archives"))]
    found = {folder: version for folder in folders if (version := version_in(files, folder))}
    if not found and _has_v05_files(files, V04_FOLDER):
        return {V04_FOLDER: "0.5"}
    return found


def watched(files: Files) -> list[Watch]:
    # Never all of .apm/: worktrees/ holds whole checkouts, and an archive may hold a worktrees/.
    deep = [files.child(".apm", name) for name in ("bus", "memory")]
    if V04_FOLDER in run_folders(files):
        deep.append(V04_FOLDER)
    return [Watch(".apm", False), Watch(".apm/archives", False), *(Watch(path, True) for path in deep if path)]


def home_of(folder: Path) -> Path:
    """A task's worktree may hold a checked-in copy of .apm/; the live one is in the main checkout."""
    folder = Path(_WORKTREES.split(str(folder))[0])
    folder = folder.parent if folder.name == ".apm" else folder
    top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
    return _in_main_checkout(folder, top) if top and (top / ".git").is_file() else folder


def _in_main_checkout(folder: Path, top: Path) -> Path:
    # Deferred: importing GitPython would delay every first frame, and only a linked worktree needs it.
    from apm_tui.support.git import Git, GitError

    git = Git(top)
    try:
        main = next(iter(git.worktrees()), top)
        for inner in (folder.relative_to(top), *folder.relative_to(top).parents):
            is_its_own = (top / inner / ".apm").is_dir() and not git.lines("ls-files", "--", f"{inner}/.apm")
            if is_its_own:
                break
            if (main / inner / ".apm").is_dir():
                return main / inner
    except GitError:
        pass  # the git review meets the same fault, and names it
    return folder
