"""Small screens that ask one thing."""

import asyncio
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from apm_tui.model import Page
from apm_tui.support.plain import one_line
from apm_tui.ui.widgets.canvas import Label, joined
from apm_tui.ui.widgets.entry_view import EntryView
from apm_tui.ui.widgets.inline import styled_inline
from apm_tui.ui.widgets.look import Look, look_of
from apm_tui.ui.widgets.rows import movement
from apm_tui.ui.widgets.text_view import TOP, Preface

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T], inherit_bindings=False):
    """A screen that gives one answer. It gets each key in order, with the action that the key has on the dashboard."""

    CSS_PATH = str(files("apm_tui.styles") / "dialogs.tcss")

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.heading = title
        self.is_finished = False
        self._is_ready = asyncio.Event()

    @property
    def look(self) -> Look:
        return look_of(self.app)

    def box(self, hint: str = "") -> Vertical:
        box = Vertical(id="box")
        box.border_title, box.border_subtitle = Content(one_line(self.heading)), Content(hint)
        return box

    def on_mount(self) -> None:
        """Textual calls this after the subclass's own."""
        self._is_ready.set()

    async def take_key(self, event: events.Key, action: str) -> None:
        """A key that comes before the dialog is mounted waits for that, and one after its answer is dropped."""
        await self._is_ready.wait()
        if not self.is_finished:
            await self.press(event, action)

    async def press(self, event: events.Key, action: str) -> None:
        raise NotImplementedError

    def finish(self, answer: T | None = None) -> None:
        """Only the first answer counts: a double click gives two."""
        if not self.is_finished:
            self.is_finished = True
            self.dismiss(answer)


class FittedView(EntryView):
    """A view as high as its text, up to the window's height less a margin."""

    def __init__(self, margin: int) -> None:
        super().__init__()
        self.margin, self.inline = margin, styled_inline

    @property
    def body_height(self) -> int:
        """The height that the view may grow to, so that text which fits is never scrolled out of view."""
        return self.app.size.height - self.margin

    def draw(self, width: int, height: int) -> list[Text]:
        most = self.body_height
        rows = len(self._rows(TOP, most + 1)) - (0 if self.lines.page.text else 1)
        self.set_height(max(1, min(rows, most)))
        return super().draw(width, height)


class Ask(Dialog[str]):
    """A question whose answers are single keys. Enter is none of them, so that nothing is confirmed by habit."""

    def __init__(self, title: str, body: Preface, answers: dict[str, str]) -> None:
        super().__init__(title)
        self.body, self.answers = FittedView(margin=5), answers
        self.body.preface = body

    def compose(self) -> ComposeResult:
        answers = [
            Text.assemble((key, f"bold {self.look.accent}"), f"\xa0{label}")
            for key, label in (self.answers | {"esc": "cancel"}).items()
        ]
        with self.box():
            yield self.body
            yield Label(joined(*answers, gap="   "), id="answers")

    async def press(self, event: events.Key, action: str) -> None:
        if event.key in self.answers:
            self.finish(event.key)
        elif event.key in ("escape", "n") or action == "quit":
            self.finish()
        elif by := movement(action, self.body.size.height):
            self.body.move(by)


class Pager(Dialog[object]):
    """Text to scroll through. Where it has entries, its answer is what the one under the cursor opens."""

    def __init__(
        self,
        title: str,
        page: Page | None = None,
        preface: Preface | None = None,
        classes: str = "wide",
        starts_at_end: bool = False,
    ) -> None:
        super().__init__(title, classes)
        self.view, self.starts_at_end = FittedView(margin=2), starts_at_end
        self.view.set_page(page or Page(label="", content=""), preface=preface or ())
        first = self.view.next_stop(0)
        self.view.cursor = -1 if first is None else first

    def compose(self) -> ComposeResult:
        with self.box("enter open  esc close" if self.view.entry else "j k scroll  esc close"):
            yield self.view

    def on_mount(self) -> None:
        if self.starts_at_end:
            self.call_after_refresh(self.view.move, movement("bottom", 1))

    async def press(self, event: events.Key, action: str) -> None:
        if by := movement(action, self.view.size.height):
            self.view.step(by)
        elif event.key == "enter":
            self.finish(self.view.entry.opens if self.view.entry else None)
        elif event.key == "escape" or action in ("quit", "help", "timeline", "show_text", "compare", "findings"):
            self.finish()


class Choice(NamedTuple):
    left: Text
    right: Text
    value: Any
    preview: Sequence[Text] = ()


Choices = list[Choice] | Callable[[str], list[Choice]]  # a function narrows them as the user types


def matching(choices: list[Choice]) -> Callable[[str], list[Choice]]:
    return lambda query: [
        each for each in choices if all(word in f"{each.left} {each.right}".lower() for word in query.lower().split())
    ]
