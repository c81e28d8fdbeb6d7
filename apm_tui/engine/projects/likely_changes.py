"""The few paths where a project's next change is likely to show. Looking at them is cheap enough for every round."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from apm_tui.model import SETTLED, RunView
from apm_tui.model.evidence import GitReview
from apm_tui.project.project import Project
from apm_tui.workflows.chats.git_folders import git_folders

_MOST_WORKSPACE_PATHS = 80
_MOST_CHANGED_FILES = 30


def likely_paths(project: Project, run: RunView) -> list[str]:
    files = [*_workspace_paths(project, run), *islice(_files_under_review(run), _MOST_CHANGED_FILES)]
    # A folder's time tells of a file that has appeared in it.
    folders = [str(project.root), *map(os.path.dirname, files)]
    return list(dict.fromkeys([str(project.journal.database.path), *files, *folders, *_git_paths(project)]))


def change_times(paths: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Each existing path's time of last change, and its size."""
    times = {}
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        times[path] = status.st_ctime_ns, status.st_size
    return times


def _workspace_paths(project: Project, run: RunView) -> list[str]:
    """The nearest to the top, without the logs of accepted work."""
    settled = {task.key for task in run.tasks if task.state in SETTLED}
    old_logs = {log.page.path for log in run.logs if log.task_key in settled}
    paths = {path for path in project.reader.files.looked_at if path and path not in old_logs}
    nearest = sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_WORKSPACE_PATHS]
    # An old run's files must not crowd out those of the run that is shown.
    own = {log.page.path for log in run.logs} | {task.place.path for task in run.tasks if task.place}
    return [str(project.root / path) for path in (*nearest, *sorted(paths & own)[-_MOST_WORKSPACE_PATHS:])]


def _files_under_review(run: RunView) -> Iterator[str]:
    for key in sorted(run.awaiting_review):
        review = run.evidence_on(key).of_type(GitReview)
        if review and (changes := review.changes):
            yield from (os.path.join(changes.checkout, file.path) for file in changes.files)


def _git_paths(project: Project) -> list[str]:
    """Git renames each new index or ref into place, which changes the time of its folder."""
    if (folders := git_folders(project.root)) is None:
        return []
    return [str(path) for path in (folders.own, folders.common / "refs/heads", *folders.common.glob("worktrees/*"))]
