"""A list that draws only the rows in view, and keeps its place when its rows are replaced."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events

from apm_tui.ui.widgets.canvas import Canvas, fitted, joined

T = TypeVar("T")


class Rows(Canvas, Generic[T]):
    empty = ""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.items: Sequence[T] = ()
        self.cursor = self.top = 0
        self.is_active = True
        self._title, self._remark = Text(), Text()
        self._row_items: list[int] = []
        self.on_pick: Callable[[bool], object] = lambda again: None  # by mouse

    def key_of(self, item: T) -> Hashable:
        return id(item)

    def line(self, item: T, width: int) -> Text:
        raise NotImplementedError

    def heading(self, width: int) -> list[Text]:
        return []

    def below(self, item: T, width: int) -> Text | None:
        """A second row, for an item that has one."""
        return None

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
        self.cursor_moved()

    def cursor_moved(self) -> None:
        self.redraw()

    def fitted_line(self, index: int, width: int) -> Text:
        return fitted(self.line(self.items[index], width - 2), width - 1)

    def draw(self, width: int, height: int) -> list[Text]:
        heading = self.heading(width)
        height -= len(heading)
        self.top = max(0, self.cursor - height + 1, min(self.top, self.cursor, len(self.items) - height))
        rows = self._rows(width, height)
        while self.top < self.cursor and [index for index, _ in rows[: max(1, height)]][-1] < self.cursor:
            self.top += 1
            rows = self._rows(width, height)
        self._row_items = [index for index, _ in rows]
        if self._title:
            self.set_titles(self._title, joined(self._remark, self._hidden(max(1, height)), gap="  "))
        return heading + [line for _, line in rows] or [Text(f" {self.empty}", self.look.muted)]

    def name_as(self, title: Text, remark: Text) -> None:
        """Set the words in the top border and in the bottom one."""
        if (title, remark) != (self._title, self._remark):
            self._title, self._remark = title, remark
            self.set_titles(title, remark)
            self.cursor_moved()

    def _hidden(self, height: int) -> Text:
        """How many items are out of view, and on which side."""
        below = len(self.items) - 1 - self._row_items[:height][-1] if self._row_items else 0
        sides = (f"{number} more {arrow}" for number, arrow in ((self.top, "↑"), (below, "↓")) if number)
        return Text("  ".join(sides), self.look.muted)

    def _rows(self, width: int, height: int) -> list[tuple[int, Text]]:
        """The rows in view, each with the index of its item."""
        rows, cursor, look = [], "▌" if self.is_active else "▏", self.look
        for index, item in enumerate(self.items[self.top : self.top + max(1, height)], self.top):
            mark = cursor if index == self.cursor else " "
            line = Text.assemble((mark, look.accent), self.fitted_line(index, width))
            if index == self.cursor and self.is_active:
                line.stylize(look.selected, 1)
            rows.append((index, line))
            if below := self.below(item, width - 2):
                rows.append((index, Text(" ") + below))
        return rows

    def clicked(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = -1 if offset is None else offset.y - len(self.heading(self.size.width))
        if 0 <= row < len(self._row_items):
            again = self.is_second_click(event, self._row_items[row])
            self.move(self._row_items[row] - self.cursor)
            self.on_pick(again)

    def is_second_click(self, event: events.Click, index: int) -> bool:
        """Whether a click on an item opens it, where a first one only selects it."""
        return index == self.cursor and self.is_active

    def scrolled(self, direction: int) -> None:
        self.move(direction)
        self.on_pick(False)


def movement(action: str, page: int) -> int:
    """How far a movement action goes; 0 for any other."""
    page, far = max(1, page - 1), 10**9
    return {"down": 1, "up": -1, "page_down": page, "page_up": -page, "bottom": far, "top": -far}.get(action, 0)
