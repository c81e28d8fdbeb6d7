"""The commits on a task's branch."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from apm_tui.evidence.repository.repositories import RepositoryState


class BranchCommits(NamedTuple):
    repository: RepositoryState
    commits: tuple[str, ...]  # oldest first
    tip: str  # empty if the branch does not exist
    fork: str = ""  # where it leaves the base branch, while it is not merged


def commits_on(
    repository: RepositoryState, branch: str, remembered: tuple[str, ...], left_out: Sequence[str]
) -> BranchCommits:
    """A branch's own commits. Once it is merged, only those `remembered`, or its reflog, can tell them."""
    git, tip = repository.git, repository.branches.get(branch)
    if tip is None:
        return BranchCommits(repository, remembered if git.commits_among(remembered[-1:]) else (), "")
    bases = repository.base_tips or [commit for name, commit in repository.branches.items() if name != branch]
    paths = [":/", *(f":(exclude,literal){path}" for path in left_out)]
    # Given several bases, git finds the nearest fork.
    fork = (git.ask_or_none("merge-base", tip, *bases) or "") if bases else ""
    if ahead := git.lines("rev-list", "--no-merges", "--reverse", tip, "--not", *bases, "--", *paths):
        return BranchCommits(repository, tuple(ahead), tip, fork)
    if remembered or tip != fork:
        return BranchCommits(repository, remembered, tip)
    reflog = git.lines("log", "-g", "--format=%H %gs", f"refs/heads/{branch}", "--")
    entries = (entry.partition(" ") for entry in reversed(reflog))
    return BranchCommits(repository, tuple(commit for commit, _, how in entries if how.startswith("commit")), tip)


def base_of(branch: BranchCommits, tips_of_others: Collection[str]) -> str:
    """The commit that a branch's work starts from: its fork, or the end of another task's work that it builds on."""
    git = branch.repository.git
    if not branch.commits:
        return branch.tip
    if not branch.fork:
        return git.parent_of(branch.commits[0])
    return next((commit for commit in reversed(branch.commits[:-1]) if commit in tips_of_others), branch.fork)
