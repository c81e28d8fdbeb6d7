"""Scrolls a page of any size by drawing only what is in view."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import Page
from apm_tui.ui.widgets.canvas import Canvas, fitted, wrapped
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.markdown import InlineStyler, PageLines, unstyled_inline

Piece = tuple[Text, Text] | Entry  # a pair is a lead, and the text that hangs from it
Preface = list[Piece]

FAR = 10_000  # a move by more rows than this goes to the top or the end


class Position(NamedTuple):
    piece: int  # the preface's are counted first
    row: int  # within it


TOP = Position(0, 0)
_CACHED_PIECES = 400


def paragraphs(*texts: str, style: str = "") -> Preface:
    return [(Text(), Text(text, style)) for text in texts if text]


class TextView(Canvas):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.inline: InlineStyler = unstyled_inline
        self.lines = PageLines(Page(label="", content=""))
        self.preface: Sequence[Piece] = []
        self.marked: dict[int, str] = {}  # line number to style
        self.at = TOP
        self._cache: dict[tuple[int, int, str, bool], list[Text]] = {}

    def set_page(
        self, page: Page, raw: bool = False, preface: Sequence[Piece] = (), marked: dict[int, str] | None = None
    ) -> None:
        """Show a page under a preface. The scroll position stays on the same line of the page."""
        marked = marked or {}
        is_same = page == self.lines.page and raw == self.lines.raw
        if is_same and (preface, marked) == (self.preface, self.marked):
            return
        if self.at.piece >= max(1, len(self.preface)):
            self.at = self.at._replace(piece=self.at.piece + len(preface) - len(self.preface))
        self.lines = self.lines if is_same else PageLines(page, raw, self.inline)
        self.preface, self.marked, self._cache = preface, marked, {}
        if self.at.piece >= self._count:
            self.at = Position(self._count - 1, 0)

    @property
    def _count(self) -> int:
        return len(self.preface) + len(self.lines.texts)

    @property
    def body_height(self) -> int:
        return self.size.height

    @property
    def text_width(self) -> int:
        return max(12, self.size.width) - 2

    @property
    def is_roomy(self) -> bool:
        return True

    @property
    def line_at_top(self) -> int:
        return self.lines.numbers[max(0, self.at.piece - len(self.preface))]

    @property
    def last_in_view(self) -> int:
        """The index of the piece in the bottom row."""
        return self._stepped(self.at, max(0, self.body_height - 1)).piece

    def _piece(self, index: int) -> list[Text]:
        width = self.text_width
        key = (index, width, self.look.name, self.is_roomy)
        if key not in self._cache:
            if len(self._cache) > _CACHED_PIECES:
                self._cache.clear()
            if index < len(self.preface):
                above = self.preface[index]
                if isinstance(above, Entry):
                    rows = self._entry_rows(above, Text(" "))
                else:
                    rows = [Text.assemble(" ", row) for row in wrapped(above[1], width, above[0])]
            else:
                index -= len(self.preface)
                style = self.marked.get(self.lines.numbers[index])
                rows = self.lines.draw(index, width, self.look)
                for row in rows if style else ():
                    row.stylize(f"bold {style}")
                rows = [Text.assemble(("▌", style) if style else " ", row) for row in rows]
            self._cache[key] = rows
        return self._cache[key]

    def _entry_rows(self, entry: Entry, margin: Text, is_unfolded: bool = False) -> list[Text]:
        width = self.text_width
        rows = entry.rows(width, self.is_roomy, is_unfolded)
        if entry.background:
            rows = [Text.assemble(fitted(row, width + 1), style=entry.background) for row in rows]
        gap = [Text()] if entry.is_heading and self.is_roomy else []
        return [*gap, *(Text.assemble(margin, row) for row in rows)]

    def _stepped(self, start: Position, by: int) -> Position:
        piece, row = start.piece, start.row + by
        while row < 0 and piece > 0:
            piece -= 1
            row += len(self._piece(piece))
        while piece < self._count - 1 and row >= len(self._piece(piece)):
            row -= len(self._piece(piece))
            piece += 1
        return Position(piece, max(0, min(row, len(self._piece(piece)) - 1)))

    def _is_filled_from(self, start: Position) -> bool:
        return len(self._rows(start, self.body_height)) >= self.body_height

    def _end(self) -> Position:
        return self._stepped(Position(self._count - 1, len(self._piece(self._count - 1))), -self.body_height)

    def move(self, by: int) -> None:
        if abs(by) > FAR:
            self.at = self._end() if by > 0 else TOP
        else:
            self.at = self._stepped(self.at, by)
            self.at = self.at if self._is_filled_from(self.at) else self._end()
        self.redraw()

    def go_to(self, line: int) -> None:
        """Scroll to a line of the page: from the top if it shows there, else with a little context above it."""
        piece = len(self.preface) + min(bisect_left(self.lines.numbers, line), len(self.lines.texts) - 1)
        is_near = piece < 200 and sum(len(self._piece(index)) for index in range(piece + 1)) <= self.body_height
        self.at = TOP if is_near else self._stepped(Position(piece, 0), -min(3, max(0, self.body_height) // 4))
        self.redraw()

    def _rows(self, start: Position, height: int) -> list[Text]:
        rows: list[Text] = []
        for index in range(start.piece, self._count):
            rows += self._piece(index)[start.row if index == start.piece else 0 :]
            if len(rows) > height:
                break
        return rows

    def position(self) -> Text:
        has_more = len(self._rows(self.at, self.body_height)) > self.body_height
        if self.at == TOP:
            return Text("more ↓" if has_more else "", self.look.muted)
        return Text(f"{100 * self.at.piece // self._count}% ↓" if has_more else "end", self.look.muted)

    def draw(self, width: int, height: int) -> list[Text]:
        return self._rows(self.at, height)

    def scrolled(self, direction: int) -> None:
        self.move(3 * direction)
