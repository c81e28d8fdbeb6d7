"""A list to choose from, which may narrow as the user types."""

from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import Input, OptionList

from apm_tui.support.plain import printable
from apm_tui.ui.screens.dialogs import Choice, Choices, Dialog
from apm_tui.ui.widgets.canvas import Label, spread
from apm_tui.ui.widgets.editing import type_into
from apm_tui.ui.widgets.rows import movement

_LIST_KEYS = ("up", "down", "pageup", "pagedown")  # all others edit the query, where there is one


class _Row:
    """A choice as one line of whatever width the list has."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        right = self.choice.right.copy()
        right.truncate(options.max_width * 3 // 5, overflow="ellipsis")
        line = spread(self.choice.left, right, options.max_width)
        line.plain = printable(line.plain).replace("\n", " ")
        yield line


class _Preview(Label):
    def draw(self, width: int, height: int) -> list[Text]:
        return self.lines[-height:]


class Picker(Dialog[Any]):
    def __init__(self, title: str, source: Choices, hint: str = "") -> None:
        has_previews = not callable(source) and any(choice.preview for choice in source)
        super().__init__(title, "tall" if has_previews else "")
        self.source = source
        self.choices: list[Choice] = []
        self.typed = Input(placeholder=hint, id="query", compact=True, select_on_focus=False)
        self.typed.cursor_blink = False
        self.options = OptionList(id="choices", markup=False, compact=True)
        self.options.can_focus = False
        self.preview = _Preview(id="preview")
        self.preview.display = has_previews
        self._narrowed_to: str | None = None

    def compose(self) -> ComposeResult:
        with self.box("enter choose  esc close"):
            if callable(self.source):
                yield self.typed
            yield self.options
            yield self.preview

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        """As after a paste."""
        self._narrow()

    def on_option_list_option_highlighted(self) -> None:
        if self.options.highlighted is not None and self.choices:
            self.preview.show(*self.choices[self.options.highlighted].preview)

    def on_click(self, event: events.Click) -> None:
        if event.chain > 1 and "option" in event.style.meta:
            self._choose()

    async def press(self, event: events.Key, action: str) -> None:
        if event.key == "enter":
            self._choose()
        elif event.key == "escape" or (action == "quit" and not (callable(self.source) and event.is_printable)):
            self.finish()
        elif callable(self.source) and event.key not in _LIST_KEYS:
            await type_into(self.typed, event)
            self._narrow()
        elif self.choices:
            row = (self.options.highlighted or 0) + movement(action, self.options.size.height)
            self.options.highlighted = max(0, min(row, len(self.choices) - 1))

    def _narrow(self) -> None:
        if self.typed.value == self._narrowed_to:
            return
        self._narrowed_to = self.typed.value
        self.choices = self.source(self.typed.value) if callable(self.source) else self.source
        nothing = Choice(Text("Nothing matches", self.look.muted), Text(), None)
        self.options.set_options(_Row(choice) for choice in self.choices or [nothing])
        self.options.highlighted = 0 if self.choices else None

    def _choose(self) -> None:
        if self.choices:
            self.finish(self.choices[self.options.highlighted or 0].value)
