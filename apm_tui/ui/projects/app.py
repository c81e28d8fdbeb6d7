"""The Textual app of the list: it draws the first frame, and then hands keys to a `ProjectsSession`."""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING

from textual import events

from apm_tui.config.keymap import with_overrides
from apm_tui.config.settings import Settings
from apm_tui.project.summary import ProjectSummary, by_urgency
from apm_tui.support import keys_first
from apm_tui.ui.projects.screen import ProjectsScreen
from apm_tui.ui.themed import ThemedApp

if TYPE_CHECKING:
    from apm_tui.ui.projects.session import ProjectsSession


class ProjectsApp(ThemedApp, inherit_bindings=False):
    CSS_PATH = str(files("apm_tui.styles") / "projects.tcss")

    def __init__(
        self, settings: Settings, summaries: Sequence[ProjectSummary], dashboard_options: Sequence[str] = ()
    ) -> None:
        """`summaries` are shown until the projects have been read."""
        super().__init__(settings, "projects")
        self.board = ProjectsScreen(with_overrides(settings.keys), by_urgency(summaries))
        self._dashboard_options = dashboard_options

    @cached_property
    def session(self) -> "ProjectsSession":
        """Made after the first frame, which so waits for no import of the engine."""
        from apm_tui.ui.projects.session import ProjectsSession

        return ProjectsSession(self, self.board, self._dashboard_options)

    def get_default_screen(self) -> ProjectsScreen:
        return self.board

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self.session.start()
        self.has_loaded()

    def on_unmount(self) -> None:
        self.attention.restore_title()
        self.session.stop()

    def stop_without_terminal(self) -> None:
        self.session.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            keys_first.hold()
            await self.session.press(event)
        else:
            await super().on_event(event)
