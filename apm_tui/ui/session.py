"""Joins one project's engine to the dashboard: events become what is drawn, and keys become actions."""

from contextlib import suppress

from textual import events

from apm_tui.engine.engine import Engine
from apm_tui.engine.events import (
    ChatsChanged,
    Crashed,
    EngineEvent,
    MessageSent,
    RelayChanged,
    Trouble,
    UserNeeded,
    ViewChanged,
)
from apm_tui.engine.presence import dashboard_lock
from apm_tui.model import Workspace, WorkspaceView
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.project import Project
from apm_tui.project.registry import remember
from apm_tui.support import keys_first
from apm_tui.support.children import end_children
from apm_tui.support.locks import LockError
from apm_tui.ui.actions import diffs, opinion, relay
from apm_tui.ui.actions.context import ActionContext
from apm_tui.ui.actions.table import BY_NAME
from apm_tui.ui.away import Away
from apm_tui.ui.host import Host
from apm_tui.ui.offers import CheckOffers
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.screens.dialogs import Dialog

_AGE_SECONDS = 30  # ages are shown in whole minutes


class Session:
    def __init__(
        self,
        host: Host,
        board: Dashboard,
        project: Project,
        multiplexer: Multiplexer | None,
        reading: Workspace,
        poll: bool,
    ) -> None:
        self.host, self.board, self.project = host, board, project
        self.engine = Engine(project, multiplexer, reading, poll)
        self.context = ActionContext(host, board, self.engine, self._refresh_view)
        self.context.actions = BY_NAME
        self.away, self.offers = Away(board, project), CheckOffers(self.context)
        self.latest_view: WorkspaceView | None = None
        self._action_of = {key: name for name, keys in board.keys.items() for key in keys.split(",")}
        self._notice = ""
        self._is_loading = True
        self._is_to_be_listed = board.coach is None  # only the demo has a coach
        self._presence = dashboard_lock(project.journal)

    def start(self, starts_relay: bool) -> None:
        board, context = self.board, self.context
        self._list_project(self.engine.reading)
        self.engine.start(self._post)
        board.on_entry_clicked = lambda: self.host.run_worker(context.perform(BY_NAME["open"]))
        diffs.connect(context)
        board.painted()
        self.host.set_interval(_AGE_SECONDS, self._tick)
        if self.project.settings.opinion.auto:
            opinion.announce_automatic_opinions(context)
        context.run_in_background(
            relay.turn_on(context, stands_by=True) if starts_relay else relay.offer_to_go_on(context)
        )

    def stop(self, unwanted_because: str) -> None:
        self.away.save()
        self.engine.stop(unwanted_because)
        self._presence.release()
        end_children()

    async def press(self, event: events.Key) -> None:
        self.away.key_pressed()
        action, screen = self._action_of.get(event.key, ""), self.host.screen
        if action == "suspend" and not event.is_printable:
            self.host.action_suspend_process()
        elif isinstance(screen, Dialog):
            await self.context.hand_to_dialog(screen, event, action)
        elif action:
            self.board.footer.say("")
            await self.context.perform(BY_NAME[action])
            self.engine.supervisor.shown_run_key = self.board.run.key if self.board.run else ""

    def _post(self, event: EngineEvent) -> None:
        """Called on the engine's threads."""
        if isinstance(event, ViewChanged):
            self.latest_view = event.view
            keys_first.hold()
            self.host.call_later(self._show_latest_view)  # without the event, or a busy screen's queue would hold views
        else:
            self.host.call_later(self._show, event)

    def _show(self, event: EngineEvent) -> None:
        board, attention = self.board, self.host.attention
        is_relayed = self.engine.supervisor.relay_status.mode == "on"
        match event:
            case ChatsChanged(chats):
                board.buses.chats = {name: "stuck" if chat.trouble else chat.state for name, chat in chats.items()}
                board.buses.redraw()
            case RelayChanged(status):
                relay.show_relay(self.context, status)
            case MessageSent(what):
                self.context.say(f"Automatic: {what}")
            # With relay off, the bell has rung for a message already, as it arrived.
            case UserNeeded(need, message) if is_relayed or need.cause != "turn":
                attention.ring(message)
            case Trouble(message):
                self.context.say(message, is_trouble=True)
            case Crashed(error):
                self.host.fail(error)

    def _show_latest_view(self) -> None:
        """A burst of views is shown once."""
        if (view := self.latest_view) is None or view is self.board.workspace:
            return
        keys_first.hold()
        self.board.show(view, self.engine.follower.mode)
        self.engine.supervisor.shown_run_key = self.board.run.key if self.board.run else ""
        self.host.attention.see(self.board.run, view.has_logs, self.engine.supervisor.relay_status.mode == "on")
        self.away.look()
        self.offers.update()
        self._list_project(view)
        if self._is_loading and view.has_logs and not view.unexamined:
            self._is_loading = False
            self.host.has_loaded()
        if (notice := self.project.journal.notice) != self._notice:
            self._notice = notice
            self.board.footer.say(notice, is_trouble=True)

    def _list_project(self, workspace: Workspace) -> None:
        """Once the project has a run, make it known to `--all`, and show there that a dashboard checks its reports."""
        if self._is_to_be_listed and workspace.runs:
            self._is_to_be_listed = False
            remember(self.project.root)
            with suppress(LockError):  # the list then calls the user without waiting for a verdict
                self._presence.acquire()

    def _refresh_view(self) -> None:
        self.engine.follower.publish()
        self._show_latest_view()

    def _tick(self) -> None:
        self.board.redraw_all()
        self.away.look()
