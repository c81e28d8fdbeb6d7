"""The text area of a note. It stands alone because Textual's is loaded only for a user who writes one."""

from textual import events
from textual.message import Message
from textual.widgets import TextArea

from apm_tui.support.plain import printable
from apm_tui.ui.widgets.editing import insert


class NoteEditor(TextArea):
    def post_message(self, message: Message) -> bool:
        if isinstance(message, events.Paste):
            insert(self, printable("\n".join(message.text.splitlines())))
            return True
        return super().post_message(message)
