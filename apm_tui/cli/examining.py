"""The engine, as a command that prints and ends uses it."""

import time
from pathlib import Path

from apm_tui.cli.common import project_at, require_runs
from apm_tui.cli.output import warn
from apm_tui.engine.engine import Engine
from apm_tui.model import WorkspaceView
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.registry import remember

_LONGEST_WAIT_SECONDS = 3


def engine_at(path: Path | None, multiplexer: Multiplexer | None = None, run: str | None = None) -> Engine:
    """An engine that has read a project with at least one run. `run` is the one that the user named."""
    engine = Engine(project_at(path, run), multiplexer)
    require_runs(engine.project, engine.reading)
    remember(engine.project.root)
    return engine


def full_view(engine: Engine) -> WorkspaceView:
    """The view with all evidence, after a moment for any companion file that is about to arrive."""
    waits = [flag.due - time.time() for run in engine.reading.runs for flag in run.flags]
    if wait := max((wait for wait in waits if 0 < wait < 60), default=0):
        time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
        engine.read_again()
        require_runs(engine.project, engine.reading)
    view = engine.examine()
    if engine.project.journal.notice:
        warn(engine.project.journal.notice)
    return view
