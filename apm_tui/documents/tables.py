"""Markdown tables, found by their columns and read by column name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from apm_tui.support.plain import unmarked

_BAR = re.compile(r"(?<!\\)\|")
_RULE_CHARACTERS = "|-:–— \t"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]

    def get(self, *names: str) -> str:
        """The cell under the first of these columns that the table has."""
        for name in names:
            if name in self.cells:
                return self.cells[name]
        return ""


class Table(NamedTuple):
    line: int
    columns: list[str]
    rows: list[Row]

    def has(self, *names: str) -> bool:
        return any(name in self.columns for name in names)


def split_row(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    if "\\" not in inner:
        return list(map(str.strip, inner.split("|")))
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(inner)]


def is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip(_RULE_CHARACTERS)


def find_tables(lines: Iterable[tuple[int, str]]) -> Iterator[Table]:
    """Blank lines do not end a table; other text does. A row above a rule starts a new one."""
    filled = [(number, line) for number, line in lines if line.strip()]
    table: Table | None = None
    for index, (number, line) in enumerate(filled):
        if is_rule(line):
            continue
        is_header = "|" in line and index + 1 < len(filled) and is_rule(filled[index + 1][1])
        is_row = line.lstrip().startswith("|") or (table is not None and line.count("|") >= len(table.columns) - 1 > 0)
        if table and is_row and not is_header:
            cells = split_row(line)
            repeats_header = table.columns[0] in cells[0].lower() and _names(cells[:2]) == table.columns[:2]
            if any(cells) and not repeats_header:
                table.rows.append(Row(number, dict(zip(table.columns, cells, strict=False))))
            continue
        if table:
            yield table
        table = Table(number, _names(split_row(line)), []) if is_header or line.lstrip().startswith("|") else None
    if table:
        yield table


def _names(cells: list[str]) -> list[str]:
    """A repeated name is set apart by a prime, so that no column hides another."""
    names: list[str] = []
    for cell in cells:
        name = " ".join(unmarked(cell).lower().split())
        while name in names:
            name += "'"
        names.append(name)
    return names
