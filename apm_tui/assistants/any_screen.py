"""What a chat is doing where its program is not known, as behind ssh: by the signs that chats commonly have."""

import re
from typing import NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.screen_text import Chat, ScreenText

DIALOG = (
    r"^\W*[❯›>●] ?\d\. \S|[(\[]y/n[)\]]|do you want to|allow (?:once|always)|trust this folder|permission required"
    r"|enter to (?:select|confirm|continue)|^\W*esc to cancel|· esc to (?:cancel|decline)|esc to close"
)

_WORKING = re.compile(
    r"\b(?:esc|escape) (?:again )?(?:to )?(?:interrupt|stop)\b|esc edit prompt|\(esc to cancel"
    r"|^\W*[⠀-⣿] \w|^[·*✢✳✶✻✽] [\w ]+…",
    re.I,
)
_MENU_TITLE = re.compile(r"\w {8,}esc\b")  # of a menu that floats over the chat, with the cursor in its search field
_SHELL_MODE = re.compile(r"exit shell mode|shell mode enabled|! for shell mode$|Shell mode ·")
_PROMPT = re.compile(r"\s{0,4}(?:[│|]\s{0,2})?(?:[>❯›»→]|┃(?!\s*$))(?:\s|$)")
_NAMED_PROMPT = re.compile(r"\w{1,12} ?>(?:\s|$)|\s{0,4}┃")
_SHELL_PROMPT = re.compile(
    r"^[$#%](?: |$)|^\S{0,60}[@:~/]\S{0,120}(?: \S{1,60}){0,2} ?[$#%](?: |$)|^\w+-[\d.]+[$#](?: |$)|^PS \S.*>|^➜|^>>> ?"
)
_FRAME = re.compile(r"\s*[─━═╰╭└┌╹▀▄]{3}|---")
_RECENT = 16


class _Composer(NamedTuple):
    row: int
    column: int  # where its text starts


def read_any_chat(screen: ScreenText, pasted: str) -> Chat:
    """A line of our own `pasted` text is no dialog, whatever it asks."""
    lines, cursor_row = screen.lines, screen.cursor_row
    recent = [index for index, line in enumerate(lines) if line.strip(" │┃")][-_RECENT:]
    at_cursor = lines[cursor_row]
    composer = _composer(lines, recent, cursor_row)
    draft = _draft(screen, composer) if composer else ""
    spinner = max((index for index in recent if _WORKING.search(lines[index])), default=-1)
    theirs = (index for index in recent if lines[index].strip(" │┃") not in pasted)
    question = max((index for index in theirs if re.search(DIALOG, lines[index], re.I)), default=-1)
    # Above a waiting input line, a question is only part of the conversation; under a spinner it is live.
    if question >= 0 and (not composer or question > composer.row or question > spinner >= 0):
        return Chat("needs you")
    if any(_MENU_TITLE.search(line) for line in lines[max(0, cursor_row - 2) : cursor_row]):
        return Chat("needs you")
    is_in_draft = composer and composer.row <= cursor_row and draft
    is_shell_mode = any(_SHELL_MODE.search(line) for line in lines[max(0, cursor_row - 2) :])
    if is_shell_mode or (_SHELL_PROMPT.match(at_cursor) and not is_in_draft):
        return Chat("unknown", at_shell=True)
    if spinner >= 0:
        return Chat("working", draft)
    if composer:
        return Chat("idle", draft)
    return Chat("unknown", at_cursor.strip(), blank_at_cursor=not at_cursor.strip())


def _composer(lines: list[str], recent: list[int], cursor_row: int) -> _Composer | None:
    if cursor_row < len(lines) and (match := _NAMED_PROMPT.match(lines[cursor_row])):
        top = cursor_row
        while "┃" in match[0] and top and _NAMED_PROMPT.match(lines[top - 1]):
            top -= 1
        return _Composer(top, match.end())
    for index in reversed(recent):
        if match := _PROMPT.match(lines[index]):
            is_menu = re.match(r"\s*\d\. ", lines[index][match.end() :])
            # An earlier message is shown with the same sign, but the cursor has left it and the answer follows.
            is_left = index < cursor_row < len(lines) and not lines[cursor_row].strip()
            is_framed = any(_FRAME.match(line) for line in lines[index + 1 : max(cursor_row, index + 1) + 2])
            has_text = bool(lines[index][match.end() :].strip(" │"))
            answered = is_left and has_text and not is_framed and any(line[:1].strip() for line in lines[index + 1 :])
            return None if is_menu or answered else _Composer(index, match.end())
    return None


def _draft(screen: ScreenText, composer: _Composer) -> str:
    lines = screen.lines
    typed = [screen.typed(composer.row, slice(composer.column, None))]
    is_framed = composer.row > 0 and _FRAME.match(lines[composer.row - 1])
    for index in range(composer.row + 1, len(lines)):
        if _FRAME.match(lines[index]) or (index > screen.cursor_row and not is_framed):
            break
        typed.append(screen.typed(index, slice(0, None)))
    text = " ".join(" ".join(typed).replace("│", " ").replace("┃", " ").split())
    is_placeholder = any(each.signs and re.fullmatch(each.signs.placeholder, text) for each in ASSISTANTS.values())
    return "" if is_placeholder else text
