"""Whether automatic relay is on in a project. All running dashboards and relays share the answer.

One process at a time drives: it holds a lock, which the system frees if that process is killed.
"""

import time
from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any, Literal, NamedTuple

from apm_tui.delivery.stops import Hold
from apm_tui.journal import Fact, Journal
from apm_tui.model import record
from apm_tui.support.locks import ProcessLock


@record
class RelayState:
    """What the processes tell each other. The journal keeps it: add fields only."""

    run_key: str = ""  # relay keeps to the run in which it was turned on
    started_at: float = 0
    is_paused: bool = False
    has_driver: bool = False  # still set after a driver has died, which is how that is known
    is_at_limit: bool = False
    holds: Mapping[str, Hold] = field(default_factory=dict)  # by the action's key
    due_key: str = ""  # of the action that is counting down
    due_at: float = 0
    due_is_return: bool = False


RELAY = Fact("relay", RelayState)


class RelayStatus(NamedTuple):
    mode: Literal["off", "on", "paused", "interrupted"] = "off"
    state: RelayState | None = None
    is_elsewhere: bool = False  # another process drives


class RelaySwitch:
    """Its methods raise LockError."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.is_willing = False  # this process drives, as soon as no other does
        self.is_driving = False
        self._lock = ProcessLock(journal.lock_path("relay"))

    @property
    def state(self) -> RelayState:
        return self.journal.get(RELAY) or RelayState()

    def status(self) -> RelayStatus:
        if (state := self.journal.get(RELAY)) is None:
            return RelayStatus()
        is_elsewhere = state.has_driver and not self.is_driving and self._lock.is_held_elsewhere()
        is_running = self.is_driving or is_elsewhere
        if state.is_paused:
            return RelayStatus("paused" if is_running else "off", state, is_elsewhere)
        if is_running:
            return RelayStatus("on", state, is_elsewhere)
        if state.has_driver:  # its last word may not have been loaded yet
            self.journal.catch_up(0)
        return RelayStatus("interrupted" if self.state.has_driver else "off", state)

    def turn_on(self, run_key: str, stands_by: bool = False) -> None:
        """A process that `stands_by` takes over when another one that drives has ended."""
        self.is_willing |= stands_by or not self._lock.is_held_elsewhere()
        self.tell(run_key=run_key, started_at=time.time(), is_paused=False, is_at_limit=False)
        self.take_the_lead()

    def pause(self) -> None:
        self.tell(is_paused=True, holds={}, due_key="")

    def take_the_lead(self) -> bool:
        """Become the driver if this process is willing and no other is. Returns whether it drives."""
        if self.is_willing and not self.is_driving and self._lock.acquire():
            self.is_driving = True
        if self.is_driving and not self.state.has_driver:
            self.tell(has_driver=True)
        return self.is_driving

    def leave(self) -> None:
        """End this process's part on purpose, so that the next start does not take it for a death."""
        self.is_willing = False
        if self.is_driving or self.status().mode == "interrupted":
            self.tell(has_driver=False, holds={}, due_key="")
            self.journal.catch_up(0)
        self.is_driving = False
        self._lock.release()

    def tell(self, **changes: Any) -> None:
        """Change these fields for all processes."""
        if replace(self.state, **changes) != self.journal.get(RELAY):
            self.journal.update(RELAY, lambda state: replace(state or RelayState(), **changes))
