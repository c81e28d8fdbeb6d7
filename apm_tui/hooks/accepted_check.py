"""Whether a folder may have an accepted check, told without the journal's own code, which is slow to import."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest

_LOCK_WAIT_SECONDS = 2
_QUERY = "SELECT 1 FROM facts WHERE scope = '' AND name = 'accepted check'"


def may_have_accepted_check(folder: Path) -> bool:
    """Whether a journal holds a check for the folder or one above it, in this worktree or the main one.

    Raises sqlite3.Error for such a journal that stays locked or can't be read.
    """
    places = [folder, *_same_folder_in_main_worktrees(folder)]
    roots = dict.fromkeys(os.path.realpath(root) for place in places for root in (place, *place.parents))
    journals = (state_folder() / f"{digest(root)}.sqlite" for root in roots)
    return any(_holds_check(journal) for journal in journals if journal.exists())


def _same_folder_in_main_worktrees(folder: Path) -> list[Path]:
    """A linked worktree's .git is a file. It names a folder whose `commondir` leads to the main worktree's .git."""
    found = []
    for top in (folder, *folder.parents):
        if own := _path_in(top / ".git", prefix=b"gitdir: "):
            if common := _path_in(own / "commondir"):
                found.append(common.parent / folder.relative_to(top))
    return found


def _path_in(file: Path, prefix: bytes = b"") -> Path | None:
    if not os.path.isfile(file):
        return None
    with file.open("rb") as opened:
        named = os.fsdecode(opened.readline(4096).removeprefix(prefix).rstrip(b"\r\n"))
    return Path(os.path.realpath(file.parent / named))


def _holds_check(journal: Path) -> bool:
    address = f"{journal.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=_LOCK_WAIT_SECONDS)) as connection:
        return connection.execute(_QUERY).fetchone() is not None
