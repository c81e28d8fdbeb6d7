"""A few lines for the user to write."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import TextArea

from apm_tui.ui.screens.dialogs import Dialog
from apm_tui.ui.widgets.canvas import Label


class _Editor(TextArea):
    # Handled here rather than by the screen, so that it comes after the letters typed before it.
    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", "escape", "ctrl+j"):
            event.prevent_default()
            event.stop()
            if event.key == "ctrl+j":
                self.insert("\n")
            elif self.screen.is_current:
                self.screen.dismiss(self.text.strip() if event.key == "enter" else None)


class Note(Dialog[str]):
    def __init__(self, title: str, about: str, text: str, verb: str) -> None:
        super().__init__(title)
        self.about, self.verb = about, verb
        self.editor = _Editor(text, compact=True, highlight_cursor_line=False)
        self.editor.cursor_blink = False

    def compose(self) -> ComposeResult:
        with self.box(f"enter {self.verb}  esc cancel"):
            yield Label(Text(self.about, self.look.muted), id="about")
            yield self.editor

    def on_mount(self) -> None:
        self.set_focus(self.editor)
        self.editor.move_cursor(self.editor.document.end)

    def press(self, event: events.Key, action: str) -> bool:
        return False
