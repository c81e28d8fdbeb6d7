"""What lies under memory/, as far as the files' names tell."""

from posixpath import basename
from typing import NamedTuple

from apm_tui.documents.files import Files
from apm_tui.workflows.apm.logs import id_in_file_name


class _Contents(NamedTuple):
    log_ids: dict[str, str]  # by path
    summary_paths: list[str]


class Memory:
    def __init__(self, files: Files, run_folder: str) -> None:
        self.folders = files.folders(files.child(run_folder, "memory"))
        self.log_paths_by_folder: dict[str, list[str]] = {}
        self.log_paths_by_id: dict[str, list[str]] = {}
        self.summary_paths: list[str] = []
        for folder in self.folders:
            contents = files.once(folder, _contents, files.files(folder))
            self.summary_paths += contents.summary_paths
            if contents.log_ids and basename(folder).lower() != "handoffs":
                self.log_paths_by_folder[folder] = list(contents.log_ids)
                for path, task_id in contents.log_ids.items():
                    self.log_paths_by_id.setdefault(task_id, []).append(path)
        agents = files.folders(files.child(run_folder, "memory", "handoffs"))
        self.handoff_paths = [path for agent in agents for path in files.files(agent, ".md")]

    @property
    def has_logs(self) -> bool:
        return bool(self.log_paths_by_id)


def _contents(paths: list[str]) -> _Contents:
    ids = {path: id_in_file_name(path) for path in paths if path.lower().endswith(".md")}
    summaries = [path for path in ids if path.lower().endswith(".summary.md")]
    return _Contents({path: task_id for path, task_id in ids.items() if task_id}, summaries)
