"""The output of the user's check command, as it comes."""

import threading
from collections import deque
from collections.abc import Callable

from rich.text import Text
from textual import events

from apm_tui.evidence.rerun import Rerun
from apm_tui.model import Page
from apm_tui.ui.screens.dialogs import Pager

_KEPT_LINES = 2_000


class RerunScreen(Pager):
    def __init__(self, title: str, rerun: Rerun, on_end: Callable[[int, str], object]) -> None:
        super().__init__(title)
        self.rerun, self.on_end = rerun, on_end
        self._output: deque[str] = deque(maxlen=_KEPT_LINES)
        self._status: int | None = None
        self._follows = True

    def on_mount(self) -> None:
        threading.Thread(target=self._collect, daemon=True).start()
        self._timer = self.set_interval(0.1, self._show)

    def on_unmount(self) -> None:
        self.rerun.cancel()

    def _collect(self) -> None:
        for line in self.rerun.lines():
            self._output.append(line)
        self._status = self.rerun.exit_status()

    def _show(self) -> None:
        status, output = self._status, self._output.copy()
        ending = (
            "Running; esc cancels." if status is None else "✓ Passed." if status == 0 else f"✗ Exited with {status}."
        )
        if status is not None:
            self._timer.stop()
            if self.rerun.cancelled:
                ending = "Cancelled."
            else:
                self.on_end(status, next((line for line in reversed(output) if line.strip()), ""))
        self.view.set_page(
            Page(label="", text="\n".join([*output, "", ending]), syntax="text"), preface=[(Text(), Text())]
        )
        self.view.move(10**9 if self._follows else 0)

    def press(self, event: events.Key, action: str) -> bool:
        if self._status is None and (event.key == "escape" or action == "quit"):
            self.rerun.cancel()
            self.dismiss(None)
        elif self._status is not None or event.key != "enter":
            self._follows = action == "bottom"
            super().press(event, action)
        return True
