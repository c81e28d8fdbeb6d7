"""Keys for Textual's text widgets, applied at once. Through its queues, an edit key could overtake the letters."""

from textual import events
from textual.binding import Binding
from textual.widgets import Input, TextArea


async def type_into(widget: Input | TextArea, event: events.Key) -> None:
    if event.is_printable and event.character:
        insert(widget, event.character)
        return
    for binding in Binding.make_bindings(widget.BINDINGS):
        if binding.key == event.key:
            await widget.run_action(binding.action)
            return


def insert(widget: Input | TextArea, text: str) -> None:
    """In place of the selection, if there is one."""
    if isinstance(widget, Input):
        widget.replace(text, *sorted(widget.selection))
    else:
        widget.replace(text, *widget.selection, maintain_selection_offset=False)
