"""What a chat is doing, read from its live input and status area alone."""

import re

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.any_screen import DIALOG, read_any_chat
from apm_tui.assistants.protocol import InputBox, Signs
from apm_tui.assistants.screen_text import Chat, ScreenText
from apm_tui.multiplexers.protocol import Pane
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask

_RULE = re.compile(r"[─▄▀]{3}")
_SCROLL_BAR = re.compile(r"(?<=.{30})┃$")
_DIALOG_ROWS = 24
_NEAREST_ROWS = 12


def read_chat(pane: Pane, assistant_id: str, pasted: str = "") -> Chat:
    screen = ScreenText(pane)
    signs = ASSISTANTS[assistant_id].signs if assistant_id in ASSISTANTS else None
    if signs is None:
        return read_any_chat(screen, pasted)
    lines = [re.sub(signs.decoration, " ", line).rstrip() for line in screen.lines]
    find_input = signs.find_input or (lambda lines, cursor_row: _input_after_prompt(lines, cursor_row, signs.prompt))
    if (box := find_input(lines, screen.cursor_row)) is None:
        recent = [line for line in lines if line][-_DIALOG_ROWS:]
        if limit := re.search(signs.trouble_dialog, "\n".join(recent)):
            return Chat("needs you", trouble=one_line(limit[1]))
        is_asking = any(re.search(f"{DIALOG}|{signs.dialog}", line, re.I) for line in recent)
        return Chat("needs you") if is_asking else Chat("unknown", lines[screen.cursor_row].strip())
    above = [line for line in lines[: box.rows.start] if line and not _RULE.match(line)]
    below = [line for line in lines[box.rows.stop :] if line and not _RULE.match(line)]
    has_popup = _any(signs.popup_above, above[-_NEAREST_ROWS:]) or _any(signs.popup_below, below)
    draft = _draft(screen, box, signs)
    is_working = _is_working(pane, above, below, signs)
    return Chat(
        "working" if is_working else "idle",
        draft,
        at_shell=_any(signs.shell_mode, [lines[box.rows.start], *below]),
        has_popup=has_popup and bool(draft),
        last_said="\n".join(above[-_NEAREST_ROWS:]),
        trouble="" if is_working else _trouble(screen, lines, box, signs),
    )


def _trouble(screen: ScreenText, lines: list[str], box: InputBox, signs: Signs) -> str:
    """An answer or a command's output may quote an error, but is not drawn in its place and colour."""
    # A sidebar or a scroll bar may stand to the right of the conversation.
    texts = {row: _SCROLL_BAR.sub("", lines[row][: box.columns.stop]).rstrip() for row in range(box.rows.start)}
    rows = [row for row, text in texts.items() if text and not _RULE.match(text)][-_NEAREST_ROWS:]
    for start, row in enumerate(rows):
        found = re.match(signs.trouble, "\n".join(texts[each] for each in rows[start:]))
        if found and screen.starts_in_red(row):
            return one_line(mask(found[1].replace("┃", " ")), 200)
    return ""


def _input_after_prompt(lines: list[str], cursor_row: int, prompt: str) -> InputBox | None:
    """The cursor is in it. A dialog or a menu takes the cursor, even where it uses the same sign."""
    first = cursor_row
    while not (start := re.match(prompt, lines[first])):
        if first == 0 or lines[first][:2].strip():
            return None
        first -= 1
    if re.match(r"\s*\d+\. ", lines[first][start.end() :]):
        return None
    is_framed = first > 0 and _RULE.match(lines[first - 1])
    if first > 0 and lines[first - 1] and not is_framed:
        return None
    last = cursor_row
    for line in lines[cursor_row + 1 :]:
        if line[:2].strip() or not (line or is_framed):
            break
        last += 1
    return InputBox(range(first, last + 1), slice(len(start[0].rstrip()), None))


def _draft(screen: ScreenText, box: InputBox, signs: Signs) -> str:
    typed = re.sub(signs.decoration, " ", " ".join(screen.typed(row, box.columns) for row in box.rows))
    draft = " ".join(typed.split())
    return "" if re.fullmatch(signs.placeholder, draft) else draft


def _is_working(pane: Pane, above: list[str], below: list[str], signs: Signs) -> bool:
    footer = " ".join(" ".join(below).split())
    if re.search(signs.working_title, pane.title) or re.search(signs.working_footer, footer):
        return True
    return _any(signs.spinner, _status_rows(above))


def _status_rows(above: list[str]) -> list[str]:
    """Tips hang indented under a spinner, and a mode line may stand below it. Any other row ends the status area."""
    rows = []
    for line in reversed(above[-_NEAREST_ROWS:]):
        rows.append(line)
        if line[0] != " ":
            break
    return rows


def _any(pattern: str, lines: list[str]) -> bool:
    return any(re.search(pattern, line) for line in lines)
