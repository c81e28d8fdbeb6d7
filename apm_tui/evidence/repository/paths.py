"""Whether a file that a log names is, or ever was, in the project."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from apm_tui.evidence.repository.repositories import RepositoryState
from apm_tui.support import limits
from apm_tui.support.git import Git

_MOST_FOLDERS = limits.FILE_COUNT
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


def _is_among(path: str, names: set[str]) -> bool:
    name = _suffix(path)
    return name in names or ("*" in name and any(fnmatchcase(other, name) for other in names))


class HistoryNames:
    """The names of all files in any commit, read again only once a ref has moved."""

    def __init__(self) -> None:
        self._tips: set[str] = set()
        self._names: set[str] = set()

    def of(self, repositories: Sequence[RepositoryState]) -> set[str]:
        tips = {commit for repository in repositories for commit in repository.refs.values()}
        if tips != self._tips:
            listing = ("log", "--all", "--name-only", "--format=", "--no-renames", "-m", "-z")
            self._names = _names(path for repository in repositories for path in repository.git.lines(*listing))
            self._tips = tips
        return self._names


class _DiskNames(NamedTuple):
    names: set[str]
    has_project: bool  # there is more than the agents' own files
    is_whole: bool


class ProjectFiles:
    """The files of a project at one moment. An answer of None means that the project is too large to tell."""

    def __init__(self, root: Path, repositories: Sequence[RepositoryState], history: HistoryNames) -> None:
        self.root, self.repositories, self.history = root, repositories, history
        self._in_work_trees: dict[Path, set[str]] = {}
        self._ignoring_folders: dict[Path, list[str]] = {}

    def ever_had(self, path: str, checkout: Path | None) -> bool | None:
        """Whether the file is in git's history, in the project, or in the task's own checkout."""
        if self._is_listed(path, checkout) or _is_among(path, self.history.of(self.repositories)):
            return True
        return self.has_now(path, checkout)

    def has_now(self, path: str, checkout: Path | None) -> bool | None:
        """Whether the file is in the project, or in the task's own checkout."""
        if self._is_listed(path, checkout) or any(
            self._is_ignored(repository.git, path) for repository in self.repositories
        ):
            return True
        disk = self._on_disk  # with ignored files, and those of nested repositories
        if _is_among(path, disk.names) or (not disk.has_project and not self.repositories):
            return True  # with no project beside the agents' files, a missing file proves nothing
        return False if disk.is_whole or self.repositories else None

    def commit_has(self, git: Git, commit: str, path: str) -> bool:
        paths = git.lines("ls-tree", "-r", "--full-tree", "--name-only", "-z", commit)
        return basename(path) in map(basename, paths) or self._is_ignored(git, path)

    def _is_listed(self, path: str, checkout: Path | None) -> bool:
        folders = [repository.folder for repository in self.repositories]
        folders += [checkout] if checkout and folders and checkout.is_dir() else []
        return os.path.lexists(self.root / path) or any(_is_among(path, self._in_work_tree(each)) for each in folders)

    def _in_work_tree(self, folder: Path) -> set[str]:
        if folder not in self._in_work_trees:
            git = Git(folder)
            listed = set(git.lines("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
            self._in_work_trees[folder] = _names(listed - set(git.lines("ls-files", "-z", "--deleted")))
        return self._in_work_trees[folder]

    @cached_property
    def _on_disk(self) -> _DiskNames:
        names: set[str] = set()
        has_project = False
        for number, (folder, folders, files) in enumerate(os.walk(self.root)):
            if number == _MOST_FOLDERS:
                return _DiskNames(names, has_project=True, is_whole=False)
            folders[:] = [name for name in folders if name not in _NEVER_SOURCE]
            names |= _names(f"{folder}/{name}" for name in files)
            if not os.path.relpath(folder, self.root).startswith(".") or folder == str(self.root):
                has_project |= any(not name.lower().endswith(".md") and name[0] != "." for name in files)
        return _DiskNames(names, has_project, is_whole=True)

    def _is_ignored(self, git: Git, path: str) -> bool:
        """Build products and secrets never reach git, so their absence says nothing."""
        if git.folder not in self._ignoring_folders:
            self._ignoring_folders[git.folder] = _folders_with_ignore_rules(git)
        candidates = (f"./{folder}{path}" for folder in ("", *self._ignoring_folders[git.folder]))
        askable = [each for each in candidates if not _is_behind_link(git.folder, each)]
        return bool(askable) and git.holds("check-ignore", "--no-index", "--", *askable)


def _folders_with_ignore_rules(git: Git) -> list[str]:
    """The subfolders that have rules of their own, as a package of a monorepo does, and are not ignored themselves."""
    folders = (f"{file.parent.name}/" for file in git.folder.glob("[!.]*/.gitignore") if not file.parent.is_symlink())
    return [folder for folder in folders if not git.holds("check-ignore", "--no-index", "--", f"./{folder}")]


def _is_behind_link(folder: Path, path: str) -> bool:
    """Git refuses to say whether such a path is ignored."""
    return any(os.path.islink(folder / parent) for parent in Path(path).parents[:-1])
