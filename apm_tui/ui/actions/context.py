"""What every handler works with: the dashboard, the project, and ways to ask and to wait."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple, TypeVar

from textual import events

from apm_tui.config.keymap import first_key
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.deliverer import NotDeliveredError
from apm_tui.engine.engine import Engine
from apm_tui.model import ActionView, RunView
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.support.locks import LockError
from apm_tui.ui.host import Host
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.screens.dialogs import Ask, Choices, Dialog
from apm_tui.ui.screens.picker import Picker
from apm_tui.ui.widgets.bars import FEEDBACK_SECONDS
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import Preface

T = TypeVar("T")

Handler = Callable[["ActionContext"], Awaitable[object] | None]


class CannotError(Exception):
    """A key cannot act, for the reason given."""


class KeyAction(NamedTuple):
    name: str
    group: str
    does: str
    handler: Handler
    why_not: Callable[["ActionContext"], str]


class ActionContext:
    def __init__(self, host: Host, board: Dashboard, engine: Engine, refresh_view: Callable[[], None]) -> None:
        """`refresh_view` shows the user's own mark at once, so that the next key acts on the result."""
        self.host, self.board, self.engine, self.refresh_view = host, board, engine, refresh_view
        self.project, self.deliverer = engine.project, engine.deliverer
        self.actions: Mapping[str, KeyAction] = {}  # by name
        self.offered_check = ""  # the command that the dashboard is asking about
        self.copied = ""
        self.unsent_notes: dict[str, str] = {}  # by the action's key
        self.visited_flags: set[str] = set()
        self._keys_may_pass = asyncio.Event()

    @property
    def run(self) -> RunView:
        if self.board.run is None:
            raise CannotError("There is no workspace here now")
        return self.board.run

    @property
    def action(self) -> ActionView:
        """The highlighted row of Next."""
        assert self.board.next.current
        return self.board.next.current

    @property
    def bindings(self) -> Bindings:
        assert self.deliverer.bindings
        return self.deliverer.bindings

    @property
    def look(self) -> Look:
        return self.board.header.look

    def key(self, action: str) -> str:
        return first_key(self.board.keys[action])

    def say(self, message: str, is_trouble: bool = False, seconds: float = FEEDBACK_SECONDS) -> None:
        self.board.footer.say(message, is_trouble, seconds)

    async def perform(self, command: KeyAction) -> None:
        """Returns once the handler has ended, opened a dialog or begun to wait: only then is the next key due."""
        if reason := command.why_not(self):
            self.say(reason, is_trouble=True)
        elif (work := command.handler(self)) is not None:
            self._keys_may_pass.clear()
            self.run_in_background(work)
            await self._keys_may_pass.wait()

    async def perform_by_name(self, name: object) -> None:
        await self.perform(self.actions[str(name)])

    def run_in_background(self, work: Awaitable[object]) -> None:
        """A refusal that the work raises is shown in the footer."""
        self.host.run_worker(self._reporting(work))

    async def hand_to_dialog(self, dialog: Dialog[Any], event: events.Key, action: str) -> None:
        """If the key closes it, the handler that asked gets its turn before the next key."""
        await dialog.take_key(event, action)
        if dialog.is_finished:
            await asyncio.sleep(0)

    async def _reporting(self, work: Awaitable[object]) -> None:
        try:
            await work
        except (CannotError, NotDeliveredError, MultiplexerError, LockError) as error:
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
        return await self.ask(Picker(title, source, hint))

    async def confirm(self, title: str, body: Preface, verb: str) -> bool:
        return await self.ask(Ask(title, body, {"y": verb})) == "y"

    async def off_thread(self, work: Callable[[], T]) -> T:
        self._keys_may_pass.set()
        return await asyncio.to_thread(work)

    async def until(self, holds: Callable[[], bool], seconds: float = inf) -> None:
        deadline = time.monotonic() + seconds
        while not holds() and time.monotonic() < deadline:
            self._keys_may_pass.set()
            await asyncio.sleep(0.05)

    @contextmanager
    def delivering(self) -> Iterator[None]:
        supervisor = self.engine.supervisor
        if supervisor.is_user_delivering:
            raise CannotError("Still busy with the last delivery")
        supervisor.is_user_delivering = True
        try:
            yield
        finally:
            supervisor.is_user_delivering = False
