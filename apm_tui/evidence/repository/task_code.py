"""What our own run needs to know of git: a task's code, the base branch, and changes to tests.

Each function raises OSError, with the cause, where git or the disk fails.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.change import TreeDiff
from apm_tui.evidence.repository.locating import CodeNotFoundError, WorkLocator
from apm_tui.evidence.repository.repositories import RepositoryState, repositories_of
from apm_tui.evidence.repository.rules import review_diff
from apm_tui.model import Run, Task
from apm_tui.model.changes import TestChange
from apm_tui.proof.snapshots import Snapshots

__all__ = [
    "BaseBranch",
    "ChangedTests",
    "CodeNotFoundError",
    "TaskCode",
    "base_branch",
    "locate_code",
    "test_changes_between",
    "tree_of_later_commits",
]

_SHORT_ID = 7


@dataclass(frozen=True)
class TaskCode:
    checkout: Path  # where the check would run, and whose dependencies are carried
    tree: str  # the snapshot of the task's code
    base_tree: str  # the snapshot that its work started from; empty if that is unknown
    commit: str  # short, for display; empty where there is none
    has_uncommitted_edits: bool  # `tree` differs from that commit
    is_on_disk: bool  # the checkout holds exactly `tree` now


class BaseBranch(NamedTuple):
    name: str
    tip: str  # a commit
    checkout: Path  # where it is checked out; else the repository's folder


class ChangedTests(NamedTuple):
    changes: tuple[TestChange, ...]
    skipped: tuple[str, ...]  # what could not be compared, and why


def locate_code(context: SourceContext, run: Run, task: Task) -> TaskCode:
    """Raises CodeNotFoundError where a run of the check would say nothing about the task."""
    locator = WorkLocator(context, run)
    location = locator.locate(task)
    base_tree, tree = locator.trees(location)
    snapshots = locator.snapshots(location.checkout)
    commit = location.tip or (snapshots.repository.resolve("HEAD") if location.is_on_disk else "")
    # With no branch, work that was committed unseen looks the same as no work at all.
    is_base_a_guess = base_tree == tree and not task.checkout and not locator.span(task).branch
    return TaskCode(
        checkout=location.checkout,
        tree=tree,
        base_tree="" if is_base_a_guess else base_tree,
        commit=commit[:_SHORT_ID],
        has_uncommitted_edits=bool(commit) and locator.tree_of(location.checkout, commit) != tree,
        is_on_disk=location.checkout.is_dir() and locator.tree_of(location.checkout) == tree,
    )


def tree_of_later_commits(context: SourceContext, run: Run, task: Task, commit: str) -> str:
    """The snapshot that a done task's branch ended with, if it gained commits of its own after `commit`."""
    locator = WorkLocator(context, run)
    span = locator.kept_span(task)
    repository = locator.repositories.get(span.repository)
    if not (repository and span.branch and (start := repository.git.commits_among([commit]).get(commit))):
        return ""
    tip = repository.branches.get(span.branch) or _merged_tip(repository, start)
    own_commits = ("-1", "--no-merges", "--first-parent", "--ancestry-path", f"{start}..{tip}")
    return locator.tree_of(repository.folder, tip) if tip and repository.git.ask("rev-list", *own_commits) else ""


def _merged_tip(repository: RepositoryState, commit: str) -> str:
    """Where a deleted branch stood when a merge first brought this commit of it into the base branch."""
    descendants = {commit}
    listing = ("--ancestry-path", "--topo-order", "--reverse", "--parents", *repository.base_tips[:1], f"^{commit}")
    for descendant, first_parent, *other_parents in map(str.split, repository.git.lines("rev-list", *listing)):
        if first_parent not in descendants:
            return other_parents[0]
        descendants.add(descendant)
    return ""


def base_branch(context: SourceContext, run: Run) -> BaseBranch | None:
    """The branch that the run's work is merged into. None where there is no git, or no such branch."""
    for repository in repositories_of(context.root, run):
        if name := repository.base_name:
            return BaseBranch(name, repository.base_tips[0], repository.checkouts.get(name, repository.folder))
    return None


def test_changes_between(context: SourceContext, checkout: Path, old_tree: str, new_tree: str) -> ChangedTests:
    """The existing tests that were removed, turned off, weakened or changed, and the checks that were turned off."""
    snapshots = Snapshots(context.journal.lock_path("snapshots"), checkout)
    review = review_diff(TreeDiff(snapshots.git, old_tree, new_tree))
    return ChangedTests(tuple(finding.as_test_change() for finding in review.findings), review.skipped)
