"""What lies under memory/, as far as the files' names tell."""

from posixpath import basename
from typing import NamedTuple

from apm_tui.documents.files import Files
from apm_tui.workflows.apm.logs import id_in_file_name


class _Contents(NamedTuple):
    log_paths: list[str]
    task_ids: list[str]  # one for each log
    summary_paths: list[str]


class Memory:
    def __init__(self, files: Files, run_folder: str) -> None:
        self.folders = files.folders(files.child(run_folder, "memory"))
        contents = {folder: files.once(folder, _contents, files.files(folder)) for folder in self.folders}
        self._stages = {folder: each for folder, each in contents.items() if basename(folder).lower() != "handoffs"}
        self.log_paths_by_folder = {folder: each.log_paths for folder, each in self._stages.items()}
        self.logged_ids = set[str]().union(*(each.task_ids for each in self._stages.values()))
        self.summary_paths = [path for each in contents.values() for path in each.summary_paths]
        agents = files.folders(files.child(run_folder, "memory", "handoffs"))
        self.handoff_paths = [path for agent in agents for path in files.files(agent, ".md")]

    def log_paths_of(self, task_id: str) -> list[str]:
        if task_id not in self.logged_ids:
            return []
        holding = (each for each in self._stages.values() if task_id in each.task_ids)
        return [path for each in holding for path in each.log_paths if id_in_file_name(path) == task_id]


def _contents(paths: list[str]) -> _Contents:
    markdown = [path for path in paths if path.lower().endswith(".md")]
    logs = [path for path in markdown if id_in_file_name(path)]
    summaries = [path for path in markdown if path.lower().endswith(".summary.md")]
    return _Contents(logs, [id_in_file_name(path) for path in logs], summaries)
