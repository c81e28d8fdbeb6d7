"""A diff to go through hunk by hunk. Its answer is the hunk or line that the user quotes."""

from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from apm_tui.model import Page
from apm_tui.support.plain import one_line
from apm_tui.ui.screens.dialogs import Dialog, FittedView
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.patch import Hunk, Line
from apm_tui.ui.widgets.rows import movement
from apm_tui.ui.widgets.text_view import TOP, Position, paragraphs


class Version(NamedTuple):
    title: str
    entries: list[Entry]


class DiffScreen(Dialog[str]):
    def __init__(self, versions: list[Version], hint: str) -> None:
        """With two versions, the key that compares goes from one to the other."""
        super().__init__(versions[0].title, "wide")
        self.versions, self.hint, self.view = versions, hint, FittedView(margin=2)
        self._show()

    def compose(self) -> ComposeResult:
        with self.box(self.hint):
            yield self.view

    def _show(self) -> None:
        nothing = paragraphs("No line has changed: the file is binary, empty, too large, or was only renamed.")
        self.view.at, self.view.cursor = TOP, 0
        self.view.set_page(Page(label="", text=""), preface=[*self.versions[0].entries] or nothing)

    def _to_hunk(self, step: int) -> None:
        hunks = self.view.stops(lambda entry: isinstance(entry.opens, Hunk))[::step]
        if hunks:
            stop = next((stop for stop in hunks if (stop - self.view.cursor) * step > 0), hunks[0])
            self.view.at, self.view.cursor = Position(stop, 0), stop
            self.view.move(0)

    async def press(self, event: events.Key, action: str) -> None:
        selected = self.view.entry.opens if self.view.entry else None
        if by := movement(action, self.view.size.height):
            self.view.step(by)
        elif action in ("next_action", "next_tab", "next_pane"):
            self._to_hunk(1)
        elif action in ("previous_tab", "previous_pane") or event.key == "N":
            self._to_hunk(-1)
        elif action == "compare":
            self.versions.reverse()
            self.query_one("#box").border_title = Content(one_line(self.versions[0].title))
            self._show()
            self.view.redraw()
        elif action == "request_changes" and isinstance(selected, Hunk | Line):
            self.finish(selected.quote)
        elif event.key == "escape" or action in ("back", "quit"):
            self.finish()
