"""Finds which code is a task's, and what that work started from."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.branches import BranchCommits, base_of, commits_on
from apm_tui.evidence.repository.change import TreeDiff
from apm_tui.evidence.repository.facts import COMMITS, SPAN, TaskSpan
from apm_tui.evidence.repository.merging import is_merged
from apm_tui.evidence.repository.repositories import RepositoryState, repositories_of
from apm_tui.evidence.repository.unbranched import PreviousTask, WorkStart
from apm_tui.model import SETTLED, Log, Run, Task
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support.plain import digest

UNDER_WAY = ("active", "review")


class CodeNotFoundError(Exception):
    """No code can be said to be the task's. The message is the reason."""


class WorkLocation(NamedTuple):
    """The two ends of a task's work. Each is a snapshot where one is given, and else a commit."""

    checkout: Path
    base: str = ""  # with `base_tree` empty too, the base is unknown
    tip: str = ""
    base_tree: str = ""
    tree: str = ""
    is_on_disk: bool = False  # the work ends with the checkout's files as they are now, and `tip` is its HEAD


class WorkLocator:
    """Sees git as it stands at one moment, and writes nothing in the journal. Use it from one thread.

    Making one, and each method, raises OSError where git or the disk fails.
    """

    def __init__(self, context: SourceContext, run: Run) -> None:
        self.root, self.journal, self.run = context.root, context.journal, run
        self.repositories = {each.name: each for each in repositories_of(self.root, run)}
        self.remembered_commits = self.journal.get(COMMITS, run.key) or {}
        self._snapshots: dict[Path, Snapshots] = {}
        self._branches: dict[str, BranchCommits | None] = {}
        self._spans: dict[str, TaskSpan] = {}
        self._still_there: dict[str, set[str]] = {}
        self._trees: dict[tuple[Path, str], str] = {}

    @cached_property
    def under_way(self) -> list[Task]:
        return [task for task in self.run.tasks if task.state in UNDER_WAY]

    def snapshots(self, checkout: Path) -> Snapshots:
        return self._snapshots.setdefault(checkout, Snapshots(self.journal.lock_path("snapshots"), checkout))

    def own_branch(self, task: Task) -> str:
        """The tracker's branch for the task, unless that is a base branch."""
        bases = (repository.base for repository in self.run.repositories)
        return "" if task.checkout or task.branch in (*bases, "main", "master") else task.branch

    def branch_commits(self, task: Task) -> BranchCommits | None:
        """The commits on the task's own branch, in the repository that has them."""
        remembered, branch = self.remembered_commits.get(task.key, ()), self.own_branch(task)
        if task.key not in self._branches and (remembered or branch):
            found = (commits_on(each, branch, remembered, self.run.bookkeeping) for each in self.repositories.values())
            self._branches[task.key] = max(found, key=lambda each: (bool(each.commits), bool(each.tip)), default=None)
        return self._branches.get(task.key)

    def kept_span(self, task: Task) -> TaskSpan:
        return self.journal.get(SPAN, self.run.key, task.key) or TaskSpan()

    def surviving_commits(self, repository: RepositoryState) -> set[str]:
        """The ends of remembered spans that git still has. It drops a squashed branch's commits after some weeks."""
        if repository.name not in self._still_there:
            spans = self.journal.items(SPAN, self.run.key).values()
            ends = {commit for span in spans for commit in (span.base, span.tip) if commit}
            self._still_there[repository.name] = set(repository.git.commits_among(list(ends)))
        return self._still_there[repository.name]

    def has_commit(self, repository_name: str, commit: str) -> bool:
        """Whether git has a commit that a branch or a remembered span ends at."""
        repository = self.repositories[repository_name]
        return commit in self.surviving_commits(repository) or commit in repository.refs.values()

    def span(self, task: Task) -> TaskSpan:
        """Where the task's work lies now or, if git no longer shows that, where it was last seen."""
        if task.key not in self._spans:
            self._spans[task.key] = self._span_now(task)
        span, kept = self._spans[task.key], self.kept_span(task)
        is_another_task = task.checkout and kept.base_tree != task.base_tree  # its key is used again
        return replace(span, attempts=() if is_another_task else kept.attempts)

    def locate(self, task: Task) -> WorkLocation:
        """Raises CodeNotFoundError where no code can be said to be the task's."""
        if task.checkout:
            checkout = self.root / task.checkout
            return WorkLocation(checkout, "", "", task.base_tree, task.final_tree, is_on_disk=not task.final_tree)
        span = self.span(task)
        repository = self.repositories.get(span.repository)
        if repository and (span.tip or span.base_tree) and task.state in SETTLED:
            return _as_remembered(repository, span)
        if repository and span.branch:
            return self._on_branch(repository, task, span)
        return self._in_project_folder(task, span)

    def trees(self, location: WorkLocation) -> tuple[str, str]:
        """The snapshots of the base, which is empty if unknown, and of the work."""
        tree = self.tree_of(location.checkout) if location.is_on_disk else location.tree
        base_tree = location.base_tree or (self.tree_of(location.checkout, location.base) if location.base else "")
        return base_tree, tree or self.tree_of(location.checkout, location.tip)

    def tree_of(self, checkout: Path, commit: str = "") -> str:
        """The snapshot of a commit, or else of the checkout's files, with the framework's own files left out."""
        if (checkout, commit) not in self._trees:
            snapshots, left_out = self.snapshots(checkout), self.run.bookkeeping
            tree = snapshots.of_commit(commit, left_out) if commit else snapshots.of_files(left_out)
            self._trees[checkout, commit] = tree
        return self._trees[checkout, commit]

    def diff(self, location: WorkLocation, old: str, new: str) -> TreeDiff:
        """Compare two snapshots or commits of a location, with the framework's own files left out."""
        snapshots = self.snapshots(location.checkout)
        left_out = [Path(snapshots.prefix, path).as_posix() for path in self.run.bookkeeping]
        return TreeDiff(snapshots.git, old, new, left_out)

    def _span_now(self, task: Task) -> TaskSpan:
        kept = self.kept_span(task)
        if task.checkout:
            return TaskSpan(base_tree=task.base_tree)
        if task.state in SETTLED and kept.base and self._has_not_moved(task, kept):
            return kept
        branch = self.branch_commits(task) if task.branch or not kept.base else None
        if branch and (branch.commits or branch.tip):
            return self._span_of_branch(task, branch, kept)
        repository = self.repositories.get(".")
        awaits_its_branch = self.own_branch(task) and task.state != "review"
        if task.state in UNDER_WAY and repository and not kept.branch and not awaits_its_branch:
            return self._span_with_no_branch(repository, task, kept)
        return kept

    def _has_not_moved(self, task: Task, kept: TaskSpan) -> bool:
        return all(each.branches.get(task.branch, kept.tip) == kept.tip for each in self.repositories.values())

    def _span_of_branch(self, task: Task, branch: BranchCommits, kept: TaskSpan) -> TaskSpan:
        is_merged_since = branch.commits and not branch.fork and kept.branch and kept.base
        if is_merged_since or (task.state in SETTLED and kept.branch and kept.base and not branch.fork):
            return replace(kept, tip=branch.tip or kept.tip)
        open_tips = self._open_tips(task, branch.repository) if branch.fork else set()
        base = base_of(branch, task.branch, self._settled_tips(task), open_tips)
        if task.state not in SETTLED and (previous := self._previous_task(task, task.branch)) and branch.fork:
            base = self._after_previous_task(branch, base, previous)
        return TaskSpan(
            repository=branch.repository.name, branch=task.branch, base=base, tip=branch.tip or branch.commits[-1]
        )

    def _after_previous_task(self, branch: BranchCommits, base: str, previous: PreviousTask) -> str:
        """Where a settled task that was never seen used the branch too, its commits are those up to its log."""
        if previous.span.tip:
            return base
        before_log = ("-1", "--first-parent", f"--until=@{int(previous.log.modified)}")
        return branch.repository.git.ask("rev-list", *before_log, branch.tip, "--not", base) or base

    def _span_with_no_branch(self, repository: RepositoryState, task: Task, kept: TaskSpan) -> TaskSpan:
        head = repository.head
        is_mixed = kept.is_mixed or self._other_worker(task, ("", repository.current_branch)) is not None
        if (kept.base_tree and not kept.base) or repository.is_in_history(kept.base):
            return replace(kept, tip=head, is_mixed=is_mixed)
        start = self._start(repository, task)
        base = start.base_commit(self._settled_tips(task)) if head else ""
        base_tree = "" if is_mixed else start.base_tree(self.snapshots(repository.folder), base)
        return TaskSpan(base=base, tip=head, base_tree=base_tree or "", is_mixed=is_mixed or base_tree is None)

    def _on_branch(self, repository: RepositoryState, task: Task, span: TaskSpan) -> WorkLocation:
        tip = repository.branches.get(span.branch)
        if checkout := repository.checkouts.get(span.branch):
            self._refuse_if_shared(task, (span.branch,))
            return WorkLocation(checkout, span.base, tip or span.tip, is_on_disk=True)
        log = self.run.latest_log(task)
        is_as_last_seen = not span.attempts or (log and span.attempts[-1].log == digest(log.page.text))
        if tip or is_as_last_seen:
            return WorkLocation(repository.folder, span.base, tip or span.tip)
        # The branch is gone, and a later attempt was made somewhere else.
        if not is_merged(repository.git, span.tip, repository.head):
            raise CodeNotFoundError(f"the checkout does not hold the work on {span.branch}")
        self._refuse_if_shared(task, ("", repository.current_branch))
        return WorkLocation(repository.folder, "", repository.head, is_on_disk=True)

    def _in_project_folder(self, task: Task, span: TaskSpan) -> WorkLocation:
        repository = self.repositories.get(".")
        if repository and task.state == "review" and repository.head and self._shows_no_work(repository, span):
            named = self._start(repository, task).named_commits()
            if named:
                return WorkLocation(self.root, *named)
        self._refuse_if_shared(task, ("", repository.current_branch if repository else ""))
        head = repository.head if repository else ""
        if span.is_mixed:
            return WorkLocation(self.root, "", head, is_on_disk=True)
        return WorkLocation(self.root, span.base, head, span.base_tree, is_on_disk=True)

    def _shows_no_work(self, repository: RepositoryState, span: TaskSpan) -> bool:
        """Whether the checkout shows nothing that can be told to be the task's."""
        if span.is_mixed or span.base != span.tip:
            return span.is_mixed
        base_tree, tree = self.trees(WorkLocation(repository.folder, span.base, "", span.base_tree, is_on_disk=True))
        return base_tree == tree

    def _other_worker(self, task: Task, branches: tuple[str, ...]) -> Task | None:
        """An open task of another Worker, on one of these branches. One Worker's batch is one change."""
        others = (other for other in self.under_way if other.key != task.key and other.agent != task.agent)
        return next((other for other in others if self.own_branch(other) in branches), None)

    def _refuse_if_shared(self, task: Task, branches: tuple[str, ...]) -> None:
        if other := self._other_worker(task, branches):
            raise CodeNotFoundError(f"the checkout also holds the work of {other.id}")

    def _start(self, repository: RepositoryState, task: Task) -> WorkStart:
        return WorkStart(repository, self.run, task, self._previous_task(task, ""))

    @cached_property
    def _logs(self) -> dict[str, list[Log]]:
        logs = defaultdict(list)
        for log in self.run.logs:
            logs[log.task_key].append(log)
        return logs

    @cached_property
    def _settled(self) -> dict[str, Task]:
        return {task.key: task for task in self.run.tasks if task.state in SETTLED}

    def _previous_task(self, task: Task, branch: str) -> PreviousTask | None:
        """Among the settled tasks that have this branch in the tracker. A log newer than the task's own is no start."""
        own_time = max((log.modified for log in self._logs[task.key]), default=float("inf"))
        keys = (key for key, other in self._settled.items() if self.own_branch(other) == branch)
        earlier = (log for key in keys for log in self._logs[key] if log.modified <= own_time)
        if (log := max(earlier, key=lambda log: log.modified, default=None)) is None:
            return None
        other = self._settled[log.task_key]
        return PreviousTask(other.id, log, self.kept_span(other))

    @cached_property
    def _all_settled_tips(self) -> set[str]:
        spans = self.journal.items(SPAN, self.run.key)
        return {span.tip for key, span in spans.items() if key in self._settled}

    def _settled_tips(self, task: Task) -> set[str]:
        """The commits at which earlier tasks' work ends. One that this task reported too was their batch's."""
        kept = self.kept_span(task)
        if task.state in SETTLED:
            return {kept.base}
        return self._all_settled_tips - {attempt.tip for attempt in kept.attempts}

    def _open_tips(self, task: Task, repository: RepositoryState) -> set[str]:
        """The commits that tasks on other branches have reported, or have reached by now."""
        others = [other for other in self._on_branches if other.branch != task.branch and self._logs[other.key]]
        reported = {attempt.tip for other in others for attempt in self.kept_span(other).attempts}
        return reported | {repository.branches.get(other.branch, "") for other in others}

    @cached_property
    def _on_branches(self) -> list[Task]:
        return [task for task in self.run.tasks if self.own_branch(task)]


def _as_remembered(repository: RepositoryState, span: TaskSpan) -> WorkLocation:
    last = span.attempts[-1] if span.attempts else None
    tree = last.tree if last and last.has_uncommitted_edits and last.tip == span.tip else ""
    if span.is_mixed:
        return WorkLocation(repository.folder, "", span.tip, "", tree)
    return WorkLocation(repository.folder, span.base, span.tip, span.base_tree, tree)
