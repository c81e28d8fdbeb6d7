"""Notices a change in a checkout from the state of its files alone, since git gives no event."""

import os
import posixpath
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from apm_tui.support.file_kinds import is_cache, is_under
from apm_tui.support.git import Git
from apm_tui.support.keys_first import give_way

_REF_FILES = ("HEAD", "packed-refs", "reftable/tables.list", "shallow", "config")
_MOST_LISTINGS = 3  # in one look, while files keep appearing


class CheckoutState:
    """Use it from one thread. `left_out` are paths, from `folder`, whose changes do not count."""

    def __init__(self, folder: Path, left_out: Sequence[str] = ()) -> None:
        self.folder, self.left_out = folder.resolve(), left_out
        self._links: list[int | None] = []
        self._git = Git(self.folder)
        self._files: list[str] = []
        self._folders: list[str] = []  # and whatever else decides which files git lists
        self._listed_at: tuple[int, int] | None = None

    def state(self, with_files: bool = True) -> Hashable:
        """A value that differs once refs, HEAD, worktrees or, if asked for, files that are not ignored have changed.

        It starts no child process while nothing changes. Raises GitError.
        """
        links = [_identity(folder / ".git") for folder in (self.folder, *self.folder.parents)]
        if links != self._links:
            git = Git(self.folder)
            _ = git.common_folder  # a fault is raised here, so that the next look tries again
            self._git, self._links, self._listed_at = git, links, None
        return _fingerprint(self._ref_paths()), self._files_state() if with_files else None

    def paths(self) -> list[str]:
        """The paths of the checkout's refs, files and folders. Raises GitError."""
        self.state()
        return [*self._ref_paths(), *self._files, *self._folders]

    def _ref_paths(self) -> Iterator[str]:
        """Git moves a ref by renaming a new file over it, which changes the time of its folder."""
        if (common := self._git.common_folder) is None:
            return
        yield str(common / "worktrees")
        for git_folder in (common, *sorted(common.glob("worktrees/*"))):
            yield from (os.path.join(git_folder, name) for name in (*_REF_FILES, "gitdir"))
        for kind in ("heads", "remotes"):
            yield from (folder for folder, _, _ in os.walk(common / "refs" / kind))

    def _files_state(self) -> int:
        # A listing counts once all that it names was looked at before it, or a file could appear in between unseen.
        for _ in range(_MOST_LISTINGS):
            now = _fingerprint(self._files), _fingerprint(self._folders)
            if now == self._listed_at:
                break
            self._files, self._folders = self._listing()
            self._listed_at = now
        return now[0]

    def _listing(self) -> tuple[list[str], list[str]]:
        is_plain = self._git.top is None or (self._git.top != self.folder and self._git.holds("check-ignore", "."))
        top = self.folder if is_plain else self._git.top or self.folder
        left_out = [os.path.normpath(self.folder / path) for path in self.left_out]
        files, folders = _walked(str(top), left_out) if is_plain else _listed_by_git(Git(top), left_out)
        return sorted(files), sorted(folders)


def _listed_by_git(git: Git, left_out: Sequence[str]) -> tuple[set[str], set[str]]:
    """The files that are not ignored, and the paths that change when another appears."""

    def listed(*options: str) -> set[str]:
        names = git.lines("ls-files", "-z", "--exclude-standard", "-x", "node_modules/", "-x", ".venv/", *options)
        paths = (f"{git.folder}/{name}".removesuffix("/") for name in names if not is_cache(name))
        return {path for path in paths if not is_under(path, left_out)}

    files = listed("--cached", "--others")
    folders = {str(git.folder)}
    for path in files:
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    # A folder that is empty, or holds only ignored files, may get another file too.
    for path in listed("--others", "--directory") - files:
        folders |= _walked(path, left_out)[1]
    git_paths = git.lines("rev-parse", "--git-path", "index", "--git-path", "info/exclude")
    folders |= {os.path.join(git.folder, path) for path in git_paths}
    for inner in [path for path in files if os.path.isdir(path) and not os.path.islink(path)]:
        files.remove(inner)
        folders.add(inner)
        is_repository = os.path.lexists(f"{inner}/.git") and Git(Path(inner)).top == Path(inner)
        if is_repository:  # a submodule, or one that was cloned here
            inner_files, inner_folders = _listed_by_git(Git(Path(inner)), left_out)
            files, folders = files | inner_files, folders | inner_folders
    return files, folders


def _walked(top: str, left_out: Sequence[str]) -> tuple[set[str], set[str]]:
    """The files and the folders under `top`, but for caches."""
    files, folders = set(), set()
    for folder, subfolders, names in os.walk(top):
        folders.add(folder)
        subfolders[:] = [
            name
            for name in subfolders
            if name != ".git" and not is_cache(f"{name}/") and not is_under(f"{folder}/{name}", left_out)
        ]
        files |= {f"{folder}/{name}" for name in names if not is_cache(name)}
    return {path for path in files if not is_under(path, left_out)}, folders


def _identity(path: Path) -> int | None:
    try:
        return path.lstat().st_ino
    except OSError:
        return None


def _fingerprint(paths: Iterable[str]) -> int:
    combined = 0
    for path in paths:
        give_way()
        try:
            status = os.lstat(path)
        except OSError:
            continue
        combined = hash((combined, path, status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
    return combined
