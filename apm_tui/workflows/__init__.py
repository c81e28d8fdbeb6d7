"""One folder for each framework. Each holds a `WORKFLOW`, which is all that the rest of the program knows of it."""

from apm_tui.workflows import apex, apm, gem_team, knowzcode
from apm_tui.workflows.protocol import Workflow

WORKFLOWS: tuple[Workflow, ...] = (apm.WORKFLOW, gem_team.WORKFLOW, apex.WORKFLOW, knowzcode.WORKFLOW)
