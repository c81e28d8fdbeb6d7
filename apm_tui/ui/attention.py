"""Tell a user who is looking at another pane that the turn has come back."""

import os
from collections.abc import Callable

from apm_tui.config.settings import Settings
from apm_tui.model import RunView
from apm_tui.support.plain import listed, one_line, with_ascii_signs


class Attention:
    def __init__(self, settings: Settings, project_name: str, write: Callable[[str], object]) -> None:
        self.settings, self.ascii_only, self.write = settings.notify, settings.ascii, write
        self.project_name = one_line(project_name, 40)
        self._run_id = ""
        self._known_actions: set[str] = set()
        self._title = ""

    def see(self, run: RunView | None, is_complete: bool, is_relayed: bool) -> None:
        """Where messages are relayed, an arrival is no reason to ring."""
        pending = [action for action in run.actions if action.pending] if run else []
        self.set_title(listed(f"▶ {pending[0].turn}" if pending else "", self.project_name, "apm-tui"))
        if run and is_complete:
            arrived = [action for action in pending if action.key not in self._known_actions]
            if arrived and self._run_id == run.id and not is_relayed:
                self.ring(f"{self.project_name}: {arrived[0].turn}: {arrived[0].summary}")
            self._run_id, self._known_actions = run.id, {action.key for action in run.actions}

    def set_title(self, title: str) -> None:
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
