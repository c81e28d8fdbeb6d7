"""The repositories of a run, and where in them a task's work is."""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apm_tui.evidence.protocol import Surroundings
from apm_tui.evidence.repository.branches import Work, work_on
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.repository.facts import COMMITS
from apm_tui.model import Page, Run, Task
from apm_tui.support import limits
from apm_tui.support.git import Git
from apm_tui.support.plain import printable


class Workplace(NamedTuple):
    folder: Path
    holds_the_work: bool


class Checkouts:
    """Git as it stands at one moment. Use it from one thread."""

    def __init__(self, surroundings: Surroundings, run: Run) -> None:
        self.root, self.run = surroundings.root, run
        self.remembered = surroundings.journal.get(COMMITS, run.key) or {}
        self.bases = {self.root: next((repository.base for repository in run.repositories), "")}
        for repository in run.repositories:
            folder = Path(os.path.realpath(self.root / repository.name.strip("/ ")))
            if folder.is_relative_to(self.root) and os.path.exists(folder / ".git"):
                self.bases[folder] = repository.base
        self.refs = {git: git.refs() for git in map(Git, self.bases) if git.top}

    @cached_property
    def is_shallow(self) -> bool:
        return any(git.is_shallow for git in self.refs)

    @property
    def unchecked(self) -> str:
        if not self.refs:
            return "no git here, so commits and branches were not checked, and files only for work under review"
        if len(self.run.repositories) > len(self.refs):
            return "a repository named in the tracker is not in this folder, so files and commits were not checked"
        return "a shallow clone, so only work under review was checked" if self.is_shallow else ""

    def work(self, task: Task) -> Work | None:
        remembered = self.remembered.get(task.key, ())
        if not remembered and (not task.branch or task.branch in (*self.bases.values(), "main", "master")):
            return None
        works = [work_on(git, refs, task.branch, self.bases[git.folder], remembered) for git, refs in self.refs.items()]
        return max(works, key=lambda work: (bool(work.commits), work.branch_exists), default=None)

    def workplace(self, task: Task) -> Workplace:
        work = self.work(task)
        if work is None or not work.branch_exists:
            return Workplace(self.root, True)
        worktree = work.git.worktree_of(task.branch)
        return Workplace(worktree or self.root, worktree is not None)

    def diff(self, task: Task) -> Page:
        text = self._diff(task) if self.refs else "There is no git repository here."
        if len(text) > limits.FILE_BYTES:
            text = text[: limits.FILE_BYTES] + "\n(cut at the size limit)"
        return Page(label="Diff", text=text or "No branch or commit is known for this task.", syntax="diff")

    def _diff(self, task: Task) -> str:
        parts = []
        if work := self.work(task):
            parts.append(work.diff())
            worktree = work.git.worktree_of(task.branch) if work.branch_exists else None
            if worktree and (uncommitted := Git(worktree).uncommitted_diff(self.run.bookkeeping)):
                parts.append(f"commit (not committed yet)\n{printable(uncommitted)}")
        if not any(parts):
            logs = (log for log in self.run.logs if log.task_key == task.key)
            named = [name for log in logs for name, _ in claims_in(log.page).commits]
            parts = [Work(git, tuple(filter(git.has_commit, named)), False).diff() for git in self.refs]
        return "\n".join(filter(None, parts))
