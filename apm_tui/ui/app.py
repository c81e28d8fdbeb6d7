"""The Textual app: it draws the first frame, and then hands keys and the engine's events to a `Session`."""

from collections.abc import Callable
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING

from textual import events

from apm_tui.config.keymap import with_overrides
from apm_tui.model import RunView, Workspace
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.project import Project
from apm_tui.project.view import view_of
from apm_tui.support import keys_first
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.themed import ThemedApp

if TYPE_CHECKING:
    from apm_tui.ui.session import Session


class ApmApp(ThemedApp, inherit_bindings=False):
    CSS_PATH = str(files("apm_tui.styles") / "dashboard.tcss")

    def __init__(
        self,
        project: Project,
        multiplexer: Multiplexer | None = None,
        *,
        read: Callable[[], Workspace] | None = None,
        run_id: str = "",
        poll: bool = False,
        auto: bool = False,
        is_from_list: bool = False,
        coach: Callable[[RunView], str] | None = None,
    ) -> None:
        self.project, self.multiplexer = project, multiplexer
        self._read = read or (lambda: project.read(logs=False))
        self._run_id, self._polls, self._starts_relay = run_id, poll, auto
        super().__init__(project.settings, project.root.name)
        self.board = Dashboard(with_overrides(self.settings.keys), coach)
        if is_from_list:
            self.board.footer.lasting_hints = {"projects": "projects"}

    @cached_property
    def _first_reading(self) -> Workspace:
        """Asked for as late as can be, since another process may still be making it."""
        return self._read()

    @cached_property
    def session(self) -> "Session":
        """Made after the first frame, which so waits for no import of the engine or the actions."""
        from apm_tui.ui.session import Session

        reading = self._first_reading
        del self._first_reading  # or it would stay in memory beside every later one
        return Session(self, self.board, self.project, self.multiplexer, reading, self._polls)

    def get_default_screen(self) -> Dashboard:
        return self.board

    def on_mount(self) -> None:
        view = view_of(self.project, self._first_reading)
        self.board.run = view.run(self._run_id)
        self.board.show(view, "polling" if self._polls else "live")
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self.session.start(self._starts_relay)
        self.has_loaded()

    def on_unmount(self) -> None:
        self.attention.restore_title()
        self.session.stop(self.unwanted_end or ("apm-tui crashed" if self.failure else ""))

    def stop_without_terminal(self) -> None:
        self.session.stop("its dashboard's terminal was closed")
        self.project.journal.catch_up()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled one at a time, so that letters typed ahead reach the dialog they were meant for."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            keys_first.hold()
            await self.session.press(event)
        else:
            await super().on_event(event)
