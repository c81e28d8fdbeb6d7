"""A text view with a cursor, which steps through the entries above its page before the page scrolls."""

from collections.abc import Callable

from rich.text import Text
from textual import events

from apm_tui.ui.widgets.canvas import fitted
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.text_view import TOP, Position, TextView


class EntryView(TextView):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.cursor = -1  # among the preface's pieces
        self.shows_cursor = True
        self.has_moved = False  # from then on, the selected entry shows in full however little room there is

    @property
    def entry(self) -> Entry | None:
        piece = self.preface[self.cursor] if 0 <= self.cursor < len(self.preface) else None
        return piece if isinstance(piece, Entry) and piece.opens is not None else None

    def stops(self, wanted: Callable[[Entry], object] = lambda entry: True) -> list[int]:
        entries = ((index, each) for index, each in enumerate(self.preface) if isinstance(each, Entry))
        return [index for index, entry in entries if entry.opens is not None and wanted(entry)]

    def step(self, by: int) -> None:
        stops = self.stops()
        ahead = [stop for stop in stops if (stop - self.cursor) * by > 0]
        if ahead and abs(by) == 1 and self.cursor >= self.at.piece:
            self.select(ahead[0] if by > 0 else ahead[-1])
            return
        before = self.at
        self.move(by)
        if ahead and abs(by) > 1:  # a page further, or as far as it goes
            in_view = [stop for stop in stops if stop >= self.at.piece]
            is_at_end = by > 0 and (self.at == before or abs(by) > 10_000)
            self.cursor = stops[-1] if is_at_end or not in_view else in_view[0]
            self.redraw()

    def select(self, index: int) -> None:
        if index >= len(self.preface):
            return
        self.cursor, self.has_moved = index, True
        if index < self.at.piece or (index == self.at.piece and self.at.row):
            self.at = Position(index, 0)
        lowest = self._stepped(Position(index, 0), len(self._piece(index)) - max(1, self.body_height))
        self.at = max(TOP if [index] == self.stops()[:1] else self.at, lowest)
        self.redraw()

    def _piece(self, index: int) -> list[Text]:
        if index != self.cursor or not self.shows_cursor or not (entry := self.entry):
            return super()._piece(index)
        width, look = self.text_width, self.look
        rows = [
            fitted(row, width + 1)
            for row in entry._replace(is_heading=False).rows(width, self.is_roomy or self.has_moved)
        ]
        for row in rows:
            row.stylize(look.selected)
        gap = [Text()] if entry.is_heading and self.is_roomy else []
        return [*gap, *(Text.assemble(("▌", look.accent), row) for row in rows)]

    def select_row(self, row: int) -> bool:
        """By the mouse. True if that entry was selected already."""
        index = self._stepped(self.at, row).piece
        is_again = index == self.cursor and self.shows_cursor
        if row >= 0 and index in self.stops():
            self.select(index)
        return row >= 0 and is_again

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.select_row(offset.y - (self.size.height - self.body_height))
