"""Read all runs of a project, with their text and record flags."""

from collections.abc import Callable
from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.evidence.records import check_records
from apm_tui.model import Flag, Log, Run, Workspace
from apm_tui.support.keys_first import give_way
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.protocol import Options, Watch


class Reader:
    """Reads again only what has changed. Use it from one thread."""

    def __init__(self, root: Path) -> None:
        self.files = Files(root)
        self._judged: dict[tuple[str, int], tuple[tuple[str, ...], list[Flag]]] = {}

    def watched(self) -> list[Watch]:
        return [Watch("", False), *(watch for workflow in WORKFLOWS for watch in workflow.watched(self.files))]

    def read(self, options: Options, may_judge: Callable[[], bool] = lambda: True) -> Workspace:
        """Logs that `may_judge` leaves no time for are reported as pending."""
        with self.files.reading():
            runs = [run for workflow in WORKFLOWS for run in workflow.read(self.files, options)]
        # After a checkout all files are equally recent, and dated names tell the order.
        newest = max((run.modified for run in runs), default=0)
        runs.sort(key=lambda run: run.id, reverse=True)
        runs.sort(key=lambda run: (run.archived, (newest - run.modified) // 2))
        logs = {
            (log.page.path, log.page.line): log for run in runs for log in _by_urgency(run) if log.claim == "success"
        }
        self._judged = {
            key: judged for key, judged in self._judged.items() if key in logs and judged[0] == _basis(logs[key])
        }
        for key, log in logs.items():
            if key not in self._judged and may_judge():
                from apm_tui.evidence.text import check_text

                give_way()
                self._judged[key] = (_basis(log), check_text(log))
        left = len(logs) - len(self._judged)
        pending = "reading logs" if not options.logs else f"checking logs, {left} left" if left else ""
        return Workspace(root=str(self.files.root), runs=tuple(map(self._flagged, runs)), pending=pending)

    def _flagged(self, run: Run) -> Run:
        give_way()
        flags = [
            flag.model_copy(update={"task": log.task, "task_key": log.task_key, "previous": log.previous})
            for log in run.logs
            for flag in self._judged.get((log.page.path, log.page.line), ((), []))[1]
        ]
        return run.model_copy(update={"flags": (*flags, *run.flags, *check_records(run))})


def _basis(log: Log) -> tuple[str, ...]:
    return log.page.text, log.status


def _by_urgency(run: Run) -> list[Log]:
    reported = {task.key for task in run.tasks if task.state == "review"}
    return sorted(run.logs, key=lambda log: (log.task_key not in reported, -log.modified))
