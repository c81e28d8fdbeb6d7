"""A list to choose from, which may narrow as the user types."""

from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from apm_tui.ui.screens.dialogs import Choice, Choices, Dialog
from apm_tui.ui.widgets.canvas import Label, spread
from apm_tui.ui.widgets.editing import QueryInput, type_into
from apm_tui.ui.widgets.rows import Rows, movement

_LIST_KEYS = ("up", "down", "pageup", "pagedown")  # all others edit the query, where there is one


class _ChoiceRows(Rows[Choice]):
    empty = "Nothing matches"

    def __init__(self, share_of_window: float) -> None:
        super().__init__("choices")
        self.share_of_window = share_of_window

    def line(self, item: Choice, width: int) -> Text:
        right = item.right.copy()
        right.truncate(width * 3 // 5, overflow="ellipsis")
        return spread(item.left, right, width)

    def fit_height(self) -> None:
        self.set_height(max(1, min(len(self.items), int(self.app.size.height * self.share_of_window))))

    def draw(self, width: int, height: int) -> list[Text]:
        self.fit_height()
        return super().draw(width, height)

    def is_second_click(self, event: events.Click, index: int) -> bool:
        return event.chain > 1


class _Preview(Label):
    def draw(self, width: int, height: int) -> list[Text]:
        return self.lines[-height:]


class Picker(Dialog[Any]):
    def __init__(self, title: str, source: Choices, hint: str = "") -> None:
        has_previews = not callable(source) and any(choice.preview for choice in source)
        super().__init__(title, "tall" if has_previews else "")
        self.source = source
        self.choices: list[Choice] = []
        self.typed = QueryInput(placeholder=hint, id="query", compact=True, select_on_focus=False)
        self.typed.cursor_blink = False
        self.rows = _ChoiceRows(0.3 if has_previews else 0.75)
        self.rows.on_pick = lambda again: self._choose() if again else self._show_preview()
        self.preview = _Preview(id="preview")
        self.preview.display = has_previews
        self._narrowed_to: str | None = None

    def compose(self) -> ComposeResult:
        with self.box("enter choose  esc close"):
            if callable(self.source):
                yield self.typed
            yield self.rows
            yield self.preview

    def on_mount(self) -> None:
        if callable(self.source):
            self.set_focus(self.typed)
        self._narrow()

    def on_input_changed(self) -> None:
        """A paste changes the query without a key."""
        self._narrow()

    async def press(self, event: events.Key, action: str) -> None:
        self._narrow()
        if event.key == "enter":
            self._choose()
        elif event.key == "escape" or (action == "quit" and not (callable(self.source) and event.is_printable)):
            self.finish()
        elif callable(self.source) and event.key not in _LIST_KEYS:
            await type_into(self.typed, event)
            self._narrow()
        else:
            self.rows.move(movement(action, self.rows.size.height))
            self._show_preview()

    def _narrow(self) -> None:
        if self.typed.value == self._narrowed_to:
            return
        self._narrowed_to = self.typed.value
        self.choices = self.source(self.typed.value) if callable(self.source) else self.source
        self.rows.items, self.rows.cursor, self.rows.top = self.choices, 0, 0
        self.rows.fit_height()
        self.rows.redraw()
        self._show_preview()

    def _show_preview(self) -> None:
        if self.rows.current:
            self.preview.show(*self.rows.current.preview)

    def _choose(self) -> None:
        if self.rows.current:
            self.finish(self.rows.current.value)
