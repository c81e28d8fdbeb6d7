"""Tell a user who is looking at another pane that the turn has come back."""

import os
from collections.abc import Callable, Mapping

from apm_tui.config.settings import Notify
from apm_tui.model import Run
from apm_tui.support.plain import one_line, with_ascii_signs


class Attention:
    def __init__(self, settings: Notify, write: Callable[[str], object], ascii_only: bool) -> None:
        self.settings, self.write, self.ascii_only = settings, write, ascii_only
        self._run_id = ""
        self._known_actions: set[str] = set()
        self._asking: set[str] = set()
        self._title = ""

    def see(self, run: Run | None, is_complete: bool, is_relayed: bool) -> None:
        """Where messages are relayed, an arrival is no reason to ring."""
        pending = [action for action in run.actions if action.pending] if run else []
        self._set_title(f"▶ {pending[0].chat} · apm-tui" if pending else "apm-tui")
        if run and is_complete:
            arrived = [action for action in pending if action.key not in self._known_actions]
            if arrived and self._run_id == run.id and not is_relayed:
                self.ring(f"{arrived[0].chat}: {arrived[0].summary}")
            self._run_id, self._known_actions = run.id, {action.key for action in run.actions}

    def see_chats(self, states: Mapping[str, str]) -> None:
        asking = {chat for chat, state in states.items() if state == "needs you"}
        if new := asking - self._asking:
            self.ring(f"{min(new)} needs you")
        self._asking = asking

    def _set_title(self, title: str) -> None:
        title = with_ascii_signs(title) if self.ascii_only else title
        if self.settings.title and title != self._title:
            save = "" if self._title else "\x1b[22;0t"
            self._title = title
            self.write(f"{save}\x1b]2;{one_line(title, 80)}\x1b\\")

    def restore_title(self) -> None:
        if self._title:
            self.write("\x1b]2;\x1b\\\x1b[23;0t")
        self._title = ""

    def ring(self, message: str) -> None:
        if self.settings.bell:
            self.write("\a")
        if self.settings.desktop:
            sequence = f"\x1b]9;apm-tui: {one_line(message, 120)}\x1b\\"
            self.write(
                f"\x1bPtmux;{sequence.replace(chr(27), chr(27) * 2)}\x1b\\" if os.environ.get("TMUX") else sequence
            )
