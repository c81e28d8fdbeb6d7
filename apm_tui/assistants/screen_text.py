"""A pane's screen as text, and what a chat on it is doing."""

from typing import NamedTuple

from rich.cells import set_cell_size
from rich.style import Style
from rich.text import Text

from apm_tui.assistants.protocol import ChatState
from apm_tui.multiplexers.protocol import Pane


class Chat(NamedTuple):
    state: ChatState
    draft: str = ""
    at_shell: bool = False  # what is typed would be run
    has_popup: bool = False  # Enter would choose from it
    blank_at_cursor: bool = False
    last_said: str = ""  # the end of the conversation
    trouble: str = ""  # the usage limit or error that the conversation ends with


class ScreenText:
    def __init__(self, pane: Pane) -> None:
        self.rows = list(Text.from_ansi(pane.screen.replace("\r", "")).split("\n", allow_blank=True))
        self.lines = [row.plain.replace("\xa0", " ").rstrip() for row in self.rows]
        self.cursor_row = min(pane.cursor_row, len(self.lines) - 1)

    def typed(self, index: int, columns: slice) -> str:
        """A row without its faint text. A drawn cursor stands on the first letter of a hint."""
        row = self.rows[index]
        styled = [(span, span.style) for span in row.spans if isinstance(span.style, Style)]
        faint = {at for span, style in styled if _is_faint(style) for at in range(span.start, span.end)}
        faint |= {span.start for span, style in styled if style.reverse and span.start + 1 in faint}
        plain = "".join(" " if at in faint else character for at, character in enumerate(row.plain))
        return _cells(plain, columns)

    def starts_in_red(self, index: int) -> bool:
        """Whether a row's first letter is in any shade of red or pink, but not orange."""
        row = self.rows[index]
        first = len(row.plain) - len(row.plain.lstrip())
        styles = (span.style for span in row.spans if span.start <= first < span.end)
        colours = [style.color.get_truecolor() for style in styles if isinstance(style, Style) and style.color]
        return any(red > max(green, blue) + 40 and green < blue + 40 for red, green, blue in colours[-1:])


def _cells(line: str, columns: slice) -> str:
    """Only what precedes the columns is sure to be one cell a character."""
    if columns.stop is not None:
        line = set_cell_size(line, columns.stop)
    return line[columns.start :]


def _is_faint(style: Style) -> bool:
    if style.dim or not style.color or style.color.is_default:
        return bool(style.dim)
    colour = style.color.get_truecolor()
    return max(colour) - min(colour) < 30 and max(colour) in range(80, 180)
