"""Notices changes among many files and folders, at a cost that does not grow with their number."""

import heapq
import os
from collections import deque
from typing import NamedTuple

_NEWEST = 16  # paths that every quick poll looks at
_IN_TURN = 16  # of the other paths, at each quick poll


class Stamp(NamedTuple):
    nanoseconds: int
    size: int
    mode: int

    @property
    def seconds(self) -> float:
        return self.nanoseconds / 1e9


MISSING = Stamp(0, 0, 0)


def stamp_of(path: str) -> Stamp:
    """MISSING also where the path cannot be reached: whoever then opens it meets the error, and names it."""
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return Stamp(status.st_mtime_ns, status.st_size, status.st_mode)


class FileStamps:
    """The stamp of each path that was asked about, as of the last poll that looked at it."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._newest: list[str] = []
        self._in_turn: deque[str] = deque()
        self._is_ranked = True

    def of(self, path: str) -> Stamp:
        if (stamp := self._stamps.get(path)) is None:
            stamp = self._stamps[path] = stamp_of(path)
            self._in_turn.append(path)
            self._is_ranked = False
        return stamp

    def poll(self) -> list[str]:
        """The paths that have changed, among those that changed last and a few of the others in turn."""
        if not self._is_ranked:
            self._newest, self._is_ranked = heapq.nlargest(_NEWEST, self._stamps, key=self._last_change), True
        paths = set(self._newest)
        for _ in range(min(_IN_TURN, len(self._in_turn))):
            paths.add(self._in_turn[0])
            self._in_turn.rotate(-1)
        return self._changed_among(paths if len(self._stamps) > _NEWEST + _IN_TURN else set(self._stamps))

    def poll_all(self) -> list[str]:
        return self._changed_among(set(self._stamps))

    def _changed_among(self, paths: set[str]) -> list[str]:
        changed = {path: stamp for path in paths if (stamp := stamp_of(path)) != self._stamps[path]}
        self._stamps.update(changed)
        self._is_ranked = self._is_ranked and changed.keys() <= set(self._newest)
        return list(changed)

    def _last_change(self, path: str) -> int:
        """A file that is awaited is as new as its folder."""
        return self._stamps[path].nanoseconds or self._stamps.get(os.path.dirname(path), MISSING).nanoseconds
