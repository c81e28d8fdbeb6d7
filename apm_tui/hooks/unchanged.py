"""Remembers that a project held no claim, so that a turn which changes no file need not load the engine."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from apm_tui.support.folders import cache_folder
from apm_tui.support.plain import digest

MOST_PATHS = 10_000  # looking at more would save little time
_CLOCK_TICK_SECONDS = 0.01  # a file's time may be this far behind the clock


def remember_no_claim(folder: str, paths: Sequence[str], read_at: float) -> None:
    """`paths` are the files and folders of which a new claim must change at least one."""
    if len(paths) <= MOST_PATHS and (changed_at := _last_change(paths)) < read_at - _CLOCK_TICK_SECONDS:
        _record_of(folder).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _record_of(folder).write_text(json.dumps([changed_at, paths]))


def still_holds_no_claim(folder: str) -> bool:
    """Whether the project of a chat in this folder is as it was when it held no claim."""
    try:
        changed_at, paths = json.loads(_record_of(folder).read_text())
    except (OSError, ValueError):  # there is no record, or another hook is writing it
        return False
    return bool(_last_change(paths) == changed_at)


def _record_of(folder: str) -> Path:
    return cache_folder() / "no-claim" / f"{digest(folder)}.json"


def _last_change(paths: Iterable[str]) -> float:
    return max(map(_changed_at, paths), default=0)


def _changed_at(path: str) -> float:
    try:
        return os.stat(path).st_ctime
    except OSError:
        return 0  # if it was deleted, its folder has changed
