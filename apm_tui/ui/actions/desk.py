"""What every handler works with: the dashboard, the project, and ways to ask and to wait."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from textual import events

from apm_tui.config.keymap import first_key
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.policy import Courier, NotDeliveredError
from apm_tui.delivery.relay import Relay
from apm_tui.model import Action, Run
from apm_tui.multiplexers.protocol import Multiplexer, MultiplexerError
from apm_tui.project.live import Live
from apm_tui.ui.host import Host
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.screens.dialogs import Ask, Choices, Dialog
from apm_tui.ui.widgets.bars import FEEDBACK_SECONDS
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import Preface

T = TypeVar("T")

Handler = Callable[["Desk"], Awaitable[object] | None]


class CannotError(Exception):
    """A key cannot act, for the reason given."""


class Command(NamedTuple):
    name: str
    group: str
    does: str
    handler: Handler
    why_not: Callable[["Desk"], str]


class Desk:
    def __init__(self, host: Host, board: Dashboard, live: Live, multiplexer: Multiplexer | None) -> None:
        self.host, self.board, self.live, self.project = host, board, live, live.project
        self.courier = Courier(live.project, lambda: live.reading, multiplexer)
        self.relay = Relay(self.courier)
        self.copied = ""
        self.unsent_notes: dict[str, str] = {}  # by the action's key
        self.visited_flags: set[str] = set()
        self.is_delivering = self._is_looking = False
        self.is_unattended = asyncio.Event()  # wakes the loop of automatic relay
        self._keys_may_pass = asyncio.Event()

    @property
    def run(self) -> Run:
        if self.board.run is None:
            raise CannotError("There is no workspace here now")
        return self.board.run

    @property
    def action(self) -> Action:
        """The highlighted row of Next."""
        assert self.board.next.current
        return self.board.next.current

    @property
    def bindings(self) -> Bindings:
        assert self.courier.bindings
        return self.courier.bindings

    @property
    def look(self) -> Look:
        return self.board.header.look

    def key(self, action: str) -> str:
        return first_key(self.board.keys[action])

    def say(self, message: str, is_trouble: bool = False, seconds: float = FEEDBACK_SECONDS) -> None:
        self.board.footer.say(message, is_trouble, seconds)

    async def perform(self, command: Command) -> None:
        """Returns once the handler has ended, opened a dialog or begun to wait: only then is the next key due."""
        if reason := command.why_not(self):
            self.say(reason, is_trouble=True)
        elif (work := command.handler(self)) is not None:
            self._keys_may_pass.clear()
            self.host.run_worker(self._reporting(work))
            await self._keys_may_pass.wait()

    async def hand_to_dialog(self, dialog: Dialog[Any], event: events.Key, action: str) -> None:
        """If the key closes it, the handler that asked gets its turn before the next key."""
        await dialog.press(event, action)
        if dialog.is_finished:
            await asyncio.sleep(0)

    async def _reporting(self, work: Awaitable[object]) -> None:
        try:
            await work
        except (CannotError, NotDeliveredError, MultiplexerError) as error:
            self.say(str(error), is_trouble=True)
        finally:
            self._keys_may_pass.set()

    async def ask(self, dialog: Dialog[T]) -> T | None:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        await self.host.push_screen(dialog, answer.set_result)
        self._keys_may_pass.set()
        result: T | None = await answer
        self.host.tidy_up_soon()
        return result

    async def pick(self, title: str, source: Choices, hint: str = "") -> Any:
        from apm_tui.ui.screens.picker import Picker  # Textual's input widgets are slow to import

        return await self.ask(Picker(title, source, hint))

    async def confirm(self, title: str, body: Preface, verb: str) -> bool:
        return await self.ask(Ask(title, body, {"y": verb})) == "y"

    async def off_thread(self, work: Callable[[], T]) -> T:
        self._keys_may_pass.set()
        return await asyncio.to_thread(work)

    async def until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._keys_may_pass.set()
            await asyncio.sleep(0.05)

    @contextmanager
    def delivering(self) -> Iterator[None]:
        if self.is_delivering:
            raise CannotError("Still busy with the last delivery")
        self.is_delivering = True
        try:
            yield
        finally:
            self.is_delivering = False

    def look_at_chats(self) -> None:
        """While the multiplexer is slow to answer, further calls are dropped."""
        if self.courier.bindings and not self._is_looking and (self.bindings.all() or self.board.buses.chats):
            self._is_looking = True
            self.host.run_worker(self._look_at_chats())

    async def _look_at_chats(self) -> None:
        buses = self.board.buses
        try:
            if self.board.run:
                self.bindings.follow_handoffs(self.board.run)
            buses.chats = await asyncio.to_thread(self.bindings.states)
        except MultiplexerError:
            buses.chats = dict.fromkeys(buses.chats, "unknown")
        self._is_looking = False
        buses.redraw()
        self.host.attention.see_chats(buses.chats)
