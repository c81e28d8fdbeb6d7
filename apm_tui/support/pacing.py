"""How often to poll for a change that gives no event, so that polling costs next to nothing while all is quiet."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHORTEST_LIVELY_SECONDS, _SHORTEST_QUIET_SECONDS = 0.4, 5.0
_LONGEST_SECONDS = 30.0
LIVELY_SECONDS = 30  # after a change, more are likely
_LIVELY_SHARE, _QUIET_SHARE = 0.01, 0.00015  # of a core


class Pace:
    """The pause between two polls grows with the processor time that one takes."""

    def __init__(self) -> None:
        self._cost = 0.0
        self._lively_until = 0.0

    @contextmanager
    def measuring(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        cost = time.thread_time() - began
        # One dear poll, such as the first, says little about the next.
        self._cost = min(cost, 2 * self._cost or 0.001)

    def hurry(self) -> None:
        """Something has changed, so poll more often for a while."""
        self._lively_until = time.monotonic() + LIVELY_SECONDS

    @property
    def seconds(self) -> float:
        if time.monotonic() < self._lively_until:
            return min(_LONGEST_SECONDS, max(_SHORTEST_LIVELY_SECONDS, self._cost / _LIVELY_SHARE))
        return min(_LONGEST_SECONDS, max(_SHORTEST_QUIET_SECONDS, self._cost / _QUIET_SHARE))
