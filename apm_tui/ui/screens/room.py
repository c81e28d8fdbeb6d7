"""Shares the window's rows among the panes, so that none stands blank while another hides something."""

from typing import Any

from textual.widget import Widget

from apm_tui.ui.widgets.lists import Buses, Logs, RunRows, Tracker

_BORDER = 2
_AROUND = 6  # the header, Next and the footer
_LEAST_FOR_READER = 6


def share_wide(tracker: Tracker, buses: Buses, logs: Logs, height: int) -> None:
    """The tracker and the logs share what is left, and the one that needs less hands its rows over."""
    for_buses = min(buses.wanted_rows, max(3, height // 4))
    buses.set_height(for_buses)
    left = height - _AROUND - for_buses - 3 * _BORDER
    is_tracker_short = tracker.wanted_rows + min(logs.wanted_rows, left // 4) <= left
    _limit(tracker, tracker.wanted_rows + _BORDER if is_tracker_short else None)
    _limit(logs, None if is_tracker_short else max(2, logs.wanted_rows) + _BORDER)


def share_narrow(listing: RunRows[Any], column: Widget, height: int) -> bool:
    """Whether the list leaves room for the start of the reader below it."""
    rows = listing.wanted_rows + _BORDER
    has_room = height - _AROUND - rows >= _LEAST_FOR_READER
    _limit(listing, None)
    _limit(column, rows if has_room else None)
    return has_room


def release(column: Widget) -> None:
    _limit(column, None)


def _limit(widget: Widget, rows: int | None) -> None:
    """Only on a change, since each one lays the screen out again."""
    limit = widget.styles.inline.max_height
    if (limit.cells if limit else None) != rows:
        widget.styles.max_height = rows
