"""Whether a task's work has reached the base branch, by any way of merging."""

import re
from collections.abc import Iterable

from apm_tui.evidence.repository.patches import hunks_of
from apm_tui.model import Task
from apm_tui.support.git import SAFE_DIFF, Git

_STILL_DUE = re.compile(r"(?i)merg(?!ed)|(?:not|un|be) ?(?:yet )?merged|\bPR\b|pull request")
_ENOUGH = 2 / 3  # of its lines: a squash may have had conflicts to resolve
_PATHS_PER_COMMAND = 200


def says_merge_is_due(task: Task) -> bool:
    """In APM, a Done task that still has its branch awaits its merge."""
    said = f"{task.status} {task.next_action}"
    return bool(_STILL_DUE.search(said) or (task.branch and "merged" not in said.lower()))


def ahead_of(git: Git, tips: Iterable[str], bases: Iterable[str]) -> set[str]:
    """Those of the commits that are in the history of none of the bases. Git must have them all."""
    wanted = set(tips)
    ranges = [*wanted, *(f"^{base}" for base in bases)]
    return wanted.intersection(git.lines("rev-list", "--stdin", input_lines=ranges)) if wanted else set()


def is_merged(git: Git, tip: str, base: str) -> bool:
    """Whether the work up to `tip` was merged, rebased, picked or squashed onto `base`. Raises GitError."""
    fork = git.ask_or_none("merge-base", base, tip)
    if fork is None:
        return False
    if fork == tip or not any(line.startswith("+") for line in git.lines("cherry", base, tip)):
        return True
    names = git.lines("diff-tree", "-r", *SAFE_DIFF, "--name-only", "-z", fork, tip)
    total = found = 0
    for start in range(0, len(names), _PATHS_PER_COMMAND):
        paths = [f":(top,literal){name}" for name in names[start : start + _PATHS_PER_COMMAND]]
        patch = (*SAFE_DIFF, "-p", "-U0")
        ours = _changed_lines(git.ask("diff-tree", "-r", *patch, fork, tip, "--", *paths))
        theirs = _changed_lines(git.ask("log", *patch, "--format=", f"{fork}..{base}", "--", *paths))
        total, found = total + len(ours), found + len(ours & theirs)
    if total:
        return found >= _ENOUGH * total
    # Only binary files, modes or names changed, so the two ends must agree on them.
    return not set(names) & set(git.lines("diff-tree", "-r", "--name-only", "-z", tip, base))


def _changed_lines(patch: str) -> set[str]:
    lines = (line for hunk in hunks_of(patch) for line in hunk if line.is_added or line.is_removed)
    return {line.line_type + "".join(line.value.split()) for line in lines if line.value.strip()}
