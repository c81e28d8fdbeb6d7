"""The output of the user's check command, as it comes."""

import threading
from collections.abc import Callable

from rich.text import Text
from textual import events

from apm_tui.model import Page
from apm_tui.support.children import Child
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets.rows import movement


class RerunScreen(Pager):
    def __init__(self, title: str, child: Child, on_end: Callable[[int, str], object]) -> None:
        super().__init__(title)
        self.child, self.on_end = child, on_end
        self._status: int | None = None
        self._follows = True

    def on_mount(self) -> None:
        threading.Thread(target=self._wait, daemon=True).start()
        self._timer = self.set_interval(0.1, self._show)

    def on_unmount(self) -> None:
        self.child.cancel()

    def _wait(self) -> None:
        self._status = self.child.wait()

    def _ending(self, status: int | None) -> str:
        if status is None:
            return "Running; esc cancels."
        if self.child.is_cancelled:
            return "Cancelled."
        return f"✗ Exited with {status}." if status else "✓ Passed."

    def _show(self) -> None:
        status, output = self._status, self.child.lines.copy()
        if status is not None:
            self._timer.stop()
            if not self.child.is_cancelled:
                self.on_end(status, next((line for line in reversed(output) if line.strip()), ""))
        page = Page(label="", text="\n".join([*output, "", self._ending(status)]), syntax="text")
        self.view.set_page(page, preface=[(Text(), Text())])
        self.view.move(movement("bottom", 1) if self._follows else 0)

    async def press(self, event: events.Key, action: str) -> None:
        if self._status is None and (event.key == "escape" or action == "quit"):
            self.child.cancel()
            self.finish()
        elif self._status is not None or event.key != "enter":
            self._follows = action == "bottom"
            await super().press(event, action)
