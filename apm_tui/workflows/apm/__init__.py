"""Agentic Project Management: v1 with its variants, v0.5 and v0.4, and archives."""

from pathlib import Path

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import Log, Problem, Run
from apm_tui.workflows.apm.layout import V04_FOLDER, home_of, run_folders, watched
from apm_tui.workflows.protocol import ArchivePlan, Options, Workflow


def _read(files: Files, options: Options) -> list[Run]:
    from apm_tui.workflows.apm.runs import read_runs

    return read_runs(files, options)


def _read_log(document: Document) -> tuple[Log, list[Problem]]:
    from apm_tui.workflows.apm.logs import read_log

    read = read_log(document)
    return read.log, list(read.problems)


def _start(root: Path, assistants: list[str]) -> str:
    from apm_tui.workflows.apm.kit.install import install

    return install(root, assistants).summary


def _plan_end(root: Path) -> ArchivePlan:
    from apm_tui.workflows.apm.kit.archive import ending

    return ending(root, None)


WORKFLOW = Workflow(
    name="APM",
    looks_for=".apm/ with plan.md, tracker.md or Implementation_Plan.md",
    markers=(".apm", V04_FOLDER),
    detect=lambda files: bool(run_folders(files)),
    watched=watched,
    read=_read,
    home_of=home_of,
    read_log=_read_log,
    start=_start,
    plan_end=_plan_end,
)
