"""A few lines for the user to write."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from apm_tui.ui.screens.dialogs import Dialog
from apm_tui.ui.widgets.canvas import Label
from apm_tui.ui.widgets.editing import insert, type_into


class Note(Dialog[str]):
    def __init__(
        self, title: str, about: str, text: str, verb: str, is_selected: bool = False, classes: str = ""
    ) -> None:
        from apm_tui.ui.widgets.note_editor import NoteEditor  # loaded with the first note

        super().__init__(title, classes)
        self.about, self.verb, self.is_selected = about, verb, is_selected
        self.editor = NoteEditor(text, compact=True, highlight_cursor_line=False)
        self.editor.cursor_blink = False

    def compose(self) -> ComposeResult:
        with self.box(f"enter {self.verb}  esc cancel"):
            yield Label(Text(self.about, self.look.muted), id="about")
            yield self.editor

    def on_mount(self) -> None:
        self.set_focus(self.editor)
        self.editor.move_cursor(self.editor.document.end, select=self.is_selected)

    async def press(self, event: events.Key, action: str) -> None:
        if event.key == "enter":
            self.finish(self.editor.text.strip())
        elif event.key == "escape":
            self.finish()
        elif event.key == "ctrl+j":
            insert(self.editor, "\n")
        else:
            await type_into(self.editor, event)
