"""Whether a task's work has reached the base branch, by any way of merging."""

import re

from apm_tui.model import Task
from apm_tui.support.git import SAFE_DIFF, Git

_STILL_DUE = re.compile(r"(?i)merg(?!ed)|(?:not|un|be) ?(?:yet )?merged|\bPR\b|pull request")
_ENOUGH = 2 / 3  # of its lines: a squash may have had conflicts to resolve


def says_merge_is_due(task: Task) -> bool:
    """In APM, a Done task that still has its branch awaits its merge."""
    said = f"{task.status} {task.next_action}"
    return bool(_STILL_DUE.search(said) or (task.branch and "merged" not in said.lower()))


def _changed_lines(patch: str | None) -> set[str]:
    lines = (line for line in (patch or "").split("\n") if line[:1] in ("+", "-") and line[:3] not in ("+++", "---"))
    return {line[0] + "".join(line[1:].split()) for line in lines if line[1:].strip()}


def is_merged(git: Git, tip: str, base: str) -> bool:
    """Also true where git cannot tell."""
    fork = git.ask("merge-base", base, tip)
    if fork in (None, tip) or not any(line.startswith("+") for line in git.lines("cherry", base, tip)):
        return True
    names = git.lines("diff", *SAFE_DIFF, "--name-only", "-z", f"{fork}..{tip}")[:200]
    paths = [f":(top,literal){name}" for name in names]
    ours = _changed_lines(git.ask("diff", *SAFE_DIFF, "-U0", f"{fork}..{tip}", "--", *paths))
    theirs = _changed_lines(git.ask("log", *SAFE_DIFF, "-p", "-U0", "--format=", f"{fork}..{base}", "--", *paths))
    return len(ours & theirs) >= _ENOUGH * len(ours)
