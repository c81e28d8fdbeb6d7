"""Which task each log belongs to, when ids repeat across rounds of work."""

from collections import defaultdict
from posixpath import dirname
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import UNSTARTED, Task
from apm_tui.workflows.apm.logs import TaskLog, read_log
from apm_tui.workflows.apm.task_ids import likeness, stage_of
from apm_tui.workflows.apm.v1.memory import MemoryFolder

ALIKE = 0.5

Pair = tuple[TaskLog, Task | None]


class _FolderLogs(NamedTuple):
    logs: list[TaskLog]
    task_ids: list[str]  # one for each log


class _FolderMatch(NamedTuple):
    """A folder's logs, each with the likeliest task of its id."""

    pairs: list[Pair]
    pairs_if_current: list[Pair]
    stage_ids: set[str]
    has_a_like_title: bool
    is_premature: bool  # it has logs for work that has not begun


def paired_logs(files: Files, memory: MemoryFolder, tasks: list[Task], named_paths: set[str]) -> list[Pair]:
    """Read each log, and pair it with its task. A folder whose files and tasks are unchanged is not gone through again.

    A folder is from an earlier round if no title in it is like its task's, no message names it, and either another
    folder holds that stage's logs or it has logs for work that has not begun.
    """
    by_id: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_id[task.id].append(task)
    matches = {}
    for folder, paths in memory.log_paths_by_folder.items():
        logs, task_ids = files.once(folder, _read_logs, files.documents(paths))
        matches[folder] = files.once(folder, _match, logs, [by_id[task_id] for task_id in task_ids])
    named = {dirname(path) for path in named_paths}
    current = {folder for folder, match in matches.items() if match.has_a_like_title or folder in named}
    taken = {stage_id for folder in current for stage_id in matches[folder].stage_ids}
    pairs = []
    for folder, match in matches.items():
        pairs += match.pairs_if_current if folder in current else _pairs_in_doubt(match, taken)
    return pairs


def _read_logs(documents: list[Document]) -> _FolderLogs:
    logs = [document.once(read_log) for document in documents if not document.is_blank]
    return _FolderLogs(logs, [log.log.task for log in logs])


def _match(logs: list[TaskLog], candidates: list[list[Task]]) -> _FolderMatch:
    """`candidates` has, for each log, the tasks of its id."""
    pairs = [(log, _likeliest(log, tasks)) for log, tasks in zip(logs, candidates, strict=True)]
    if_current = [(log, task if task and _fits_a_current_folder(log, task) else None) for log, task in pairs]
    return _FolderMatch(
        pairs=pairs,
        pairs_if_current=pairs if if_current == pairs else if_current,  # one copy, where they are the same
        stage_ids={stage_of(log.log.task) for log in logs},
        has_a_like_title=any(task and _has_a_like_title(log, task) for log, task in pairs),
        is_premature=any(task is None or task.state in UNSTARTED for _, task in pairs),
    )


def _likeliest(log: TaskLog, candidates: list[Task]) -> Task | None:
    if len(candidates) > 1:
        return max(reversed(candidates), key=lambda task: likeness(log.log.title, task.title))
    return next(iter(candidates), None)


def _has_a_like_title(log: TaskLog, task: Task) -> bool:
    return likeness(log.log.title, task.title) >= ALIKE


def _fits_a_current_folder(log: TaskLog, task: Task) -> bool:
    return task.state not in UNSTARTED or not log.log.title or _has_a_like_title(log, task)


def _pairs_in_doubt(match: _FolderMatch, taken_stage_ids: set[str]) -> list[Pair]:
    """For a folder that nothing shows to be of this round."""

    def belongs(log: TaskLog, task: Task) -> bool:
        return stage_of(task.id) not in taken_stage_ids and not (match.is_premature and log.log.title)

    return [(log, task if task and belongs(log, task) else None) for log, task in match.pairs]
