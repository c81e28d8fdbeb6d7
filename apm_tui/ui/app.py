"""Wires the live reading to the dashboard, and keys to flows."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.message import Message

from apm_tui.config.keymap import shown, with_overrides
from apm_tui.model import Run, Workspace
from apm_tui.multiplexers.protocol import Multiplexer, MultiplexerError
from apm_tui.project.live import Live
from apm_tui.project.locating import LOOKED_FOR
from apm_tui.support import keys_first
from apm_tui.ui.attention import Attention
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.widgets.look import LOOKS, AsciiFilter

if TYPE_CHECKING:
    from apm_tui.delivery.dispatch import Dispatcher
    from apm_tui.ui.flows.base import Flow
    from apm_tui.ui.flows.carry import Carry
    from apm_tui.ui.flows.judge import Judge
    from apm_tui.ui.screens.dialogs import Dialog

T = TypeVar("T")

_CHAT_SECONDS = 2
_AGE_SECONDS = 15


class Changed(Message):
    """There is a newer view. A burst of them is shown once."""


class ApmApp(App[None], inherit_bindings=False):
    CSS_PATH = [str(files("apm_tui.styles") / name) for name in ("dashboard.tcss", "dialogs.tcss")]  # noqa: RUF012
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        live: Live,
        multiplexer: Multiplexer | None = None,
        run_id: str = "",
        coach: Callable[[Run], str] | None = None,
    ) -> None:
        self.live, self.settings, self.multiplexer, self.run_id = live, live.project.settings, multiplexer, run_id
        self._ascii = [AsciiFilter()] * self.settings.ascii
        # Without colour, only the terminal's own foreground and background are sure to be readable.
        look_name = "terminal" if os.environ.get("NO_COLOR") else self.settings.theme
        super().__init__(ansi_color=look_name == "terminal")
        for look in LOOKS.values():
            self.register_theme(look.theme())
        self.theme = f"apm-{look_name}"
        self.keys = with_overrides(self.settings.keys)
        self._actions = {key: name for name, keys in self.keys.items() for key in keys.split(",")}
        self.board = Dashboard(self.keys, coach)
        self.attention = Attention(self.settings.notify, self.write_to_terminal)
        self.failure: BaseException | None = None
        self._latest: Workspace | None = None
        self._notice = ""
        self._is_looking = False
        self._flow_paused = asyncio.Event()

    def get_default_screen(self) -> Dashboard:
        return self.board

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def on_mount(self) -> None:
        view = self.live.project.view(self.live.reading)
        self.board.run = view.run(self.run_id)
        self.board.show(view, self.live.mode)
        self.board.welcome.lines = self._welcome()
        self.board.reader.on_diff_needed = lambda: self.judge.load_diff()
        # Textual leaves the screen blank after `fg`.
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self.live.on_view, self.live.on_error = (
            self._offer,
            lambda error: self.call_later(self._handle_exception, error),
        )
        self.live.start()
        self.board.painted()
        self.set_interval(_AGE_SECONDS, self.board.tick)
        if self.multiplexer:
            self.set_interval(_CHAT_SECONDS, self.look_at_chats)
            self.look_at_chats()

    def post_display_hook(self) -> None:
        keys_first.release()

    def on_unmount(self) -> None:
        self.attention.restore_title()
        self.live.stop()

    def _welcome(self) -> list[Text]:
        look, key = self.board.header.look, next(iter(shown(self.keys["init"])), "the palette")
        return [
            Text(f"No workspace in {self.live.project.root}", "bold"),
            Text.assemble(
                "Press ",
                (key, f"bold {look.accent}"),
                " to start an APM run here, or quit and try ",
                ("apm-tui demo", look.code),
                ".",
            ),
            Text("\nLooked for, and still watching for:", look.muted),
            *(Text(f"• {sign}", look.muted) for sign in LOOKED_FOR),
        ]

    def _offer(self, view: Workspace) -> None:
        self._latest = view
        self.post_message(Changed())

    def on_changed(self) -> None:
        if (view := self._latest) is None or (view is self.board.workspace):
            return
        keys_first.hold()
        self.board.show(view, self.live.mode)
        self.attention.see(self.board.run, not view.pending)
        if (notice := self.live.project.journal.database.notice) != self._notice:
            self._notice = notice
            self.board.footer.say(notice, is_trouble=True)

    def refresh_view(self) -> None:
        """After the user's own mark, at once, so that the next key acts on the result."""
        self.live.publish()
        self.on_changed()

    @cached_property
    def dispatcher(self) -> "Dispatcher | None":
        from apm_tui.delivery.dispatch import Dispatcher

        return Dispatcher(self.multiplexer, self.live.project.journal, self.settings.send) if self.multiplexer else None

    def look_at_chats(self) -> None:
        """While the multiplexer is slow to answer, further ticks are dropped."""
        if not self._is_looking and (self.live.project.memory("bindings").facts or self.board.buses.chats):
            self._is_looking = True
            self.run_worker(self._look_at_chats())

    async def _look_at_chats(self) -> None:
        assert self.dispatcher
        try:
            if self.board.run:
                self.dispatcher.follow_handoffs(self.board.run)
            self.board.buses.chats = await asyncio.to_thread(self.dispatcher.states)
        except MultiplexerError:
            self.board.buses.chats = dict.fromkeys(self.board.buses.chats, "unknown")
        self._is_looking = False
        self.board.buses.redraw()
        self.attention.see_chats(self.board.buses.chats)

    @cached_property
    def flows(self) -> "tuple[Carry, Judge, Flow, Flow]":
        from apm_tui.ui.flows import browse, carry, judge, menus

        return carry.Carry(self), judge.Judge(self), browse.Browse(self), menus.Menus(self)

    @property
    def carry(self) -> "Carry":
        return self.flows[0]

    @property
    def judge(self) -> "Judge":
        return self.flows[1]

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled one at a time, so that letters typed ahead reach the dialog they were meant for."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        keys_first.hold()
        action, screen = self._actions.get(event.key, ""), self.screen
        if action == "suspend" and not event.is_printable:
            self.action_suspend_process()
        elif screen is not self.board:
            self._flow_paused.clear()
            if not screen.press(event, action):  # type: ignore[attr-defined]
                await super().on_event(event)
            elif self.screen is not screen:
                await asyncio.sleep(0)
        elif action:
            self.board.footer.say("")
            if not (self.board.run and self.board.navigate(action)):
                self._flow_paused.clear()
                self.run_worker(self._perform_reporting(action))
                await self._flow_paused.wait()

    async def perform(self, action: str) -> None:
        for flow in self.flows:
            if action in vars(type(flow)) or (flow is self.carry and action in ("bind", "jump")):
                await getattr(flow, action)()

    async def _perform_reporting(self, action: str) -> None:
        from apm_tui.ui.flows.base import CannotError

        try:
            await self.perform(action)
        except (CannotError, MultiplexerError) as error:
            self.board.footer.say(str(error), is_trouble=True)
        finally:
            self.let_keys_through()

    def let_keys_through(self) -> None:
        self._flow_paused.set()

    async def ask(self, dialog: "Dialog[T]") -> T | None:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        await self.push_screen(dialog, answer.set_result)
        self.let_keys_through()
        result: T | None = await answer
        return result

    async def off_thread(self, work: Callable[[], T]) -> T:
        self.let_keys_through()
        return await asyncio.to_thread(work)

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    @contextmanager
    def mouse_released(self) -> Iterator[None]:
        """Let the terminal select text by itself."""
        modes = ("1000", "1002", "1003")
        self.write_to_terminal("".join(f"\x1b[?{mode}l" for mode in modes))
        try:
            yield
        finally:
            self.write_to_terminal("".join(f"\x1b[?{mode}h" for mode in modes))

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or getattr(error, "error", error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's own report shows local variables, and so file text. The caller writes a log instead."""
        self._exit_renderables.clear()
