"""Shares the window's rows among the panes, so that none stands blank while another hides something."""

from collections.abc import Callable
from typing import Any

from textual.containers import Horizontal
from textual.widget import Widget

from apm_tui.ui.widgets.lists import RunRows

_BORDER = 2
_USUALLY_AROUND = 5  # until the first layout tells
_LEAST_FOR_TOP = 3
_LEAST_FOR_READER = 6


class Body(Horizontal):
    """What Next, the header and the footer leave of the window."""

    def __init__(self, *panes: Widget, on_new_size: Callable[[], object]) -> None:
        super().__init__(*panes, id="body")
        self.on_new_size = on_new_size

    @property
    def rows(self) -> int:
        return self.size.height or self.app.size.height - _USUALLY_AROUND

    def on_resize(self) -> None:
        self.on_new_size()


def share_wide(top: RunRows[Any], middle: RunRows[Any], logs: RunRows[Any], height: int) -> None:
    """The top list and the logs share what the middle one leaves, and the one that needs less hands its rows over."""
    rows = height - 3 * _BORDER
    for_middle = max(1, min(middle.wanted_rows, max(3, height // 3), rows - _LEAST_FOR_TOP - 1))
    middle.set_height(for_middle)
    _limit(middle, None)
    left = rows - for_middle
    is_top_short = top.wanted_rows + min(logs.wanted_rows, left // 4) <= left
    _limit(top, top.wanted_rows + _BORDER if is_top_short else None)
    _limit(logs, None if is_top_short else max(2, logs.wanted_rows) + _BORDER)


def share_narrow(listing: RunRows[Any], column: Widget, height: int) -> bool:
    """Size the one list of a narrow window. Returns whether it leaves room for the start of the reader below."""
    rows = listing.wanted_rows + _BORDER
    has_room = height - rows >= _LEAST_FOR_READER
    _limit(listing, None)
    _limit(column, rows if has_room else None)
    return has_room


def release(column: Widget) -> None:
    _limit(column, None)


def _limit(widget: Widget, rows: int | None) -> None:
    """Set a widget's greatest height, but only if it differs, since each change lays the screen out again."""
    limit = widget.styles.inline.max_height
    if (limit.cells if limit else None) != rows:
        widget.styles.max_height = rows
