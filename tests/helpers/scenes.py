"""The key screens, for the snapshot tests and for screenshots/."""

from typing import NamedTuple

from apm_tui.demo.agents import Agents
from apm_tui.project.live import Live
from apm_tui.ui.app import ApmApp
from tests.helpers import others
from tests.helpers.screen import User


def _flagged(folder):
    """The demo at its false Success."""

    agents = Agents(folder.root)
    agents.set_up()
    agents.review("data-agent", has_objection=False)
    agents.work("data-agent")
    first = ".apm/memory/stage-01/task-01-01.log.md"
    folder.write(first, folder.read(first), age=1230)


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

    def app(self, folder):
        self.prepare(folder)
        return ApmApp(Live(folder.project(theme=self.theme)))

    async def play(self, pilot):
        user = User(pilot.app, pilot)
        await user.settled()
        await user.press(*self.keys.split())
        await pilot.pause()


SCENES = {
    "dashboard": Scene(_flagged, (124, 32)),
    "light": Scene(_flagged, (124, 32), theme="light"),
    "narrow": Scene(_flagged, (60, 20)),
    "narrow-reader": Scene(_flagged, (60, 20), "enter"),
    "tiny": Scene(_flagged, (40, 12)),
    "approve": Scene(_flagged, (80, 24), "a a"),
    "request-changes": Scene(_flagged, (80, 24), "r"),
    "graph": Scene(_flagged, (80, 16), "g"),
    "search": Scene(_flagged, (80, 20), "/ c a c h e"),
    "gem-team": Scene(_gem, (124, 30), "f"),
    "apex": Scene(_apex, (124, 30)),
    "knowzcode": Scene(others.knowzcode, (124, 30)),
}
