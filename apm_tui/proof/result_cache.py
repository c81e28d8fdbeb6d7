"""Verdicts and runs on disk, so that unchanged code in an unchanged environment is never run twice."""

import os
from contextlib import suppress
from typing import TypeVar

from apm_tui import __version__
from apm_tui.support.folders import cache_folder
from apm_tui.support.limits import MEGABYTE
from apm_tui.support.plain import digest
from apm_tui.support.validating import from_json, to_json

_KEPT_BYTES = 64 * MEGABYTE
_KEPT_RESULTS = 2_000
Record = TypeVar("Record")


class ResultCache:
    """`scope` is all that a result depends on but the code: the check, the project and its environment."""

    def __init__(self, *scope: str) -> None:
        self._folder = cache_folder() / "results"
        self._scope = digest(__version__, *scope)

    def get(self, kind: type[Record], *key: str) -> Record | None:
        """None if there is no such result, or it is damaged: the check is then run again."""
        path = self._folder / digest(self._scope, kind.__name__, *key)
        with suppress(OSError, ValueError):
            record = from_json(kind, path.read_bytes())
            os.utime(path)
            return record
        return None

    def put(self, record: object, *key: str) -> None:
        """Call it only under the lock that queues runs. The longest unused results make room."""
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft = self._folder / "draft"
        draft.write_text(to_json(record), "utf-8")
        draft.replace(self._folder / digest(self._scope, type(record).__name__, *key))
        statuses = {path: path.stat() for path in self._folder.iterdir()}
        total = 0
        for index, path in enumerate(sorted(statuses, key=lambda path: -statuses[path].st_mtime_ns)):
            total += statuses[path].st_size
            if index and (total > _KEPT_BYTES or index >= _KEPT_RESULTS):
                path.unlink()
