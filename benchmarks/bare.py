"""The floor: a Textual app that reads nothing."""

from textual.app import App, ComposeResult
from textual.widgets import Static


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("Widget")


if __name__ == "__main__":
    Bare().run()
