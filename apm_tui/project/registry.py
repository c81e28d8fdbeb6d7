"""The projects that the user has opened. Each is one file that holds its path, so processes need no lock.

Listing and forgetting do not touch a known project's own folder, which may be on a mount that hangs.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest

_SUFFIX = ".path"


def registry_folder() -> Path:
    return state_folder() / "projects"


def remember(root: Path) -> None:
    """Add a project by its real path. Where the state folder can't be written, the journal tells the user so."""
    with suppress(OSError):
        if not (entry := _entry_of(root)).exists() or _root_in(entry) != root:
            write_privately(entry, os.fsencode(root))


def forget(root: Path) -> bool:
    """Take a project off the list, and leave its journal. Returns False if it was not known. Raises OSError."""
    try:
        _entry_of(root).unlink()
    except FileNotFoundError:
        return False
    return True


def known_roots() -> list[Path]:
    """The known projects, by path. Raises OSError."""
    try:
        entries = [entry for entry in registry_folder().iterdir() if entry.suffix == _SUFFIX]
    except FileNotFoundError:
        return []
    return sorted(filter(None, map(_root_in, entries)))


def write_privately(path: Path, content: bytes) -> None:
    """Replace a file in one step, with one that only the user can read. Raises OSError."""
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.touch(mode=0o600)
        draft.write_bytes(content)
        draft.replace(path)


def _entry_of(root: Path) -> Path:
    return registry_folder() / f"{digest(str(root))}{_SUFFIX}"


def _root_in(entry: Path) -> Path | None:
    """None for an entry that was forgotten just now, or that a power cut has left empty or damaged."""
    try:
        root = Path(os.fsdecode(entry.read_bytes()))
    except FileNotFoundError:
        return None
    return root if _entry_of(root) == entry else None
