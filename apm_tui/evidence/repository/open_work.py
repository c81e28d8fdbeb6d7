"""Notices changes to the git repositories of a project, and to the checkouts that hold open work."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from apm_tui.evidence.repository.locating import UNDER_WAY
from apm_tui.evidence.repository.repositories import repository_folders
from apm_tui.model import SETTLED, Run, Task
from apm_tui.support.checkout_state import CheckoutState
from apm_tui.support.git import Git

_Watched = tuple[Path, tuple[str, ...]]  # a folder, and the paths in it that are left out


class OpenWorkWatcher:
    """Use it from one thread: each source makes its own."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._states: dict[_Watched, CheckoutState] = {}
        self._checkouts: dict[Path, tuple[Hashable, dict[str, Path]]] = {}  # by repository, at a state of its refs
        self._open_tasks: dict[str, tuple[Run, list[Task]]] = {}  # by the run's name

    def state_of_open_work(self, runs: Sequence[Run], with_files: bool = True) -> Hashable:
        """A value that differs once a ref has moved or, if asked for, a file of an open task's checkout has changed.

        It starts no child process while nothing changes. Raises GitError.
        """
        repositories = {(folder, ()) for run in runs for folder in repository_folders(self.root, run)}
        refs = {watched[0]: self._state_of(watched, with_files=False) for watched in sorted(repositories)}
        checkouts = {watched for run in runs for watched in self._open_checkouts(run, refs)} if with_files else set()
        files = [self._state_of(watched, with_files=True) for watched in sorted(checkouts)]
        self._states = {watched: self._states[watched] for watched in repositories | checkouts}
        return *refs.values(), *files

    def _state_of(self, watched: _Watched, with_files: bool) -> Hashable:
        if watched not in self._states:
            self._states[watched] = CheckoutState(*watched)
        return self._states[watched].state(with_files)

    def _open_checkouts(self, run: Run, refs: dict[Path, Hashable]) -> Iterator[_Watched]:
        for task in self._tasks_open_in(run):
            if task.checkout:
                folders = [self.root / task.checkout]
            else:
                found = (self._checkouts_of(folder, state).get(task.branch) for folder, state in refs.items())
                folders = list(filter(None, found)) or [self.root]
            yield from ((folder, run.bookkeeping) for folder in folders if folder.is_dir())

    def _tasks_open_in(self, run: Run) -> list[Task]:
        known = self._open_tasks.get(run.name)
        if known is None or known[0] is not run:
            claimed = {log.task_key for log in run.logs if log.claim == "success"}
            unsettled = (task for task in run.tasks if task.state not in SETTLED and not run.archived)
            known = run, [task for task in unsettled if task.state in UNDER_WAY or task.key in claimed]
            self._open_tasks[run.name] = known
        return known[1]

    def _checkouts_of(self, repository: Path, refs: Hashable) -> dict[str, Path]:
        if repository not in self._checkouts or self._checkouts[repository][0] != refs:
            self._checkouts[repository] = refs, Git(repository).checkouts()
        return self._checkouts[repository][1]
