"""OpenCode's input line: a box with a bar on its left, which may be centred or have a sidebar beside it."""

import re

from apm_tui.assistants.protocol import InputBox

_BOTTOM = re.compile(r"( *)╹▀*")


def find_input(lines: list[str], cursor_row: int) -> InputBox | None:
    for row in range(cursor_row, len(lines)):
        if bottom := _BOTTOM.match(lines[row]):
            break
        if not lines[row].lstrip().startswith("┃"):
            return None
    else:
        return None
    left = len(bottom[1])
    right = bottom.end() if bottom.end() > left + 1 else None
    top = cursor_row
    while top and lines[top - 1][left : left + 3].rstrip() == "┃":
        top -= 1
    mode_row = row - 1
    # Until this row names the agent and the model, OpenCode is still starting, and drops an Enter.
    mode = lines[mode_row][left + 1 : right].split()
    if len(mode) < 2 and mode != ["Shell"]:
        return None
    return InputBox(range(top, mode_row), slice(left + 1, right)) if cursor_row < mode_row else None
