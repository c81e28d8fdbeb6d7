"""One id for exactly the code in a checkout, whether it is committed or not.

The id is that of a git tree of the whole repository, with paths from its top. A submodule's files stand in it as
ordinary files. So compare a snapshot with `of_commit(commit)`, not with the commit itself.
"""

import os
import posixpath
import re
import stat
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from apm_tui.proof.git_commands import SnapshotError, split_at_nul
from apm_tui.proof.repository import SourceRepository, repository_of
from apm_tui.proof.store import LINK_MODE, SUBMODULE_MODE, Blob, ObjectStore
from apm_tui.support.file_kinds import is_cache, is_under
from apm_tui.support.git import Git
from apm_tui.support.limits import MEGABYTE

UNCOMMITTED_BYTES = 1024 * MEGABYTE
# A folder that holds one of these is a virtual environment or a tool's cache, whatever its name.
_GENERATED_FOLDER_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")
# Left out even where it is committed: it is stale, or any run rewrites it. Other committed caches may be fixtures.
_COMMITTED_LITTER = re.compile(r"(?:^|/)(?:(?:__pycache__|\.\w+_cache|\.venv)/|\.coverage$)|\.pyc$")
# The letters that `git ls-files -v` puts before a path. Lower case means "assume unchanged".
_UNTRACKED, _CLEAN, _SPARSE = "?", "H", "S"


class Snapshots:
    """Runs none of the repository's programs, and writes only under `folder`. Faults raise OSError with the cause."""

    def __init__(self, folder: Path, checkout: Path) -> None:
        self.folder, self.checkout = folder, checkout

    @cached_property
    def repository(self) -> SourceRepository:
        return repository_of(self.checkout)

    @cached_property
    def store(self) -> ObjectStore:
        return ObjectStore(self.folder, self.repository)

    @cached_property
    def git(self) -> Git:
        """Reads snapshots and the project's commits, by id. It knows no branch, and must not write objects."""
        return Git(self.store.reading_folder)

    @cached_property
    def empty_tree(self) -> str:
        return self.store.write_tree({})

    @cached_property
    def prefix(self) -> str:
        """The checkout's path from the top of the repository; "." for the top itself."""
        return self.checkout.resolve().relative_to(self.repository.top).as_posix()

    def of_files(self, left_out: Sequence[str] = ()) -> str:
        """The files on disk, but for ignored files, caches, and the paths `left_out`, relative to the checkout."""
        self.store.prune_if_due()
        return self.store.write_tree(self._on_disk(self.repository, self._from_top(left_out)))

    def of_commit(self, commit: str, left_out: Sequence[str] = ()) -> str:
        """The id that `of_files` gives on a clean checkout of `commit`."""
        commit_id = self.repository.resolve(commit)
        if not commit_id:
            raise SnapshotError(f"there is no commit {commit}")
        skipped = self._from_top(left_out)
        blobs = self._committed(commit_id)
        return self.store.write_tree({path: blob for path, blob in blobs.items() if not is_under(path, skipped)})

    def keep(self, name: str, tree: str) -> None:
        """Keep a snapshot readable until `name` is released or given another. The others last about a week."""
        self.store.keep(name, tree)

    def release(self, name: str) -> None:
        self.store.release(name)

    def is_tracked(self, path: str) -> bool:
        """Whether the checkout's index has a file, given by its path from the top."""
        return bool(self.store.read("--literal-pathspecs", "ls-files", "--", path, files_of=self.repository))

    def _from_top(self, paths: Sequence[str]) -> list[str]:
        return [posixpath.normpath(posixpath.join(self.prefix, path)) for path in paths]

    def _committed(self, commit: str) -> dict[str, Blob]:
        blobs: dict[str, Blob] = {}
        for path, blob in self.store.blobs_in(commit).items():
            if blob.mode == SUBMODULE_MODE:
                blobs |= self._committed_submodule(path, blob)
            elif not _COMMITTED_LITTER.search(path):
                blobs[path] = blob
        return blobs

    def _committed_submodule(self, path: str, pointer: Blob) -> dict[str, Blob]:
        """A submodule that was never fetched stays a pointer to its commit."""
        if (self.repository.top / path / ".git").is_dir():
            self.store.borrow_from(repository_of(self.repository.top / path))
        if not self.store.sizes_of([pointer.id]):
            return {path: pointer}
        return _within(path, self._committed(pointer.id))

    def _on_disk(self, repository: SourceRepository, skipped: Sequence[str]) -> dict[str, Blob]:
        indexed, doubtful, untracked = self._listing(repository)
        indexed = {
            path: blob
            for path, blob in indexed.items()
            if not _COMMITTED_LITTER.search(path) and not is_under(path, skipped)
        }
        generated = {posixpath.dirname(path) for path in untracked if path.endswith(_GENERATED_FOLDER_MARKS)}
        untracked = [path for path in untracked if not is_cache(path) and not is_under(path, [*skipped, *generated])]

        submodules = {path: blob for path, blob in indexed.items() if blob.mode == SUBMODULE_MODE}
        blobs = {path: blob for path, blob in indexed.items() if path not in doubtful and path not in submodules}
        changed = _storable(repository.top, [*(path for path in doubtful if path in indexed), *untracked])
        written = self.store.write_files(repository, changed)
        if "core.filemode=false" in repository.settings:
            written = {path: Blob(indexed.get(path, blob).mode, blob.id) for path, blob in written.items()}
        # Git finds a folder's files unchanged even through a link that has taken the folder's place.
        links = [path for path, blob in written.items() if blob.mode == LINK_MODE]
        blobs = {path: blob for path, blob in blobs.items() if not is_under(path, links)} | written

        # Git lists a repository that is no submodule as one path with a slash.
        for path in [*submodules, *(path.removesuffix("/") for path in untracked if path.endswith("/"))]:
            if (repository.top / path / ".git").exists():
                blobs |= self._inner_repository(repository, path, skipped)
            elif path in submodules and (repository.top / path).is_dir():
                blobs |= self._committed_submodule(path, submodules[path])
        return blobs

    def _inner_repository(self, outer: SourceRepository, path: str, skipped: Sequence[str]) -> dict[str, Blob]:
        inner = repository_of(outer.top / path)
        if inner.common_folder == outer.common_folder:
            return {}  # a linked worktree holds another task's code
        self.store.borrow_from(inner)
        inside = [each.removeprefix(f"{path}/") for each in skipped if each.startswith(f"{path}/")]
        return _within(path, self._on_disk(inner, inside))

    def _listing(self, repository: SourceRepository) -> tuple[dict[str, Blob], set[str], list[str]]:
        """The index's files, those of them that may differ on disk, and the untracked ones."""
        options = ["--stage", "--modified", "--others", "--exclude-standard", "-x", "node_modules/", "-x", ".venv/"]
        if repository.common_folder and (excludes := repository.common_folder / "info/exclude").is_file():
            options.append(f"--exclude-from={excludes}")
        indexed, doubtful, untracked = {}, set(), []
        for record in split_at_nul(self.store.read("ls-files", "-z", "-v", *options, files_of=repository)):
            letter, rest = record[0], record[2:]
            if letter == _UNTRACKED:
                untracked.append(rest)
                continue
            details, path = rest.split("\t", 1)
            indexed[path] = Blob(*details.split()[:2])
            is_outside_sparse_checkout = letter.upper() == _SPARSE and not os.path.lexists(repository.top / path)
            if letter != _CLEAN and not is_outside_sparse_checkout:
                doubtful.add(path)
        return indexed, doubtful, untracked


def _within(folder: str, blobs: dict[str, Blob]) -> dict[str, Blob]:
    return {f"{folder}/{path}": blob for path, blob in blobs.items()}


def _storable(top: Path, paths: Sequence[str]) -> list[str]:
    """Those of the paths that are files or links now. Raises SnapshotError if they are too large together."""
    folders = {top / posixpath.dirname(path) for path in paths}
    behind_a_link = {folder for folder in folders if os.path.realpath(folder) != str(folder)}
    sizes = {}
    for path in paths:
        try:
            status = (top / path).lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        if (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)) and (top / path).parent not in behind_a_link:
            sizes[path] = status.st_size
    if sum(sizes.values()) > UNCOMMITTED_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        limit = UNCOMMITTED_BYTES // MEGABYTE
        raise SnapshotError(f"the uncommitted files hold more than {limit} MB; the largest is {largest}")
    return list(sizes)
