"""The output of the user's check command, as it comes."""

import asyncio

from textual import events

from apm_tui.evidence.verification.running import Result, Verification
from apm_tui.model import Page
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets.rows import movement


class RerunScreen(Pager):
    def __init__(self, verification: Verification) -> None:
        super().__init__(verification.command)
        self.verification = verification
        self.result: Result | None = None
        self._follows = True

    def on_mount(self) -> None:
        self._timer = self.set_interval(0.1, self._show)
        self.app.run_worker(self._run())

    def on_unmount(self) -> None:
        self.verification.cancelled.set()

    async def _run(self) -> None:
        self.result = await asyncio.to_thread(self.verification.go)

    def _show(self) -> None:
        result, output = self.result, list(self.verification.lines)
        if result:
            self._timer.stop()
        self.view.set_page(Page(label="", text="\n".join([*output, "", _ending(result)]).lstrip("\n"), syntax="text"))
        self.view.move(movement("bottom", 1) if self._follows else 0)

    async def press(self, event: events.Key, action: str) -> None:
        if self.result or event.key != "enter":
            self._follows = action == "bottom"
            await super().press(event, action)


def _ending(result: Result | None) -> str:
    if result is None:
        return "Running; esc cancels."
    outcome = f"✗ Exited with {result.status}." if result.status else "✓ Passed."
    if result.no_verdict:
        return f"{'' if result.status is None else outcome} No verdict: {result.no_verdict}.".strip()
    return outcome
