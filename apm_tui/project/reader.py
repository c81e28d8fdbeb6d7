"""Read all runs of a project."""

from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.model import Workspace
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.protocol import Options, Watch


class ProjectReader:
    """Reads again only what has changed. Use it from one thread."""

    def __init__(self, root: Path) -> None:
        self.files = Files(root)

    def watched(self) -> list[Watch]:
        return [Watch("", False), *(watch for workflow in WORKFLOWS for watch in workflow.watched(self.files))]

    def has_workspace(self) -> bool:
        """Whether a framework's files are there, even if they make no run."""
        return any(workflow.detect(self.files) for workflow in WORKFLOWS)

    def read(self, options: Options) -> Workspace:
        with self.files.reading():
            runs = [run for workflow in WORKFLOWS for run in workflow.read(self.files, options)]
        # After a checkout all files are equally recent, and dated names tell the order.
        newest = max((run.modified for run in runs), default=0)
        runs.sort(key=lambda run: run.id, reverse=True)
        runs.sort(key=lambda run: (run.archived, (newest - run.modified) // 2))
        return Workspace(root=str(self.files.root), runs=tuple(runs), has_logs=options.logs)
