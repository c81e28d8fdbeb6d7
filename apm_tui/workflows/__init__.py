"""One folder for each framework. Each holds a `WORKFLOW`, which is all that the rest of the program knows of it."""

from importlib import import_module

from apm_tui.workflows.protocol import Workflow

_FOLDERS = ("apm", "gem_team", "apex", "knowzcode")

WORKFLOWS: tuple[Workflow, ...] = tuple(import_module(f"{__name__}.{name}").WORKFLOW for name in _FOLDERS)
