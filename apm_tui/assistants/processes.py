"""Which assistant, or which shell, a pane is running."""

import re
from posixpath import basename

from apm_tui.assistants import ASSISTANTS
from apm_tui.multiplexers.protocol import Program

_SHELLS = frozenset({"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "csh", "tcsh", "nu", "pwsh", "xonsh", "elvish"})
_LAUNCHER = re.compile(r"node|bun|deno|npx|env|python[\d.]*", re.I)


def _program_paths(command_line: str) -> list[str]:
    """The executable, and the script if it is an interpreter. Other arguments say nothing: `vim claude`."""
    program, *arguments = command_line.split() or [""]
    name = basename(program).lstrip("-")
    script = [word for word in arguments if not word.startswith("-")][:1]
    return [program, *script] if _LAUNCHER.fullmatch(name) or name in _SHELLS else [program]


def assistant_in(programs: list[Program]) -> str:
    for path in (path for program in programs for path in _program_paths(program.command_line)):
        for assistant_id, assistant in ASSISTANTS.items():
            name = re.sub(r"\.(?:m?js|py|exe)$", "", basename(path))
            if name in assistant.programs or any(package in path for package in assistant.packages):
                return assistant_id
    return ""


def is_shell(programs: list[Program]) -> bool:
    return all(basename(_program_paths(each.command_line)[0]).lstrip("-") in _SHELLS for each in programs)
