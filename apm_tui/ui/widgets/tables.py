"""A row of a Markdown table: in columns where they fit, with its cells wrapped or as a record where they do not."""

from itertools import zip_longest

from rich.text import Text

from apm_tui.ui.widgets.canvas import fitted, wrapped
from apm_tui.ui.widgets.look import Look

_GAP = " │ "
_NARROWEST = 18  # of a column whose cells are wrapped
_LONGEST_NAME = 16


def column_widths(natural: list[int], width: int) -> list[int] | None:
    """Widths that fit a row, with the widest columns giving way. None if they would be too narrow to read."""
    room = width - len(_GAP) * (len(natural) - 1)
    for widest in range(width, min(width, _NARROWEST) - 1, -1):
        if sum(widths := [min(each, widest) for each in natural]) <= room:
            return widths
    return None


def in_columns(cells: list[Text], widths: list[int], look: Look) -> list[Text]:
    columns = [wrapped(cell, width) for cell, width in zip(cells, widths, strict=False)]
    rows = []
    for pieces in zip_longest(*columns, fillvalue=Text()):
        row = Text(_GAP, look.frame).join(fitted(piece, width) for piece, width in zip(pieces, widths, strict=False))
        row.style = ""
        rows.append(row)
    return rows


def as_record(cells: list[Text], names: list[str], width: int, look: Look) -> list[Text]:
    first, *others = cells or [Text()]
    first.stylize("bold")
    rows = wrapped(first, width, Text(f"{names[0][:_LONGEST_NAME]} " if names and names[0] else "", look.muted))
    indent = min(_LONGEST_NAME, width // 3, max(map(len, names[1:]), default=0))
    for name, cell in zip_longest(names[1 : len(cells)], others, fillvalue=""):
        if cell:
            rows += wrapped(
                Text.assemble(cell), width, Text.assemble("  ", fitted(Text(str(name), look.muted), indent), " ")
            )
    return rows
