"""A text view with a cursor, which steps through the entries above its page before the page scrolls."""

from rich.text import Text
from textual import events

from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.text_view import FAR, TOP, Position, TextView

_ROWS_AROUND_CURSOR = 2  # kept in view, so that a flag or comment under a line shows with it


class EntryView(TextView):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.cursor = -1  # among the preface's pieces
        self.shows_cursor = True
        self.has_moved = False  # from then on, the selected entry shows in full however little room there is

    @property
    def entry(self) -> Entry | None:
        return self._stop_at(self.cursor)

    def _stop_at(self, index: int) -> Entry | None:
        piece = self.preface[index] if 0 <= index < len(self.preface) else None
        return piece if isinstance(piece, Entry) and piece.opens is not None else None

    def next_stop(self, start: int, step: int = 1) -> int | None:
        """The nearest entry that the cursor can stop on, from `start` on in the direction of `step`."""
        indexes = range(start, len(self.preface)) if step > 0 else range(min(start, len(self.preface) - 1), -1, -1)
        return next((index for index in indexes if self._stop_at(index)), None)

    def step(self, by: int) -> None:
        """Move the cursor by one entry, or the view by more rows with the cursor kept in it."""
        direction = 1 if by > 0 else -1
        if abs(by) == 1:
            start = min(max(self.cursor + by, self.at.piece - 1), self.last_in_view + 1)
            if self.entry and (stop := self.next_stop(start, by)) is not None:
                self.select(stop)
            else:
                self.move(by)
            return
        before = self.at
        self.move(by)
        if self.at == before or abs(by) > FAR:
            stop = self.next_stop(len(self.preface) if by > 0 else 0, -direction)
        else:
            stop = self.next_stop(self.at.piece + bool(self.at.row))
        if stop is not None:
            self.cursor, self.has_moved = stop, True
            self.move(by if abs(by) > FAR else 0)  # the entry under the cursor may have grown

    def select(self, index: int) -> None:
        """Put the cursor on an entry, and scroll as little as shows it."""
        if index >= len(self.preface):
            return
        self.cursor, self.has_moved = index, True
        start, spare = Position(index, 0), max(1, self.body_height) - len(self._piece(index))
        around = max(0, min(_ROWS_AROUND_CURSOR, spare // 3))
        highest = TOP if index == self.next_stop(0) else self._stepped(start, -around)
        lowest = min(self._stepped(start, around - max(0, spare)), self._end())
        self.at = max(min(self.at, highest), lowest)
        self.redraw()

    def _piece(self, index: int) -> list[Text]:
        if index != self.cursor or not self.shows_cursor or not (entry := self.entry):
            return super()._piece(index)
        selected = entry._replace(background=self.look.selected)
        rows = self._entry_rows(selected, Text("▌", self.look.accent), is_unfolded=self.has_moved)
        for row in rows:
            row.stylize("not dim")  # in reverse video, dim text would be a dark patch
        return rows

    def select_row(self, row: int) -> bool:
        """Select the entry in a row of the view, as a click does. Returns True if it was selected already."""
        index = self._stepped(self.at, row).piece
        is_again = index == self.cursor and self.shows_cursor
        if self._stop_at(index):
            self.cursor, self.has_moved = index, True
            self.redraw()
        return is_again

    def clicked(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.select_row(offset.y)
