"""A list that draws only the rows in view, and keeps its place when its rows are replaced."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events

from apm_tui.ui.widgets.canvas import Canvas, fitted

T = TypeVar("T")


class Rows(Canvas, Generic[T]):
    empty = ""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.items: Sequence[T] = ()
        self.cursor = self.top = 0
        self.is_active = True
        self.on_pick: Callable[[bool], object] = lambda again: None  # by mouse

    def key_of(self, item: T) -> Hashable:
        return id(item)

    def line(self, item: T, width: int) -> Text:
        raise NotImplementedError

    def heading(self, width: int) -> list[Text]:
        return []

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    def replace(self, items: Sequence[T]) -> None:
        key, offset = None if self.current is None else self.key_of(self.current), self.cursor - self.top
        self.items = items
        kept = (index for index, item in enumerate(items) if self.key_of(item) == key)
        self.cursor = next(kept, max(0, min(self.cursor, len(items) - 1)))
        self.top = max(0, self.cursor - offset) if self.top else 0
        self.redraw()

    def select(self, wanted: Callable[[T], bool]) -> bool:
        index = next((index for index, item in enumerate(self.items) if wanted(item)), None)
        if index is not None:
            if not self.top <= index < self.top + self.size.height:
                self.top = max(0, index - 3)
            self.move(index - self.cursor)
        return index is not None

    def move(self, by: int) -> None:
        self.cursor = max(0, min(self.cursor + by, len(self.items) - 1))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        heading = self.heading(width)
        height -= len(heading)
        self.top = max(0, self.cursor - height + 1, min(self.top, self.cursor, len(self.items) - height))
        lines, cursor = [], "▌" if self.is_active else "▏"
        for index, item in enumerate(self.items[self.top : self.top + height], self.top):
            mark = cursor if index == self.cursor else " "
            lines.append(Text.assemble((mark, self.look.accent), fitted(self.line(item, width - 2), width - 1)))
            if index == self.cursor and self.is_active:
                lines[-1].stylize(self.look.selected, 1)
        return heading + lines or [Text(f" {self.empty}", self.look.muted)]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        index = -1 if offset is None else self.top + offset.y - len(self.heading(self.size.width))
        if self.top <= index < len(self.items):
            again = index == self.cursor and self.is_active
            self.move(index - self.cursor)
            self.on_pick(again)

    def on_mouse_scroll_down(self) -> None:
        self.move(1)
        self.on_pick(False)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
        self.on_pick(False)


def movement(action: str, page: int) -> int:
    """How far a movement action goes; 0 for any other."""
    page, far = max(1, page - 1), 10**9
    return {"down": 1, "up": -1, "page_down": page, "page_up": -page, "bottom": far, "top": -far}.get(action, 0)
