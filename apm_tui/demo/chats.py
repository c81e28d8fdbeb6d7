"""Pretend panes, so that the demo can send without tmux and without touching a real chat."""

from collections.abc import Sequence
from pathlib import Path

from apm_tui.multiplexers.protocol import MultiplexerError, Pane


class PretendChats:
    def __init__(self) -> None:
        self.typed: dict[str, str] = {}
        self.busy: set[str] = set()

    def panes(self, look_at: Sequence[str] = ()) -> list[Pane]:
        return [
            Pane(
                pane,
                pane,
                "demo",
                screen=f"{'Working (esc to interrupt)' * (pane in self.busy)}\n> {' '.join(typed.split())}",
                cursor_row=1,
            )
            for pane, typed in list(self.typed.items())
        ]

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
