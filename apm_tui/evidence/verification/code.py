"""The exact code in a checkout, committed or not."""

import hashlib
import os
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from apm_tui.support import limits
from apm_tui.support.file_kinds import is_cache, is_under
from apm_tui.support.git import Git, all_but
from apm_tui.support.plain import digest

_HASHED_BYTES = 32 * limits.MEGABYTE  # a larger file is known by its size and time
_SUBMODULE = "160000"  # its mode in the index


class Code(NamedTuple):
    files: dict[str, str]  # a hash for each path
    tracked: frozenset[str]
    commit: str  # with + after it if changes are not committed

    def hash(self, but: Collection[str]) -> str:
        return digest(*(f"{path} {self.files[path]}" for path in sorted(self.files) if path not in but))

    def differences(self, other: "Code") -> list[str]:
        return sorted({path for path, _ in self.files.items() ^ other.files.items()})


def code_in(folder: Path, bookkeeping: Sequence[str]) -> Code:
    git = Git(folder)
    if git.top is None:
        return Code({path: _stamp(folder / path) for path in _walk(folder, bookkeeping)}, frozenset(), "")
    entries = [line.split(None, 3) for line in git.lines("ls-files", "-z", "--stage", *all_but(bookkeeping))]
    files = {path: blob for _, blob, _, path in entries if not is_cache(path)}
    tracked = frozenset(files)
    changed = [path for path in git.uncommitted(bookkeeping) if not is_cache(path)]
    # What is staged may differ from the file on disk, even where that equals the last commit.
    for path in {
        *changed[: limits.FILE_COUNT],
        *(path for mode, _, _, path in entries if mode == _SUBMODULE),
        *git.lines("diff", "--cached", "--name-only", "--relative", "-z", *all_but(bookkeeping)),
    }:
        files.pop(path, None)
        if os.path.lexists(folder / path):
            files[path] = _blob_name(folder / path)
    commit = git.ask("rev-parse", "--short", "HEAD") or ""
    return Code(files, tracked, f"{commit}+" if changed else commit)


def _blob_name(path: Path) -> str:
    """Git's own hash, so that committing a file does not change it."""
    try:
        if path.is_symlink() or (path.is_file() and path.stat().st_size <= _HASHED_BYTES):
            data = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
            return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
    except OSError:
        return "unreadable"
    return code_in(path, ()).hash(()) if (path / ".git").exists() else _stamp(path)


def _stamp(path: Path) -> str:
    try:
        return f"{path.lstat().st_size} {path.lstat().st_mtime_ns}"
    except OSError:
        return "unreadable"


def _walk(root: Path, bookkeeping: Sequence[str]) -> list[str]:
    paths = []
    for folder, folders, files in islice(os.walk(root), limits.FILE_COUNT):
        inside = "" if folder == str(root) else f"{os.path.relpath(folder, root)}/"
        folders[:] = [name for name in folders if not is_cache(f"{name}/") and not is_under(inside + name, bookkeeping)]
        paths += [inside + name for name in files if not is_cache(name)]
    return paths
