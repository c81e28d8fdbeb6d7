"""Pretend panes, so that the demo can send without tmux and without touching a real chat."""

from collections.abc import Sequence
from pathlib import Path

from apm_tui.multiplexers.protocol import MultiplexerError, Pane


class PretendChats:
    def __init__(self) -> None:
        self.typed: dict[str, str] = {}
        self.busy: set[str] = set()

    def panes(self, look_at: Sequence[str] = ()) -> list[Pane]:
        return [Pane(pane, pane, "demo", screen=self._screen(pane), cursor_row=1) for pane in list(self.typed)]

    def _screen(self, pane: str) -> str:
        status = "Working (esc to interrupt)" if pane in self.busy else ""
        return f"{status}\n> {' '.join(self.typed[pane].split())}"

    def programs(self, pane: Pane) -> list[str]:
        return ["claude"]

    def paste(self, pane: str, text: str) -> None:
        self.typed[pane] += text

    def press_enter(self, pane: str) -> None:
        self.typed[pane] = ""

    def focus(self, pane: str) -> None:
        raise MultiplexerError("The demo's chats are pretend, so there is no pane to jump to")

    def open(self, command: Sequence[str], folder: Path) -> str:
        pane = f"%{len(self.typed) + 1}"
        self.typed[pane] = ""
        return pane
