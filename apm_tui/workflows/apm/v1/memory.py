"""Task logs under memory/, and which task each belongs to when ids repeat across rounds of work."""

from collections import defaultdict
from posixpath import basename, dirname

from apm_tui.documents.files import Files
from apm_tui.model import UNSTARTED, Task
from apm_tui.workflows.apm.logs import TaskLog, id_in_file_name
from apm_tui.workflows.apm.task_ids import likeness, stage_of

ALIKE = 0.5


def log_paths(files: Files, folder: str) -> list[str]:
    stages = [path for path in files.folders(files.child(folder, "memory")) if basename(path).lower() != "handoffs"]
    return [path for stage in stages for path in files.files(stage, ".md") if id_in_file_name(path)]


def summary_paths(files: Files, folder: str) -> list[str]:
    stages = files.folders(files.child(folder, "memory"))
    return [path for stage in stages for path in files.files(stage, ".summary.md")]


def handoff_paths(files: Files, folder: str) -> list[str]:
    agents = files.folders(files.child(folder, "memory", "handoffs"))
    return [path for agent in agents for path in files.files(agent, ".md")]


def assign(logs: list[TaskLog], tasks: list[Task], named_paths: set[str]) -> list[tuple[TaskLog, Task | None]]:
    """Pair each log with its task.

    A folder is from an earlier round if no title in it is like its task's, no message names it, and either another
    folder holds that stage's logs or it has logs for work that has not begun.
    """
    by_id: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_id[task.id].append(task)
    pairs = [(log, _likeliest(log, by_id.get(log.log.task, [])), log.log.page.path.rpartition("/")[0]) for log in logs]
    current = {dirname(path) for path in named_paths}
    premature = set()
    for log, match, folder in pairs:
        if match is None or match.state in UNSTARTED:
            premature.add(folder)
        if folder not in current and match and likeness(log.log.title, match.title) >= ALIKE:
            current.add(folder)
    taken = {stage_of(log.log.task) for log, _, folder in pairs if folder in current}

    def belongs(log: TaskLog, task: Task, folder: str) -> bool:
        if folder in current:
            return task.state not in UNSTARTED or not log.log.title or likeness(log.log.title, task.title) >= ALIKE
        return stage_of(task.id) not in taken and (folder not in premature or not log.log.title)

    return [(log, match if match and belongs(log, match, folder) else None) for log, match, folder in pairs]


def _likeliest(log: TaskLog, candidates: list[Task]) -> Task | None:
    if len(candidates) > 1:
        return max(reversed(candidates), key=lambda task: likeness(log.log.title, task.title))
    return next(iter(candidates), None)
