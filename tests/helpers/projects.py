"""Several known projects, and the list of them."""

import os
import threading
from contextlib import asynccontextmanager, contextmanager
from unittest import mock

from apm_tui.config.settings_file import settings_from
from apm_tui.engine.projects import worker
from apm_tui.project.registry import known_roots, remember
from apm_tui.project.summary import last_summaries
from apm_tui.ui.projects.app import ProjectsApp
from tests.helpers.apm import Apm
from tests.helpers.screen import User


def at_work(root):
    """A known project that needs nothing of the user: both Workers have taken up their prompts."""
    apm = Apm(root)
    apm.dispatch("1.2")
    apm.dispatch("1.3")
    project = apm.project()
    run = project.read().runs[0]
    for action in run.actions:
        project.history.mark(run, action, "delivered")
    project.journal.close()
    remember(root)
    return apm


def reported(root, **report):
    """A known project with a report for the Manager."""
    apm = at_work(root)
    apm.finish("1.2", **report)
    return apm


@contextmanager
def hung(root):
    """Listing this folder blocks until the block ends, as on a mount whose server has gone."""
    released, scandir = threading.Event(), os.scandir

    def blocking(path="."):
        if str(path).rstrip("/") == str(root):
            released.wait()
        return scandir(path)

    try:
        with mock.patch("os.scandir", blocking), mock.patch.object(worker, "SLOW_SECONDS", 2):
            yield
    finally:
        released.set()


@asynccontextmanager
async def listing(size=(120, 24), **settings):
    app = ProjectsApp(settings_from(settings), last_summaries(known_roots()))
    terminal = []
    app.write_to_terminal = app.attention.write = terminal.append
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        user.terminal = terminal
        await user.sees("● live")
        yield user
