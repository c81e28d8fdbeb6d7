"""One package for each framework. Adding one here is all that the rest of the program needs."""

from apm_tui.workflows import apex, apm, gem_team, knowzcode
from apm_tui.workflows.protocol import Workflow

WORKFLOWS: tuple[Workflow, ...] = (apm, gem_team, apex, knowzcode)
