"""The key screens, for the snapshot tests and for screenshots/."""

import os
import time
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

from apm_tui.config.settings import Settings
from apm_tui.delivery.bindings import Bindings
from apm_tui.demo.chats import PretendChats
from apm_tui.project.project import Project
from apm_tui.ui.app import ApmApp
from tests.helpers import cache_task, others, shop
from tests.helpers.apm import Apm, save_journals
from tests.helpers.screen import User
from tests.workflows.chats.helpers import Repository

_COMMIT_DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T12:00:00Z")


@contextmanager
def same_on_every_run():
    """Times of day, ages, a check's seconds and the ids of commits are fixed, so that a picture can be compared."""
    clock = SimpleNamespace(time=time.time, localtime=str, strftime=lambda *_: "14:02")
    with (
        mock.patch("apm_tui.support.plain.time", clock),
        mock.patch("apm_tui.ui.widgets.lists.duration", lambda seconds: "<1m" if seconds < 300 else "10m"),
        mock.patch("apm_tui.ui.widgets.review.own_run._seconds", lambda seconds: "1 s"),
        mock.patch.dict(os.environ, _COMMIT_DATES),
    ):
        yield


def _cache_task(folder, **work):
    apm = Apm(folder.root)
    cache_task.start(apm)
    cache_task.works(apm, **work)
    return apm


def _contradicted(folder):
    """The Worker ran only its own tests, and broke another."""
    return _cache_task(folder, orders=cache_task.CARELESS_ORDERS)


def _doubted(folder):
    """The same bug, hidden by loosening the test that it broke."""
    loosened = cache_task.BASE["test_orders.py"].replace("assertEqual", "assertGreater").replace("100)", "0)")
    _cache_task(folder, orders=cache_task.CARELESS_ORDERS, more={"test_orders.py": loosened})


def _untested(folder):
    """The new tests call the cache, and assert nothing about it."""
    tests = cache_task.CACHE_TESTS.replace('assertEqual(cached_price("box"), 20)', "assertTrue(cached_price)")
    _cache_task(folder, orders=cache_task.ORDERS, more={"test_cache.py": tests})


def _relayed(folder):
    """One Worker's report is stopped, while the other's prompt goes."""
    apm = _cache_task(folder)
    apm.log("1.2", "Both cache tests pass. The cache was not tested under load.")
    apm.dispatch("1.3")


def _plain_chats(folder):
    """No framework: one chat says that it is done, and has broken a test that it never ran."""
    repository = Repository(folder.root).start(cache_task.BASE)
    shop.accept(repository, "python3 -m unittest")
    repository.chat("Why are prices kept in cents?").answers("Whole numbers add up exactly.")
    repository.chat("Add a coupon field").answers("Should a coupon apply before or after shipping?")
    chat = repository.chat("Cache the price lookups")
    chat.write("cache.py", cache_task.CACHE).write("orders.py", cache_task.CARELESS_ORDERS)
    chat.write("test_cache.py", cache_task.CACHE_TESTS)
    chat.run("python3 -m unittest test_cache", "Ran 2 tests in 0.001s\n\nOK")
    chat.answers("Done: prices are now cached, and all tests pass.")


def _gem(folder):
    others.gem_plan(
        folder,
        ("completed", "completed", "pending"),
        more=("", "result: The form was not tested on a phone.", "requires_approval: true"),
    )


def _apex(folder):
    others.apex_state(folder, ("1", "2"))
    others.apex_state(folder, ("1",), active="2")


class Scene(NamedTuple):
    prepare: object
    size: tuple
    keys: tuple = ()  # each group is pressed once the screen is at rest
    theme: str = "dark"
    sign: str = ""  # shows once the keys have had their effect
    has_panes: bool = False
    is_steady: bool = True  # False where a countdown moves, or ids differ from run to run

    def app(self, folder):
        self.prepare(folder)
        save_journals()
        project = Project(folder.root, Settings(theme=self.theme))
        panes = PretendChats() if self.has_panes else None
        for chat in ("manager", "api-agent", "web-agent") if panes else ():
            Bindings(panes, project.journal, folder.root).bind(chat, panes.open((), folder.root))
        return ApmApp(project, panes)

    async def play(self, pilot):
        user = User(pilot.app, pilot)
        await at_rest(user)
        for keys in self.keys:
            await user.press(*keys)
            await at_rest(user)
        await user.sees(self.sign)
        await pilot.pause(0.2)


async def at_rest(user):
    """No check is under way, and the diff in view is read and coloured."""

    def is_answered():
        return not any(evidence.pending for evidence in user.app.board.run.evidence.values())

    await user.settled()
    await user.until(is_answered, "every source")
    await user.settled()


_COMMENT = (["enter", ">"], [">"], [*"j" * 13, "enter", *"A set drops the second delta kite.", "enter", "j"])

SCENES = {
    "chats": Scene(_plain_chats, (120, 32), sign="⚑ broken", is_steady=False),
    "dashboard": Scene(_contradicted, (132, 38), sign="⚑ broken"),
    "diff": Scene(_contradicted, (80, 26), _COMMENT, sign="✎ A set"),
    "light": Scene(_doubted, (132, 38), theme="light", sign="in a copy of"),
    "untested": Scene(_untested, (80, 36), (["enter"],), sign="not noticed"),
    "narrow": Scene(_contradicted, (60, 20), sign="contradicted"),
    "narrow-reader": Scene(_contradicted, (60, 20), (["enter"],), sign="⚑ broken"),
    "ran": Scene(_contradicted, (80, 14), (["enter", "]", "]", "]"],), sign="[Chat]"),
    "graph": Scene(_contradicted, (80, 16), (["g"],)),
    "relay": Scene(_relayed, (110, 28), (["A"],), sign="auto: sending", has_panes=True, is_steady=False),
    "gem-team": Scene(_gem, (124, 30), (["f"],)),
    "apex": Scene(_apex, (124, 30)),
    "knowzcode": Scene(others.knowzcode, (124, 30)),
}
