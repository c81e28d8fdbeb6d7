"""A row of evidence: a gist, more where there is room, and something that Enter opens."""

from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView
from apm_tui.ui.widgets.canvas import fitted, spread, wrapped

_DETAIL_ROWS = 3


class Entry(NamedTuple):
    lead: Text
    text: Text  # hangs from the lead
    opens: object = None  # the cursor stops only where there is something
    right: Text | None = None
    detail: Text | None = None
    flag: FlagView | None = None  # what `x` dismisses here
    most_rows: int = 3
    is_heading: bool = False  # it has a blank row above it, where there is room

    def rows(self, width: int, is_roomy: bool) -> list[Text]:
        right = self.right or Text()
        room = width - right.cell_len - 1 if right else width
        rows = _at_most(self.most_rows if is_roomy else 1, self.text, room, self.lead)
        rows[0] = spread(rows[0], right, width)
        if is_roomy and self.detail:
            rows += _at_most(_DETAIL_ROWS, self.detail, width, Text(" " * self.lead.cell_len))
        return [Text(), *rows] if is_roomy and self.is_heading else rows


def _at_most(most: int, text: Text, width: int, lead: Text) -> list[Text]:
    if most == 1:
        return [fitted(Text.assemble(lead, text), width)]
    rows = wrapped(text, width, lead)
    if len(rows) > most:
        rows[most - 1].rstrip()
        rows[most - 1] = fitted(rows[most - 1] + " …", width)
    return rows[:most]
