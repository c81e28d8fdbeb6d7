"""Walking, measuring and deleting folders. None of these follows a link."""

import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

_BLOCK_BYTES = 4096


def walk(top: Path, skipped_names: Collection[str] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """Everything under a folder, by its path from there. A folder comes before what it holds."""
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = sorted(os.scandir(top / folder), key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            if entry.name in skipped_names:
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            yield folder + entry.name, status
            if stat.S_ISDIR(status.st_mode):
                folders.append(f"{folder}{entry.name}/")


def bytes_on_disk(size: int) -> int:
    """About what a file of this size takes up."""
    return -(-size // _BLOCK_BYTES) * _BLOCK_BYTES


def size_of(top: Path) -> int:
    return sum(bytes_on_disk(status.st_size) for _, status in walk(top))


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def remove(path: Path) -> None:
    """Delete a file, link or folder if it is there, even one that a test has made read-only."""
    if not is_real_folder(path):
        path.unlink(missing_ok=True)
        return
    folders = [path]
    for folder in folders:
        folder.chmod(0o700)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry.path))
            else:
                os.unlink(entry.path)
    for folder in reversed(folders):
        folder.rmdir()


def parents_of(paths: Collection[str]) -> set[str]:
    """Every folder that holds one of the paths, at any depth. The top is the empty path."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders
