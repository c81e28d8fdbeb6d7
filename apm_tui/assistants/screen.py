"""What a chat is doing, read from its screen."""

import re
from functools import cache
from typing import Literal, NamedTuple

from rich.style import Style
from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import Signs
from apm_tui.multiplexers.protocol import Pane

ChatState = Literal["working", "idle", "needs you", "unknown"]

_PROMPT = re.compile(r"\s{0,4}(?:[│|]\s{0,2})?(?:[>❯›»→]|┃(?!\s*$))(?:\s|$)")
_NAMED_PROMPT = re.compile(r"\w{1,12} ?>(?:\s|$)|\s{0,4}┃")
_SHELL_PROMPT = re.compile(
    r"^[$#%](?: |$)|^\S{0,60}[@:~/]\S{0,120}(?: \S{1,60}){0,2} ?[$#%](?: |$)|^\w+-[\d.]+[$#](?: |$)|^PS \S.*>|^➜|^>>> ?"
)
_FRAME = re.compile(r"\s*[─━═╰╭└┌╹▀▄]{3}|---")
_RECENT = 16


_SHARED = Signs(
    working=(
        r"\b(?:esc|escape|ctrl.c) (?:again )?(?:to )?(?:interrupt|stop)\b",
        r"^\W*[⠀-⣿] \w",
        r"^\s*[✻✽✶✳✢] \w+(?:…|\.\.\.)",
    ),
    dialog=(
        r"^\W*[❯›>●] ?\d\. \S",
        r"[(\[]y/n[)\]]",
        r"do you want to",
        r"press enter to (?:continue|confirm)",
        r"allow (?:once|always)",
    ),
)


class _Patterns(NamedTuple):
    working: re.Pattern[str]
    dialog: re.Pattern[str]
    hints: re.Pattern[str]


@cache
def _patterns(assistant_id: str) -> _Patterns:
    """A chat that was bound by hand may be any assistant."""
    signs = [_SHARED, *(each.signs for name, each in ASSISTANTS.items() if assistant_id in ("", name))]
    return _Patterns(*(re.compile("|".join(sum(kind, ())) or "(?!)", re.I) for kind in zip(*signs, strict=True)))


class Chat(NamedTuple):
    state: ChatState
    draft: str = ""
    at_shell: bool = False
    blank_at_cursor: bool = False


def read_chat(pane: Pane, assistant_id: str, pasted: str = "") -> Chat:
    """A line of our own `pasted` text is no dialog, whatever it asks."""
    assistant = _patterns(assistant_id)
    rows = Text.from_ansi(pane.screen.replace("\r", "")).split("\n", allow_blank=True)
    lines = [row.plain.replace("\xa0", " ").rstrip() for row in rows]
    recent = [index for index, line in enumerate(lines) if line.strip(" │┃")][-_RECENT:]
    at_cursor = lines[pane.cursor_row] if pane.cursor_row < len(lines) else ""
    composer = _composer(lines, recent, pane.cursor_row)
    draft = _draft(list(rows), lines, composer, pane.cursor_row, assistant) if composer else ""
    spinner = max((index for index in recent if assistant.working.search(lines[index])), default=-1)
    theirs = (index for index in recent if lines[index].strip(" │┃") not in pasted)
    question = max((index for index in theirs if assistant.dialog.search(lines[index])), default=-1)
    # Above a waiting input line, a question is only part of the conversation; under a spinner it is live.
    if question >= 0 and (not composer or question > composer[0] or question > spinner >= 0):
        return Chat("needs you", draft)
    if _SHELL_PROMPT.match(at_cursor) and not (composer and composer[0] <= pane.cursor_row and draft):
        return Chat("unknown", at_shell=True)
    if spinner >= 0:
        return Chat("working", draft)
    return (
        Chat("idle", draft) if composer else Chat("unknown", at_cursor.strip(), blank_at_cursor=not at_cursor.strip())
    )


def _composer(lines: list[str], recent: list[int], cursor_row: int) -> tuple[int, int] | None:
    """The row of the input line, and the column where its text starts."""
    if cursor_row < len(lines) and (match := _NAMED_PROMPT.match(lines[cursor_row])):
        top = cursor_row
        while "┃" in match[0] and top and _NAMED_PROMPT.match(lines[top - 1]):
            top -= 1
        return top, match.end()
    for index in reversed(recent):
        if match := _PROMPT.match(lines[index]):
            is_menu = re.match(r"\s*\d\. ", lines[index][match.end() :])
            # An earlier message is shown with the same sign, but the cursor has left it and the answer follows.
            is_left = index < cursor_row < len(lines) and not lines[cursor_row].strip()
            is_framed = any(_FRAME.match(line) for line in lines[index + 1 : max(cursor_row, index + 1) + 2])
            has_text = bool(lines[index][match.end() :].strip(" │"))
            answered = is_left and has_text and not is_framed and any(line[:1].strip() for line in lines[index + 1 :])
            return None if is_menu or answered else (index, match.end())
    return None


def _draft(rows: list[Text], lines: list[str], composer: tuple[int, int], cursor_row: int, assistant: _Patterns) -> str:
    first, column = composer
    typed = [_typed(rows[first], column)]
    is_framed = any(_FRAME.match(line) for line in lines[max(0, first - 1) : first])
    for index in range(first + 1, len(lines)):
        if _FRAME.match(lines[index]) or (index > cursor_row and not is_framed):
            break
        typed.append(_typed(rows[index], 0))
    text = " ".join(" ".join(typed).replace("│", " ").replace("┃", " ").split())
    return "" if assistant.hints.match(text) else text


def _typed(row: Text, column: int) -> str:
    """The row without its faint text. A drawn cursor stands on the first letter of a hint."""
    characters = list(row.plain)
    styled = [(span, span.style) for span in row.spans if isinstance(span.style, Style)]
    faint = {index for span, style in styled if _is_faint(style) for index in range(span.start, span.end)}
    faint |= {span.start for span, style in styled if style.reverse and span.start + 1 in faint}
    return "".join(character for index, character in enumerate(characters) if index >= column and index not in faint)


def _is_faint(style: Style) -> bool:
    if style.dim or not style.color or style.color.is_default:
        return bool(style.dim)
    colour = style.color.get_truecolor()
    return max(colour) - min(colour) < 30 and max(colour) in range(80, 170)
