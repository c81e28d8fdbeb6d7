"""A row of the reader: a few words, more where there is room, and something that Enter opens."""

from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView
from apm_tui.ui.widgets.canvas import fitted, joined, spread, wrapped

_ASIDE_ROWS = 4
_DETAIL_ROWS = 3
_UNFOLDED_ROWS = 40
_GAP = "   "


class Entry(NamedTuple):
    lead: Text
    text: Text  # hangs from the lead
    opens: object = None  # the cursor stops only where there is something
    right: Text | None = None
    detail: Text | None = None  # below the text, where there is room or the cursor is
    flag: FlagView | None = None  # what `x` dismisses here
    aside: Text | None = None  # after the text if both fit in one row, else below it
    most_rows: int = 3
    is_brief: bool = False  # it has one row where room is short
    is_heading: bool = False  # it has a blank row above it, where there is room
    background: str = ""

    def rows(self, width: int, is_roomy: bool, is_unfolded: bool = False) -> list[Text]:
        """The entry at a width, without the blank row of a heading. The one under the cursor is unfolded."""
        most = 1 if self.is_brief and not is_roomy else self.most_rows
        if is_unfolded and self.most_rows > 1:
            most = _UNFOLDED_ROWS
        right, indent = self.right or Text(), Text(" " * self.lead.cell_len)
        room = width - right.cell_len - 1 if right else width
        together = joined(self.text, self.aside, gap=_GAP) if self.aside else self.text
        is_one_row = "\n" not in together and self.lead.cell_len + together.cell_len <= room
        text = together if is_one_row else self.text
        rows = _at_most(most, text, room, self.lead)
        if right:
            rows[0] = spread(rows[0], right, width)
        if self.aside and not is_one_row:
            rows += _at_most(max(most, _ASIDE_ROWS), self.aside, width, indent)
        if self.detail and (is_roomy or is_unfolded):
            rows += _at_most(_UNFOLDED_ROWS if is_unfolded else _DETAIL_ROWS, self.detail, width, indent)
        return rows


def _at_most(most: int, text: Text, width: int, lead: Text) -> list[Text]:
    if most == 1:
        return [fitted(Text.assemble(lead, text), width)]
    could_show = (most + 1) * width
    rows = wrapped(text[:could_show] if len(text) > could_show else text, width, lead)
    if len(rows) > most:
        rows[most - 1].rstrip()
        rows[most - 1] = fitted(rows[most - 1] + " …", width)
    return rows[:most]
