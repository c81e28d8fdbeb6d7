"""What lies under memory/, as far as the files' names tell."""

from itertools import groupby
from posixpath import basename
from typing import NamedTuple

from apm_tui.documents.files import Files
from apm_tui.workflows.apm.logs import id_in_file_name


class _Contents(NamedTuple):
    log_paths: list[str]
    log_paths_by_id: dict[str, tuple[str, ...]]
    summary_paths: list[str]


class MemoryFolder:
    def __init__(self, files: Files, run_folder: str) -> None:
        self.folders = files.folders(files.child(run_folder, "memory"))
        contents = {folder: files.once(folder, _contents, files.files(folder)) for folder in self.folders}
        self._stages = {folder: each for folder, each in contents.items() if basename(folder).lower() != "handoffs"}
        self.log_paths_by_folder = {folder: each.log_paths for folder, each in self._stages.items()}
        self.logged_ids = set[str]().union(*(each.log_paths_by_id for each in self._stages.values()))
        self.summary_paths = [path for each in contents.values() for path in each.summary_paths]
        agents = files.folders(files.child(run_folder, "memory", "handoffs"))
        self.handoff_paths = [path for agent in agents for path in files.files(agent, ".md")]

    def log_paths_of(self, task_id: str) -> list[str]:
        stages = self._stages.values() if task_id in self.logged_ids else ()
        return [path for each in stages for path in each.log_paths_by_id.get(task_id, ())]


def _contents(paths: list[str]) -> _Contents:
    markdown = [path for path in paths if path.lower().endswith(".md")]
    logs = [path for path in markdown if id_in_file_name(path)]
    summaries = [path for path in markdown if path.lower().endswith(".summary.md")]
    by_id = groupby(sorted(logs, key=id_in_file_name), key=id_in_file_name)
    return _Contents(logs, {task_id: tuple(group) for task_id, group in by_id}, summaries)
