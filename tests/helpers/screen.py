"""Drive the app in memory, and read what its screen says."""

import asyncio
import base64
import functools
import os
import time
from contextlib import asynccontextmanager

from apm_tui.ui.app import ApmApp

PATIENCE = float(os.environ.get("PATIENCE", 20))


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.terminal = app, pilot, []

    @property
    def follower(self):
        return self.app.session.engine.follower

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    def line_after(self, text):
        lines = self.lines
        return next(lines[number + 1] for number, line in enumerate(lines) if text in line)

    async def until(self, holds, what="a condition"):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert time.monotonic() < deadline, f"waited for {what}:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts), texts)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen, f"{text!r} to go")

    async def settled(self):
        await self.until(
            lambda: self.follower.settled and self.app.board.workspace is self.app.session.latest_view, "the reading"
        )
        await self.pilot.pause()
        await self.until(lambda: not self.app.board.reader.diffs.cache.missing, "the diff")

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def turns_to(self, tab):
        reader = self.app.board.reader
        await self.press(*"]" * [page.label for page in reader.subject.pages].index(tab))
        await self.sees(f"[{tab}]")

    async def type(self, text):
        await self.pilot.press(*text)


@asynccontextmanager
async def using(project, size=(120, 36), multiplexer=None, poll=False, coach=None):
    app = ApmApp(project, multiplexer, poll=poll, coach=coach)
    terminal = []
    app.write_to_terminal = app.attention.write = terminal.append
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        user.terminal = terminal
        await user.settled()
        yield user


def copied(user):
    return [base64.b64decode(sent[7:-1]).decode() for sent in user.terminal if sent.startswith("\x1b]52;c;")]


def story(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(test(*arguments, **named))

    return run
