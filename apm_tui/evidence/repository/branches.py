"""The commits on a task's branch."""

from collections.abc import Sequence, Set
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
    return BranchCommits(repository, _made_on(repository, branch), tip)


def base_of(branch: BranchCommits, name: str, settled_tips: Set[str], open_tips: Set[str]) -> str:
    """The commit that a branch's work starts from: its fork, or the end of another task's work that it builds on."""
    if not branch.commits:
        return branch.tip
    if not branch.fork:
        return branch.repository.git.parent_of(branch.commits[0])
    shared = {commit for commit in branch.commits if commit in open_tips}
    if shared:  # the other branch may as well have been started from this one
        shared -= set(_made_on(branch.repository, name))
    ends = (commit for commit in reversed(branch.commits) if commit in shared or commit in settled_tips)
    return next(ends, branch.fork)


def _made_on(repository: RepositoryState, branch: str) -> tuple[str, ...]:
    """The commits that were made while the branch was checked out, oldest first, as far as its reflog goes."""
    reflog = repository.git.lines("log", "-g", "--format=%H %gs", f"refs/heads/{branch}", "--")
    entries = (entry.partition(" ") for entry in reversed(reflog))
    return tuple(commit for commit, _, how in entries if how.startswith("commit"))
