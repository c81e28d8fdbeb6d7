"""Wires the live reading to the dashboard, and keys to actions."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING

from textual import events
from textual.filter import LineFilter
from textual.message import Message

from apm_tui.config.keymap import with_overrides
from apm_tui.model import Run, Workspace
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.live import Live
from apm_tui.support import keys_first
from apm_tui.ui.attention import Attention
from apm_tui.ui.host import Host
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.widgets.look import LOOKS, AsciiFilter

if TYPE_CHECKING:
    from apm_tui.ui.actions.desk import Desk
    from apm_tui.ui.away import Away

_CHAT_SECONDS = 2
_AGE_SECONDS = 15


class Changed(Message):
    """There is a newer view. A burst of them is shown once."""


class ApmApp(Host, inherit_bindings=False):
    CSS_PATH = str(files("apm_tui.styles") / "dashboard.tcss")
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        live: Live,
        multiplexer: Multiplexer | None = None,
        run_id: str = "",
        coach: Callable[[Run], str] | None = None,
        auto: bool = False,
    ) -> None:
        self._starts_relay = auto
        self.live, self.settings, self.multiplexer, self.run_id = live, live.project.settings, multiplexer, run_id
        self._own_filters = [AsciiFilter()] if self.settings.ascii else []
        # Without colour, only the terminal's own foreground and background are sure to be readable.
        look_name = "terminal" if os.environ.get("NO_COLOR") else self.settings.theme
        super().__init__(ansi_color=look_name == "terminal")
        for look in LOOKS.values():
            self.register_theme(look.theme())
        self.theme = f"apm-{look_name}"
        self.board = Dashboard(with_overrides(self.settings.keys), coach)
        self.attention = Attention(self.settings.notify, self.write_to_terminal, self.settings.ascii)
        self._action_of = {key: name for name, keys in self.board.keys.items() for key in keys.split(",")}
        self._latest: Workspace | None = None
        self._notice = ""

    @cached_property
    def desk(self) -> "Desk":
        """Made after the first frame, which so waits for none of its imports."""
        from apm_tui.ui.actions.desk import Desk

        return Desk(self, self.board, self.live, self.multiplexer)

    @cached_property
    def away(self) -> "Away":
        from apm_tui.ui.away import Away

        return Away(self.board, self.live.project)

    def get_default_screen(self) -> Dashboard:
        return self.board

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._own_filters]

    def on_mount(self) -> None:
        view = self.live.project.first_view(self.live.reading)
        self.board.run = view.run(self.run_id)
        self.board.show(view, self.live.mode)
        # Textual leaves the screen blank after `fg`.
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        from apm_tui.ui.actions import judge, table, unattended, verify  # now, so that no key waits for them

        self.live.on_view, self.live.on_error = self._offer, self.fail
        if self._starts_relay:
            unattended.toggle(self.desk)
        if self.settings.opinion.auto:
            verify.announce_automatic_opinions(self.desk)
        self.live.start()
        self.run_worker(unattended.attend(self.desk))
        self.board.on_entry_clicked = lambda: self.run_worker(self.desk.perform(table.BY_NAME["open"]))
        self.board.reader.on_diff_needed = judge.DiffLoader(self.desk).load
        self.board.painted()
        self.set_interval(_AGE_SECONDS, self._tick)
        if self.multiplexer:
            self.set_interval(_CHAT_SECONDS, self.desk.look_at_chats)
            self.desk.look_at_chats()

    def _tick(self) -> None:
        self.board.tick()
        self.away.look()

    def post_display_hook(self) -> None:
        keys_first.release()

    def on_unmount(self) -> None:
        from apm_tui.support.children import end_children

        self.attention.restore_title()
        self.away.save()
        self.desk.relay.pause()
        self.live.stop()
        end_children()

    def _offer(self, view: Workspace) -> None:
        self._latest = view
        keys_first.hold()
        self.post_message(Changed())

    def on_changed(self) -> None:
        if (view := self._latest) is None or view is self.board.workspace:
            return
        keys_first.hold()
        self.board.show(view, self.live.mode)
        self.attention.see(self.board.run, view.has_logs, self.desk.relay.is_on)
        self.away.look()
        if (notice := self.live.project.journal.notice) != self._notice:
            self._notice = notice
            self.board.footer.say(notice, is_trouble=True)

    def refresh_view(self) -> None:
        self.live.publish()
        self.on_changed()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled one at a time, so that letters typed ahead reach the dialog they were meant for."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        from apm_tui.ui.actions.table import BY_NAME
        from apm_tui.ui.screens.dialogs import Dialog

        keys_first.hold()
        self.away.key_pressed()
        action, screen = self._action_of.get(event.key, ""), self.screen
        if action == "suspend" and not event.is_printable:
            self.action_suspend_process()
        elif isinstance(screen, Dialog):
            await self.desk.hand_to_dialog(screen, event, action)
        elif action:
            self.board.footer.say("")
            await self.desk.perform(BY_NAME[action])
