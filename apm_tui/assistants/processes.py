"""Which assistant, or which shell, a pane is running."""

import re
from posixpath import basename

from apm_tui.assistants import ASSISTANTS

_SHELLS = frozenset({"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "csh", "tcsh", "nu", "pwsh", "xonsh", "elvish"})
_LAUNCHER = re.compile(r"node|bun|deno|npx|env|python[\d.]*", re.I)


def _program_paths(command_line: str) -> list[str]:
    """The executable, and the script if it is an interpreter. Other arguments say nothing: `vim claude`."""
    program, *arguments = command_line.split() or [""]
    name = basename(program).lstrip("-")
    script = [word for word in arguments if not word.startswith("-")][:1]
    return [program, *script] if _LAUNCHER.fullmatch(name) or name in _SHELLS else [program]


def assistant_in(command_lines: list[str]) -> str:
    for path in (path for line in command_lines for path in _program_paths(line)):
        for assistant_id, assistant in ASSISTANTS.items():
            name = re.sub(r"\.(?:m?js|py|exe)$", "", basename(path))
            if name in assistant.programs or any(package in path for package in assistant.packages):
                return assistant_id
    return ""


def is_shell(command_lines: list[str]) -> bool:
    return all(basename(_program_paths(line)[0]).lstrip("-") in _SHELLS for line in command_lines)
