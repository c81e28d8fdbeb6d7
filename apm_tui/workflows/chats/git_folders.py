"""Where a repository's checkouts lie, read from git's own files so that the first frame starts no process."""

import os
from pathlib import Path
from typing import NamedTuple


class GitFolders(NamedTuple):
    top: Path  # of the checkout
    own: Path  # holds its HEAD and its index
    common: Path  # holds the branches; it differs from `own` in a linked worktree


def git_folders(top: Path) -> GitFolders | None:
    """None unless `top` is the top of a checkout."""
    own = top / ".git"
    if pointer := _first_line(own):
        own = Path(os.path.realpath(top / pointer.removeprefix("gitdir: ")))
    if not os.path.isfile(own / "HEAD"):
        return None
    return GitFolders(top, own, Path(os.path.realpath(own / _first_line(own / "commondir"))))


def main_checkout(folder: Path) -> Path | None:
    """The top of the repository that holds a folder. From a linked worktree, that of the checkout it was made from."""
    folder = Path(os.path.realpath(folder))
    found = next(filter(None, map(git_folders, (folder, *folder.parents))), None)
    if found and found.own != found.common and found.common.name == ".git":
        return found.common.parent
    return found.top if found else None


def branch_of(folders: GitFolders) -> str:
    """Empty on a detached head. During a rebase, the branch that is being rebased."""
    for name in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
        if branch := _first_line(folders.own / name).partition("refs/heads/")[2]:
            return branch
    return ""


def unfinished_operation(folders: GitFolders) -> str:
    """What git has stopped in the middle of, such as "rebase"; else empty."""
    marks = {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge"}
    return next((operation for name, operation in marks.items() if os.path.exists(folders.own / name)), "")


def head_before_rebase(folders: GitFolders) -> str:
    """Empty unless a rebase is in progress."""
    return _first_line(folders.own / "rebase-merge/orig-head") or _first_line(folders.own / "rebase-apply/orig-head")


def _first_line(path: Path) -> str:
    """Empty where there is no such file. If it cannot be read, git will say so when it is asked."""
    try:
        return os.fsdecode(path.read_bytes().partition(b"\n")[0]).strip() if path.is_file() else ""
    except OSError:
        return ""
