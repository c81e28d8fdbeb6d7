"""A row for each project: one line in a wide window, and two in a narrow one."""

import time
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from apm_tui.project.summary import ProjectSummary
from apm_tui.support.plain import duration, one_line
from apm_tui.ui.widgets.canvas import fitted, joined, spread
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.rows import Rows

_WIDE = 96
_BAR_FROM_WIDTH = 52
_BAR_CELLS = 8
_TURN_CELLS = 20
_FLAG_CELLS = 4
_LEAST_NEED_CELLS = 24


class ProjectRows(Rows[ProjectSummary]):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._names: dict[str, Text] = {}  # by root
        self._name_cells = self._count_cells = self._standing_cells = 0

    def key_of(self, item: ProjectSummary) -> Hashable:
        return item.root

    def replace(self, items: Sequence[ProjectSummary]) -> None:
        uses = Counter(each.name for each in items)
        labels = {
            each.root: "/".join(Path(each.root).parts[-2:]) if uses[each.name] > 1 else each.name for each in items
        }
        self._names = {root: Text(one_line(label)) for root, label in labels.items()}
        self._name_cells = max((name.cell_len for name in self._names.values()), default=0)
        self._count_cells = max((len(f"{each.done}/{each.total}") for each in items), default=0)
        self._standing_cells = max((_standings(each, self.look).cell_len for each in items), default=0)
        super().replace(items)

    def line(self, item: ProjectSummary, width: int) -> Text:
        look, is_wide = self.look, width >= _WIDE
        name = fitted(self._names[item.root], min(self._name_cells, width // (5 if is_wide else 3)))
        name.stylize("bold" if item.needs else "")
        if item.problem:
            return joined(name, Text(f"! {item.problem}", look.warn), gap="  ")
        figures = joined(self._progress(item, width), fitted(_flags(item, look), _FLAG_CELLS))
        if not is_wide:
            return spread(joined(name, _turn(item, look), gap="  "), figures, width)
        left = joined(name, fitted(_turn(item, look), _TURN_CELLS), figures, gap="  ")
        age = Text(f"{duration(time.time() - item.modified) if item.modified else '':>4}", look.muted)
        room = width - left.cell_len - age.cell_len - 3
        if room < self._standing_cells + _LEAST_NEED_CELLS:
            return spread(joined(left, _standings(item, look), gap="  "), age, width)
        standings = fitted(_standings(item, look), self._standing_cells)
        return spread(joined(left, standings, _first_need(item, look), gap="  "), age, width)

    def below(self, item: ProjectSummary, width: int) -> Text | None:
        if width >= _WIDE or item.problem:
            return None
        line = _standings(item, self.look) or _first_need(item, self.look)
        return Text("  ") + fitted(line, width - 2) if line else None

    def _progress(self, item: ProjectSummary, width: int) -> Text:
        cells = _BAR_CELLS if width >= _BAR_FROM_WIDTH else 0
        progress = self.look.progress(item.done, item.total, cells) if item.total else Text()
        return fitted(progress, cells + 1 + self._count_cells)


def need_lines(summary: ProjectSummary, look: Look) -> Iterator[tuple[Text, Text]]:
    """Each need, with the sign that leads it."""
    for need in summary.needs:
        yield Text("▶ ", look.accent), Text(need, "" if summary.is_current else look.muted)


def _turn(summary: ProjectSummary, look: Look) -> Text:
    if summary.is_base_red:
        turn = Text("⚑ base is red", f"bold {look.bad}")
    elif summary.needs:
        turn = Text(f"▶ {summary.turn}", f"bold {look.accent}")
    else:
        turn = Text(summary.turn or "reading…", "" if summary.is_under_way else look.muted)
    if not summary.is_current:
        return Text(turn.plain, look.muted)
    return joined(Text("AUTO", f"bold reverse {look.accent}") if summary.relay == "on" else "", turn)


def _flags(summary: ProjectSummary, look: Look) -> Text:
    if summary.flags and summary.is_current:
        return Text(f"⚑ {min(summary.flags, 99)}", f"bold {look.bad}")
    return Text(f"!{summary.unread}" if summary.unread else "", look.warn)


def _standings(summary: ProjectSummary, look: Look) -> Text:
    counted = ((number, look.standing(standing)) for standing, number in summary.standings.items())
    return joined(*(Text(f"{number} {word.plain}", word.style) for number, word in counted), gap="  ")


def _first_need(summary: ProjectSummary, look: Look) -> Text:
    return Text(summary.needs[0] if summary.needs else "", look.muted)
