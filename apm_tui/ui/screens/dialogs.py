"""Small screens that ask one thing."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from apm_tui.model import Page
from apm_tui.support.plain import one_line
from apm_tui.ui.widgets.canvas import Label, joined, spread
from apm_tui.ui.widgets.look import LOOKS, Look
from apm_tui.ui.widgets.rows import Rows, movement
from apm_tui.ui.widgets.text_view import Preface, TextView

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T], inherit_bindings=False):
    """The app hands it each key in order, with the name of the action that the key has on the dashboard."""

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.heading = title

    @property
    def look(self) -> Look:
        return LOOKS[self.app.theme.removeprefix("apm-")]

    def box(self, hint: str = "") -> Vertical:
        box = Vertical(id="box")
        box.border_title, box.border_subtitle = Content(one_line(self.heading)), Content(hint)
        return box

    def press(self, event: events.Key, action: str) -> bool:
        """False leaves the key to the focused widget."""
        raise NotImplementedError


class _Body(TextView):
    def draw(self, width: int, height: int) -> list[Text]:
        rows = super().draw(width, 200)
        self.set_height(max(1, min(len(rows) - 1, self.app.size.height - 5)))
        return rows


class Ask(Dialog[str]):
    """Answers are single keys. Enter is none of them, so that nothing is confirmed by habit."""

    def __init__(self, title: str, body: Preface, answers: dict[str, str]) -> None:
        super().__init__(title)
        self.body, self.answers = _Body(), answers
        self.body.preface = body

    def compose(self) -> ComposeResult:
        answers = [
            Text.assemble((key, f"bold {self.look.accent}"), f"\xa0{label}")
            for key, label in (self.answers | {"esc": "cancel"}).items()
        ]
        with self.box():
            yield self.body
            yield Label(joined(*answers, gap="   "), id="answers")

    def press(self, event: events.Key, action: str) -> bool:
        if event.key in self.answers:
            self.dismiss(event.key)
        elif event.key in ("escape", "n") or action == "quit":
            self.dismiss(None)
        elif by := movement(action, self.body.size.height):
            self.body.move(by)
        return True


class Pager(Dialog[None]):
    def __init__(
        self, title: str, page: Page | None = None, preface: Preface | None = None, classes: str = "tall"
    ) -> None:
        super().__init__(title, classes)
        self.view = TextView()
        self.view.set_page(page or Page(label="", text=""), preface=preface)

    def compose(self) -> ComposeResult:
        with self.box("j k scroll  esc close"):
            yield self.view

    def press(self, event: events.Key, action: str) -> bool:
        if by := movement(action, self.view.size.height):
            self.view.move(by)
        elif event.key in ("escape", "enter") or action in ("quit", "help", "timeline", "show_text", "compare"):
            self.dismiss(None)
        return True


class Choice(NamedTuple):
    left: Text
    right: Text
    value: Any
    preview: Sequence[Text] = ()


class _Choices(Rows[Choice]):
    empty = "Nothing matches"

    def line(self, item: Choice, width: int) -> Text:
        right = item.right.copy()
        right.truncate(width // 2, overflow="ellipsis")
        return spread(item.left, right, width)


class _Preview(Label):
    def draw(self, width: int, height: int) -> list[Text]:
        return self.lines[-height:]


def matching(choices: list[Choice]) -> Callable[[str], list[Choice]]:
    return lambda query: [
        each for each in choices if all(word in f"{each.left} {each.right}".lower() for word in query.lower().split())
    ]


class Picker(Dialog[Any]):
    """A list to choose from. Given a function instead of a list, it narrows as the user types."""

    def __init__(self, title: str, source: list[Choice] | Callable[[str], list[Choice]], hint: str = "") -> None:
        super().__init__(title, "tall")
        self.source, self.hint, self.typed = source, hint, ""
        self.choices, self.prompt, self.preview = _Choices("choices"), Label(id="query"), _Preview(id="preview")
        self.choices.on_pick = lambda again: self._choose() if again else self._show_preview()

    def compose(self) -> ComposeResult:
        with self.box("enter choose  esc close"):
            yield from [self.prompt] * callable(self.source)
            yield self.choices
            yield self.preview

    def on_mount(self) -> None:
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        self.typed = typed
        self.prompt.show(
            Text.assemble(
                ("> ", self.look.accent), typed, ("▏", self.look.accent), ("" if typed else self.hint, self.look.muted)
            )
        )
        self.choices.items, self.choices.cursor = self.source(typed) if callable(self.source) else self.source, 0
        self.choices.redraw()
        self._show_preview()

    def _show_preview(self) -> None:
        self.preview.display = any(choice.preview for choice in self.choices.items)
        self.preview.show(*(self.choices.current.preview if self.choices.current else ()))

    def _choose(self) -> None:
        if self.choices.current:
            self.dismiss(self.choices.current.value)

    def on_paste(self, event: events.Paste) -> None:
        if callable(self.source):
            self._narrow(self.typed + one_line(event.text))

    def press(self, event: events.Key, action: str) -> bool:
        if callable(self.source) and event.is_printable:
            self._narrow(self.typed + (event.character or ""))
        elif callable(self.source) and event.key in ("backspace", "ctrl+u"):
            self._narrow(self.typed[:-1] if event.key == "backspace" else "")
        elif by := movement(action, self.choices.size.height):
            self.choices.move(by)
            self._show_preview()
        elif event.key == "enter":
            self._choose()
        elif event.key == "escape" or action == "quit":
            self.dismiss(None)
        return True
