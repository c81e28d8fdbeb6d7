"""The program that a check could not find, from the last lines that it printed."""

import posixpath
import re

from apm_tui.support.plain import uncoloured

_LAST_LINES = 25
_PROGRAM = r"([\w./@+-]{1,200})"
_SIGNS = [
    re.compile(sign)
    for sign in (
        rf"^\S*sh: (?:(?:line )?\d+: )?(?:exec: )?{_PROGRAM}: (?:command )?not found$",
        rf"^\S+: (?:line )?\d+: (?:exec: )?{_PROGRAM}: (?:command )?not found$",
        rf"^(?:\S*sh|\S+: line \d+): (?:line \d+: )?{_PROGRAM}: No such file or directory$",
        rf"^zsh:(?:\d+:)? command not found: {_PROGRAM}$",
        rf"^g?make(?:\[\d+\])?: {_PROGRAM}: (?:No such file or directory|Command not found)$",
        rf"^\S*env: ['‘]?{_PROGRAM}['’]?: No such file or directory$",
        rf"^(?:pyenv|rbenv|nodenv): {_PROGRAM}: command not found$",
        rf"^(?:bundler: c|C)ommand not found: {_PROGRAM}$",
        rf"(?:python|pypy)[\d.]*: No module named {_PROGRAM}$",
        r"^ModuleNotFoundError: No module named '(pytest)'$",
        rf"^error: (?:Failed to spawn|no such (?:sub)?command):? `?{_PROGRAM}",
        r"^Error: Cannot find module '\S*node_modules/(?:\.bin/)?(jest|vitest|mocha)\b",
        r'npx canceled due to missing packages.*\["(@?[\w./-]+)',
    )
]


def missing_program(output: str) -> str:
    for line in reversed(output.splitlines()[-_LAST_LINES:]):
        text = uncoloured(line[:500]).strip()
        for sign in _SIGNS:
            if found := sign.search(text):
                return posixpath.basename(found[1])
    return ""
