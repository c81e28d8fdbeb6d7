"""Keys and pastes for Textual's text widgets, applied at once. In its queues, one could overtake another."""

from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Input

from apm_tui.support.plain import printable

if TYPE_CHECKING:
    from textual.widgets import TextArea


class QueryInput(Input):
    def post_message(self, message: Message) -> bool:
        if isinstance(message, events.Paste):
            insert(self, printable(" ".join(message.text.splitlines())))
            return True
        return super().post_message(message)


async def type_into(widget: "Input | TextArea", event: events.Key) -> None:
    if event.is_printable and event.character:
        insert(widget, event.character)
        return
    for binding in Binding.make_bindings(widget.BINDINGS):
        if binding.key == event.key:
            await widget.run_action(binding.action)
            return


def insert(widget: "Input | TextArea", text: str) -> None:
    """Put text at the cursor, in place of the selection if there is one."""
    if isinstance(widget, Input):
        widget.replace(text, *sorted(widget.selection))
    else:
        widget.replace(text, *widget.selection, maintain_selection_offset=False)
