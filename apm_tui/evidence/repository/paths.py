"""Whether a file that a log names is, or ever was, in the project."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from posixpath import basename

from apm_tui.support import limits
from apm_tui.support.git import Git

# Worktrees, live or archived, hold whole checkouts; a task's own is looked at through git.
_NEVER_SOURCE = frozenset({"worktrees", ".git", "node_modules", ".venv", "__pycache__"})
# Most projects have many files of these names, told apart by their folders.
_COMMON_STEMS = frozenset({"index", "__init__", "mod", "main", "page", "route", "layout", "readme", "types", "utils"})


def _suffix(path: str) -> str:
    """As little of a path as tells a file apart: logs name files from subfolders, and files move."""
    parts = path.lower().split("/")
    return "/".join(parts[-2:] if parts[-1].partition(".")[0] in _COMMON_STEMS and "*" not in path else parts[-1:])


def _names(paths: Iterable[str]) -> set[str]:
    return {name for path in set(paths) for name in (_suffix(path), basename(path).lower())}


def names_in_history(git: Git) -> set[str]:
    return _names(git.lines("log", "--all", "--name-only", "--format=", "--no-renames", "-m", "-z"))


def names_in_work_tree(git: Git) -> set[str]:
    deleted = set(git.lines("ls-files", "-z", "--deleted"))
    return _names(set(git.lines("ls-files", "-z", "--cached", "--others", "--exclude-standard")) - deleted)


def names_on_disk(root: Path) -> set[str] | None:
    """None where a missing file would prove nothing: no project beside the agents' files, or too large a one."""
    names: set[str] = set()
    has_project = False
    for number, (folder, folders, files) in enumerate(islice(os.walk(root), limits.FILE_COUNT + 1)):
        if number == limits.FILE_COUNT:
            return None
        folders[:] = [name for name in folders if name not in _NEVER_SOURCE]
        names |= _names(f"{folder}/{name}" for name in files)
        if not os.path.relpath(folder, root).startswith(".") or folder == str(root):
            has_project |= any(not name.lower().endswith(".md") and name[0] != "." for name in files)
    return names if has_project else None


def is_among(path: str, names: set[str]) -> bool:
    name = _suffix(path)
    return name in names or ("*" in name and any(fnmatchcase(other, name) for other in names))


def is_ignored(git: Git, path: str) -> bool:
    """Build products and secrets never reach git, so their absence says nothing."""
    folders = [
        "",
        *(f"{entry.name}/" for entry in islice(os.scandir(git.folder), 100) if entry.is_dir(follow_symlinks=False)),
    ]
    candidates = [f"./{folder}{path}" for folder in folders if not folder.startswith(".") and _is_tracked(git, folder)]
    return bool(git.ask("check-ignore", "--no-index", "--", *candidates))


def _is_tracked(git: Git, folder: str) -> bool:
    """A subfolder counts where it has ignore rules of its own, as a package of a monorepo does."""
    return not folder or (
        (git.folder / folder / ".gitignore").is_file() and not git.ask("check-ignore", "--", f"./{folder}")
    )
