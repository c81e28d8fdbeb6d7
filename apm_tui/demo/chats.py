"""Pretend panes, so that the demo can send without tmux and without touching a real chat."""

from collections.abc import Sequence
from pathlib import Path

from apm_tui.multiplexers.protocol import MultiplexerError, Pane, Program


class PretendChats:
    def __init__(self) -> None:
        self.typed: dict[str, str] = {}
        self.said: dict[str, str] = {}
        self.busy: set[str] = set()

    def panes(self, look_at: Sequence[str] = ()) -> list[Pane]:
        return [Pane(pane, pane, "demo", screen=self._screen(pane), cursor_row=2) for pane in list(self.typed)]

    def _screen(self, pane: str) -> str:
        status = "✻ Working…" if pane in self.busy else self.said.get(pane, "")
        return f"{status}\n───\n❯ {' '.join(self.typed[pane].split())}"

    def programs(self, pane: Pane) -> list[Program]:
        return [Program(0, "claude")]

    def paste(self, pane: str, text: str) -> None:
        self.typed[pane] += text

    def press_enter(self, pane: str) -> None:
        self.said[pane], self.typed[pane] = f"❯ {self.typed[pane].split()[0]}", ""

    def focus(self, pane: str) -> None:
        raise MultiplexerError("The demo's chats are pretend, so there is no pane to jump to")

    def open(self, command: Sequence[str], folder: Path, title: str = "") -> str:
        pane = f"%{len(self.typed) + 1}"
        self.typed[pane] = ""
        return pane
