"""What every flow can reach."""

from typing import TYPE_CHECKING

from rich.text import Text

from apm_tui.config.keymap import shown
from apm_tui.model import Run
from apm_tui.ui.screens.dialogs import Ask
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import Preface

if TYPE_CHECKING:
    from apm_tui.ui.app import ApmApp


class CannotError(Exception):
    """A key cannot act, for the reason given."""


def paragraphs(*texts: str, style: str = "") -> Preface:
    return [(Text(), Text(text, style)) for text in texts if text]


class Flow:
    def __init__(self, app: "ApmApp") -> None:
        self.app, self.board, self.live, self.project = app, app.board, app.live, app.live.project

    @property
    def run(self) -> Run:
        if self.board.run is None:
            raise CannotError("There is no workspace here yet")
        return self.board.run

    @property
    def look(self) -> Look:
        return self.board.header.look

    def key(self, action: str) -> str:
        return next(iter(shown(self.app.keys[action])), "the palette")

    def say(self, message: str, is_trouble: bool = False) -> None:
        self.board.footer.say(message, is_trouble)

    async def confirm(self, title: str, body: Preface, verb: str) -> bool:
        return await self.app.ask(Ask(title, body, {"y": verb})) == "y"
