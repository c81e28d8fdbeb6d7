"""What the dashboard and the list of projects share: the user's look, and the ways in which an app ends."""

import os
from collections.abc import Sequence

from textual.filter import LineFilter

from apm_tui.config.settings import Settings
from apm_tui.support import keys_first
from apm_tui.ui.attention import Attention
from apm_tui.ui.host import Host
from apm_tui.ui.widgets.look import LOOKS, AsciiFilter


class ThemedApp(Host, inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, settings: Settings, name_in_title: str) -> None:
        self.settings = settings
        self._own_filters = [AsciiFilter()] if settings.ascii else []
        # Without colour, only the terminal's own foreground and background are sure to be readable.
        look_name = "terminal" if os.environ.get("NO_COLOR") else settings.theme
        super().__init__(ansi_color=look_name == "terminal")
        for look in LOOKS.values():
            self.register_theme(look.theme())
        self.theme = f"apm-{look_name}"
        self.attention = Attention(settings, name_in_title, self.write_to_terminal)
        self.unwanted_end = ""  # why the app is ending, if the user did not ask for that

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._own_filters]

    def on_mount(self) -> None:
        # Textual leaves the screen blank after `fg`.
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))

    def post_display_hook(self) -> None:
        keys_first.release()

    def stop_without_terminal(self) -> None:
        """End the app's work and save it, on any thread. The process exits straight afterwards."""
        raise NotImplementedError
