"""The shell command that an assistant runs as our hook."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from typing import NamedTuple

_SCRIPT = "apm-tui"
_MODULE = ("-P", "-m", "apm_tui")  # without -P, Python would import from the project, where agents write
# An assistant takes some exit statuses, and the text on standard error, for a block. This ending also covers a
# program that has been uninstalled.
_NEVER_FAILS = " 2>/dev/null || true"
_OPTIONS = re.compile(r"(\0--(seconds|log)[\0=][^\0]+)*")


class HookCommand(NamedTuple):
    program: Sequence[str]  # the words that start apm-tui
    assistant: str
    seconds: int  # how long the assistant is told to wait

    @property
    def line(self) -> str:
        words = [*self.program, "hook", self.assistant, "--seconds", str(self.seconds)]
        return " ".join(map(_quoted, words)) + _NEVER_FAILS


def this_program() -> list[str]:
    """The words that start this copy of apm-tui from any folder. A link is kept, since it outlasts an upgrade."""
    if os.path.basename(sys.argv[0]) == _SCRIPT:
        return [os.path.abspath(sys.argv[0])]
    return [sys.executable, *_MODULE]


def program_in(line: str, assistant: str) -> str:
    """The executable of a command that runs our hook and nothing else. Empty for any other command."""
    try:
        executable, *words = shlex.split(line.removesuffix(_NEVER_FAILS))
    except ValueError:
        return ""
    start = [] if os.path.basename(executable) == _SCRIPT else [*_MODULE]
    start += ["hook", assistant]
    options = "".join(f"\0{word}" for word in words[len(start) :])
    return executable if words[: len(start)] == start and _OPTIONS.fullmatch(options) else ""


def _quoted(word: str) -> str:
    """Gemini CLI expands $NAME even between quotes, and fish reads backslashes there. So both stand outside them."""
    return re.sub(r"[$\\]", r"'\\\g<0>'", shlex.quote(word))
