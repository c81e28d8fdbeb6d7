"""APEX: each agent-output/PROJECT/ is a run."""

import re
from posixpath import basename

from apm_tui.documents.files import Files
from apm_tui.model import Run
from apm_tui.workflows.protocol import Options, Watch, Workflow

_SIGN = re.compile(
    r"00-session-state\.json|00-handoff\.md|0[1-7]-(?:requirements|architecture|implementation|deployment|governance|documentation)",
    re.I,
)
_MOST_SEARCHED = 60


def _outputs(files: Files) -> list[str]:
    """The tree may sit up to two folders below the root, but not in another repository."""
    level = [""]
    for _ in range(3):
        if found := [path for folder in level if (path := files.child(folder, "agent-output"))]:
            return found
        if not files.child("", ".git") and files.child("", ".apm"):
            break
        below = [path for folder in level for path in files.folders(folder) if basename(path) != "node_modules"]
        level = [path for path in below[:_MOST_SEARCHED] if not files.exists(f"{path}/.git")]
    return []


def _projects(files: Files, outputs: list[str]) -> list[str]:
    folders = (folder for output in outputs for folder in files.folders(output) if basename(folder)[0] != "_")
    return [folder for folder in folders if _is_project(files, folder)]


def _is_project(files: Files, folder: str) -> bool:
    paths = [*files.files(folder), *files.files(files.child(folder, "_meta"))]
    return any(_SIGN.match(basename(path)) for path in paths)


def detect(files: Files) -> bool:
    return bool(_projects(files, _outputs(files)))


def watched(files: Files) -> list[Watch]:
    return [Watch(folder, True) for folder in _outputs(files)]


def read(files: Files, options: Options) -> list[Run]:
    if not (projects := _projects(files, _outputs(files))):
        return []
    from apm_tui.workflows.apex.run import read_run

    return [read_run(files, folder, options) for folder in projects]


WORKFLOW = Workflow(
    name="APEX",
    looks_for="agent-output/*/00-session-state.json",
    markers=("agent-output",),
    detect=detect,
    watched=watched,
    read=read,
)
