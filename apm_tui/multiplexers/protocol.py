"""The seam behind which tmux stands, so that other multiplexers can follow."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol


class MultiplexerError(Exception):
    pass


class Pane(NamedTuple):
    id: str
    identity: str  # differs once the server or the pane's process is another
    place: str = ""  # as the user knows it: session, window and pane
    folder: str = ""
    obstacle: str = ""  # why keys would not reach its program alone
    screen: str = ""  # with colours, as escape sequences
    cursor_row: int = 0
    tty: str = ""
    title: str = ""  # as its program set it
    is_dead: bool = False  # its program has ended, and the pane was kept
    pid: int = 0  # of its first program


class Program(NamedTuple):
    pid: int
    command_line: str


class Multiplexer(Protocol):
    def panes(self, look_at: Sequence[str] = ()) -> list[Pane]:
        """Every pane but our own, with the screens of those named."""

    def programs(self, pane: Pane) -> list[Program]:
        """Those in its foreground."""

    def paste(self, pane: str, text: str) -> None: ...

    def press_enter(self, pane: str) -> None: ...

    def focus(self, pane: str) -> None: ...

    def open(self, command: Sequence[str], folder: Path, title: str) -> str:
        """Start a program in a new pane, without leaving or shrinking ours, and return the pane's id."""
