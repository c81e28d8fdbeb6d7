"""Polls the bound panes, for as long as any of them may have changed."""

import time
from collections.abc import Mapping

from apm_tui.delivery.bindings import ENDED, Bindings, ChatStatus
from apm_tui.model import RunView
from apm_tui.multiplexers.protocol import MultiplexerError

_QUIET_AFTER_SECONDS = 12  # Linux notes a terminal's output only once in eight seconds
_SILENT_FOR_GOOD_SECONDS = 86_400


class PanePoller:
    """Use it from one thread."""

    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self.chats: Mapping[str, ChatStatus] = {}
        self.turn_ended_at: dict[str, float] = {}  # by chat: when it was last seen at work, once it is idle again
        self._working: dict[str, tuple[float, float]] = {}  # by chat: when it was first and last seen at work
        self._lost: set[str] = set()  # chats whose pane has closed
        self._polled_at = 0.0

    def poll(self, run: RunView | None, is_urgent: bool = False) -> bool:
        """Returns whether any chat's status has changed."""
        if run:
            self.bindings.follow_handoffs(run)
        bound, now = self.bindings.all(), time.time()
        is_quiet = self._polled_at > self.bindings.last_output_at() + _QUIET_AFTER_SECONDS
        if bound.keys() == self.chats.keys() and (not bound or (is_quiet and not is_urgent)):
            return False
        try:
            chats = self.bindings.statuses()
            self._lost = (self._lost | (bound.keys() & self.chats.keys())) - chats.keys()
        except MultiplexerError:
            chats = dict.fromkeys(bound, ChatStatus("unknown"))
        self._polled_at = now
        self._note_turns(chats, now)
        has_changed, self.chats = chats != self.chats, chats
        return has_changed

    def with_lost_chats(self, run: RunView) -> Mapping[str, ChatStatus]:
        """The statuses, and the chats whose pane closed while they still had a message to answer."""
        waited_for = {action.chat for action in run.actions if action.progress == "delivered"}
        waited_for |= {action.agent for action in run.actions if run.open_return(action)}
        return {**dict.fromkeys(self._lost & waited_for, ChatStatus("unknown", ENDED)), **self.chats}

    def stalled(self, run: RunView, limit_seconds: float) -> dict[str, float]:
        """For each chat that has been at work for too long with no sign of progress, how many seconds."""
        progress = {name: first_seen for name, (first_seen, _) in self._working.items()}
        for name, activity in run.activities.items():
            if name in progress or (activity.doing and name not in self.chats):
                progress[name] = max(progress.get(name, 0), activity.progress_at)
        silences = {name: time.time() - at for name, at in progress.items()}
        return {name: gap for name, gap in silences.items() if limit_seconds < gap < _SILENT_FOR_GOOD_SECONDS}

    def _note_turns(self, chats: Mapping[str, ChatStatus], now: float) -> None:
        for name in [*chats, *self._working]:
            state = chats[name].state if name in chats else "unknown"
            if state == "working":
                self._working[name] = (self._working.get(name, (now, now))[0], now)
            elif (seen := self._working.pop(name, None)) and state == "idle":
                self.turn_ended_at[name] = seen[1]
