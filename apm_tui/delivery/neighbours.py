"""Whether a pane works in another project than ours."""

import os
from pathlib import Path

from apm_tui.project.locating import enclosing


def foreign_project(folder: Path, root: Path) -> Path | None:
    """The other project or repository that `folder` lies in. A worktree of ours, or a folder above, is none."""
    if not folder.is_absolute() or root.is_relative_to(folder) or folder.is_relative_to(root):
        return None
    if (top := _repository_top(folder)) is None:
        project = enclosing(folder)
        return project if project and project != root else None
    own_top = _repository_top(root)
    return None if own_top and _shared_git_folder(top) == _shared_git_folder(own_top) else top


def _repository_top(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def _shared_git_folder(top: Path) -> Path:
    """A linked worktree's .git is a file that points into the main one's, at .git/worktrees/NAME."""
    link = top / ".git"
    if not link.is_file():
        return link.resolve()
    own = (top / link.read_text("utf-8", "replace").removeprefix("gitdir:").strip()).resolve()
    return own.parent.parent if own.parent.name == "worktrees" else own
