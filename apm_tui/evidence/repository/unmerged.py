"""Finds the Done tasks whose work never reached the base branch."""

from typing import NamedTuple

from apm_tui.evidence.repository.cache import SettledCache
from apm_tui.evidence.repository.locating import WorkLocator
from apm_tui.evidence.repository.merging import ahead_of, is_merged, says_merge_is_due
from apm_tui.evidence.repository.repositories import RepositoryState
from apm_tui.model import Log, Task


class UnmergedWork(NamedTuple):
    branch: str
    tip: str
    base: str  # the base branch, if the tracker names it
    doubt: str = ""  # why git cannot tell whether it is merged


class MergeChecker:
    """Sees git as it stands at one moment."""

    def __init__(self, locator: WorkLocator) -> None:
        self.locator = locator
        self.cache = SettledCache(locator.journal.lock_path("snapshots"))
        self._in_history: dict[str, set[str]] = {}  # by repository

    def unmerged_work(self, task: Task, log: Log) -> UnmergedWork | None:
        if task.state != "done" or task.checkout or self.locator.run.archived or says_merge_is_due(task):
            return None
        span = self.locator.kept_span(task)
        repository = self.locator.repositories.get(span.repository)
        if repository is None or not repository.base_tips:
            return None
        branch = span.branch or self.locator.own_branch(task) or repository.branch_named_in(log.page.text)
        tip = repository.branches.get(branch) or span.tip
        if not branch or not tip or any(other.branch == branch for other in self.locator.under_way):
            return None
        if tip in self._tips_in_base(repository) or self.cache.get(bool, ("squashed", tip)):
            return None
        work = UnmergedWork(branch, tip, repository.stated_base)
        if not self.locator.has_commit(repository.name, tip):
            return work._replace(doubt=f"git no longer has its commit {tip[:7]}")
        if any(is_merged(repository.git, tip, base) for base in repository.base_tips):
            # Git drops a squashed branch's commits after some weeks, and could then no longer tell.
            self.cache.put(bool, ("squashed", tip), True)
            return None
        is_cut_off = repository.is_shallow and not repository.git.holds("merge-base", tip, *repository.base_tips)
        return work._replace(doubt="the clone is too shallow") if is_cut_off else work

    def _tips_in_base(self, repository: RepositoryState) -> set[str]:
        """The tips of branches and of tasks that are in the base branch's history, found for all tasks at once."""
        if repository.name not in self._in_history:
            tips = {*repository.branches.values(), *self.locator.surviving_commits(repository)}
            self._in_history[repository.name] = tips - ahead_of(repository.git, tips, repository.base_tips)
        return self._in_history[repository.name]
