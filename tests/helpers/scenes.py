"""The key screens, for the snapshot tests and for screenshots/."""

import time
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

from apm_tui.config.settings import Settings
from apm_tui.delivery.bindings import Bindings
from apm_tui.demo.agents import Agents
from apm_tui.demo.chats import PretendChats
from apm_tui.project.project import Project
from apm_tui.ui.app import ApmApp
from tests.helpers import others
from tests.helpers.screen import User


def fixed_clock():
    """Every time of day reads the same, so that a picture can be compared."""
    return mock.patch(
        "apm_tui.support.plain.time", SimpleNamespace(time=time.time, localtime=str, strftime=lambda *_: "14:02")
    )


def _flagged(folder):
    """The demo at its false Success."""

    agents = Agents(folder.root)
    agents.set_up()
    agents.review("data-agent", has_objection=False)
    agents.work("data-agent")
    first = ".apm/memory/stage-01/task-01-01.log.md"
    folder.write(first, folder.read(first), age=1230)


def _relayed(folder):
    """One Worker's report is stopped, while the other's prompt goes."""
    agents = Agents(folder.root)
    agents.set_up()
    for _ in range(3):
        agents.review("data-agent", has_objection=False)
        agents.work("data-agent")
    log = ".apm/memory/stage-02/task-02-01.log.md"
    folder.write(log, folder.read(log) + "\nThe list was not tested on a phone.\n")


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
    keys: str = ""
    theme: str = "dark"
    sign: str = ""  # shows once the keys have had their effect
    has_panes: bool = False

    def app(self, folder):
        self.prepare(folder)
        project = Project(folder.root, Settings(theme=self.theme), chats=folder.root.with_name("chats"))
        panes = PretendChats() if self.has_panes else None
        for chat in ("manager", "data-agent", "web-agent") if panes else ():
            Bindings(panes, project.journal, folder.root).bind(chat, panes.open((), folder.root))
        return ApmApp(project, panes)

    async def play(self, pilot):
        user = User(pilot.app, pilot)
        await user.settled()
        await user.press(*self.keys.split())
        await user.sees(self.sign)
        await pilot.pause(0.2)


SCENES = {
    "dashboard": Scene(_flagged, (124, 32)),
    "light": Scene(_flagged, (124, 32), theme="light"),
    "narrow": Scene(_flagged, (60, 20)),
    "narrow-reader": Scene(_flagged, (60, 20), "enter"),
    "ran": Scene(_flagged, (80, 20), "enter ] ]"),
    "diff": Scene(_flagged, (80, 20), "enter j enter", sign="next hunk"),
    "tiny": Scene(_flagged, (40, 12)),
    "approve": Scene(_flagged, (80, 24), "a a"),
    "request-changes": Scene(_flagged, (80, 24), "r"),
    "graph": Scene(_flagged, (80, 16), "g"),
    "search": Scene(_flagged, (80, 20), "/ c a c h e"),
    "relay": Scene(_relayed, (110, 28), "A", sign="auto: sending", has_panes=True),
    "gem-team": Scene(_gem, (124, 30), "f"),
    "apex": Scene(_apex, (124, 30)),
    "knowzcode": Scene(others.knowzcode, (124, 30)),
}
