"""Which assistant, or which shell, a pane is running."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from posixpath import basename
from typing import NamedTuple

_SHELLS = frozenset({"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "csh", "tcsh", "nu", "pwsh", "xonsh", "elvish"})
_LAUNCHER = re.compile(r"node|bun|deno|npx|env|python[\d.]*", re.I)


class Assistant(NamedTuple):
    id: str
    name: str
    command: str
    programs: list[str]
    packages: list[str]
    working: re.Pattern[str]
    dialog: re.Pattern[str]
    hints: re.Pattern[str]


@cache
def assistants() -> dict[str, Assistant]:
    """By id. The entry `any` is for a chat that was bound by hand, and knows the signs of all."""
    tables = tomllib.loads((files(__package__) / "assistants.toml").read_text("utf-8"))

    def signs(key: str, kind: str) -> re.Pattern[str]:
        sources = tables.values() if key == "any" else (tables["any"], tables[key])
        return re.compile("|".join(sign for table in sources for sign in table.get(kind, ())) or "(?!)", re.I)

    return {
        key: Assistant(
            key,
            table.get("name", ""),
            table.get("command", ""),
            table.get("programs", []),
            table.get("packages", []),
            *(signs(key, kind) for kind in ("working", "dialog", "hints")),
        )
        for key, table in tables.items()
    }


def _program_paths(command_line: str) -> list[str]:
    """The executable, and the script if it is an interpreter. Other arguments say nothing: `vim claude`."""
    program, *arguments = command_line.split() or [""]
    name = basename(program).lstrip("-")
    script = [word for word in arguments if not word.startswith("-")][:1]
    return [program, *script] if _LAUNCHER.fullmatch(name) or name in _SHELLS else [program]


def assistant_in(command_lines: list[str]) -> str:
    for path in (path for line in command_lines for path in _program_paths(line)):
        for assistant in assistants().values():
            name = re.sub(r"\.(?:m?js|py|exe)$", "", basename(path))
            if name in assistant.programs or any(package in path for package in assistant.packages):
                return assistant.id
    return ""


def is_shell(command_lines: list[str]) -> bool:
    return all(basename(_program_paths(line)[0]).lstrip("-") in _SHELLS for line in command_lines)
