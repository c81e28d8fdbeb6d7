"""Writes the tables of keys and rules into the docs. Run: make docs"""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from apm_tui.config.catalog import catalog
from apm_tui.config.keymap import DEFAULT_KEYS, shown
from apm_tui.ui.actions.table import COMMANDS

DOCS = Path(__file__).parent.parent / "docs"
_GENERATED = re.compile(r"(<!-- make docs: (\w+) -->\n).*?(<!-- end -->)", re.S)


def _table(columns: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (columns, ["---"] * len(columns), *rows))


def _keys() -> str:
    sections = []
    for group, commands in groupby(COMMANDS, lambda command: command.group):
        rows = (
            [" ".join(f"`{key}`" for key in shown(DEFAULT_KEYS[command.name])), command.does, f"`{command.name}`"]
            for command in commands
        )
        sections.append(f"## {group}\n\n{_table(['Keys', 'Does', 'Action'], rows)}")
    return "\n".join(sections)


def _rules(basis: str) -> str:
    return _table(["Rule", "Means", "Example"], ([f"`{name}`", *told] for name, told in catalog()[basis].items()))


def filled(page: str) -> str:
    return _GENERATED.sub(
        lambda match: match[1] + (_keys() if match[2] == "keys" else _rules(match[2])) + match[3], page
    )


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
