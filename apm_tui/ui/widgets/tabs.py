"""A pane's title and its tabs, in the top border."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from apm_tui.ui.widgets.canvas import fitted
from apm_tui.ui.widgets.look import Look

_LEAST_FOR_TITLE = 18
_RULE = " ─ "
_MORE = "…"


class TabBar(NamedTuple):
    text: Text
    columns: dict[int, range]  # of each tab that is shown, by its index

    def tab_at(self, column: int) -> int | None:
        return next((index for index, columns in self.columns.items() if column in columns), None)


def tab_bar(title: str, labels: Sequence[str], chosen: int, width: int, look: Look) -> TabBar:
    """Where not all fit, the title gives way first, and then the tabs furthest from the chosen one."""
    if len(labels) < 2:
        return TabBar(Text(title, "bold"), {})
    tabs = [f"[{label}]" if index == chosen else f" {label} " for index, label in enumerate(labels)]
    left_by_tabs = width - len(_RULE) - cell_len("".join(tabs))
    for_title = min(cell_len(title), max(left_by_tabs, min(_LEAST_FOR_TITLE, width // 3)))
    room, shown = width - for_title - len(_RULE), range(len(tabs))

    def needed() -> int:
        return sum(cell_len(tabs[index]) for index in shown) + (shown.start > 0) + (shown.stop < len(tabs))

    while len(shown) > 1 and needed() > room:
        shown = shown[:-1] if shown.stop > chosen + 2 or shown.start == chosen else shown[1:]
    text = Text.assemble(
        fitted(Text(title, "bold"), for_title), (_RULE, look.muted), (_MORE * (shown.start > 0), look.muted)
    )
    columns = {}
    for index in shown:
        columns[index] = range(text.cell_len, text.cell_len + cell_len(tabs[index]))
        text.append(tabs[index], f"bold {look.accent}" if index == chosen else look.muted)
    text.append(_MORE * (shown.stop < len(tabs)), look.muted)
    text.rstrip()
    return TabBar(text, columns)
