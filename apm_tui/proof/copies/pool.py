"""The folder of all copies, kept within a disk limit. Use it only under the lock that queues runs."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apm_tui.proof.copies.disk import remove, size_of
from apm_tui.proof.request import NoVerdictError
from apm_tui.support.folders import cache_folder
from apm_tui.support.limits import MEGABYTE

_UNUSED_SECONDS = 14 * 86_400
_LEAST_FREE_BYTES = 64 * MEGABYTE  # with less, no copy is kept
# A copy has this file only between runs. One that lacks it was in use when we were killed.
_SIZE_FILE = ".size"


@contextmanager
def copy_folder(name: str, needed_bytes: int, limit_mb: int) -> Iterator[Path]:
    """The folder for one copy, as its last use left it. Other copies make room, the longest unused first."""
    folder, limit = cache_folder().resolve() / "copies" / name, limit_mb * MEGABYTE
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if needed_bytes > limit:
        _make_room(folder, 0, limit)
        needed_mb = -(-needed_bytes // MEGABYTE)
        raise NoVerdictError(f"a copy needs {needed_mb} MB, and the disk limit for copies is {limit_mb} MB")
    _make_room(folder, needed_bytes, limit)
    folder.mkdir(exist_ok=True)
    (folder / _SIZE_FILE).unlink(missing_ok=True)
    try:
        yield folder
    except OSError:
        remove(folder)  # the disk may be full
        raise
    finally:
        if folder.exists():
            _put_away(folder, limit)


def _put_away(folder: Path, limit: int) -> None:
    try:
        size = size_of(folder)
        (folder / _SIZE_FILE).write_text(str(size))
    except OSError:
        size = limit + 1
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        limit = 0
    if size > limit:
        remove(folder)
        size = 0
    _make_room(folder, size, limit)


def _make_room(spared: Path, needed_bytes: int, limit: int) -> None:
    last_used = {}
    for folder in list(spared.parent.iterdir()):
        size_file = folder / _SIZE_FILE
        if size_file.is_file() and size_file.read_text().isdecimal():
            last_used[folder] = size_file.stat().st_mtime
        else:
            remove(folder)
    total = needed_bytes
    for folder in sorted(last_used.keys() - {spared}, key=last_used.__getitem__, reverse=True):
        size = int((folder / _SIZE_FILE).read_text())
        if total + size > limit or time.time() - last_used[folder] > _UNUSED_SECONDS:
            remove(folder)
        else:
            total += size
