"""Gem Team: each docs/plan/ID/plan.yaml is a run."""

from apm_tui.documents.files import Files
from apm_tui.model import Run
from apm_tui.workflows.protocol import Options, Watch, Workflow


def _plans(files: Files) -> list[str]:
    folders = files.folders(files.child("", "docs", "plan"))
    return [path for folder in folders if (path := files.child(folder, "plan.yaml"))]


def detect(files: Files) -> bool:
    return bool(_plans(files))


def watched(files: Files) -> list[Watch]:
    return [Watch(folder, True)] if (folder := files.child("", "docs", "plan")) else []


def read(files: Files, options: Options) -> list[Run]:
    if not (plans := _plans(files)):
        return []
    from apm_tui.workflows.gem_team.run import read_run

    return [read_run(files, path, options) for path in plans]


WORKFLOW = Workflow(
    name="Gem Team",
    looks_for="docs/plan/*/plan.yaml",
    markers=("docs/plan",),
    detect=detect,
    watched=watched,
    read=read,
)
