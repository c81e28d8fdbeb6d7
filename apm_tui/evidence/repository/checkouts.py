"""The repositories of a run, and where in them a task's work is."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.branches import USUAL_BASES, Work, work_on
from apm_tui.evidence.repository.change import Stretch
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.repository.facts import COMMITS, SPAN, Span
from apm_tui.evidence.repository.merging import is_merged
from apm_tui.model import SETTLED, Page, Run, Task
from apm_tui.support import limits
from apm_tui.support.git import Git

_UNDER_WAY = ("active", "review")


class Workplace(NamedTuple):
    folder: Path
    objection: str = ""  # why a check there would say nothing about the task


class Checkouts:
    """Git as it stands at one moment. Use it from one thread."""

    def __init__(self, context: SourceContext, run: Run) -> None:
        self.root, self.run, self.journal = context.root, run, context.journal
        self.remembered = self.journal.get(COMMITS, run.key) or {}
        self.bases = {self.root: next((repository.base for repository in run.repositories), "")}
        for repository in run.repositories:
            folder = Path(os.path.realpath(self.root / repository.name.strip("/ ")))
            if folder.is_relative_to(self.root) and os.path.exists(folder / ".git"):
                self.bases[folder] = repository.base
        gits = list(map(Git, self.bases))
        self.refs = {git: git.refs() for git in gits if git.top}
        self.refusal = next((git.refusal for git in gits if git.refusal), "")
        self._works: dict[str, Work | None] = {}

    @cached_property
    def is_shallow(self) -> bool:
        return any(git.is_shallow for git in self.refs)

    @cached_property
    def under_way(self) -> list[Task]:
        return [task for task in self.run.tasks if task.state in _UNDER_WAY]

    @property
    def unchecked(self) -> str:
        if not self.refs:
            cause = (
                "no git here" if self.refusal.startswith(("not a git", "git is not")) else f"git says “{self.refusal}”"
            )
            return f"{cause}, so commits and branches were not checked, and files only for work under review"
        if len(self.run.repositories) > len(self.refs):
            return "a repository named in the tracker is not in this folder, so files and commits were not checked"
        if self.refusal:
            return f"git says “{self.refusal}”"
        return "a shallow clone, so only work under review was checked" if self.is_shallow else ""

    def own_branch(self, task: Task) -> str:
        return "" if task.branch in (*self.bases.values(), "main", "master") else task.branch

    def has_commit(self, name: str) -> bool:
        """In a submodule too."""
        submodules = (
            (git.top or git.folder) / line.partition("\t")[2] for git in self.refs for line in _submodules(git)
        )
        return any(git.has_commit(name) for git in self.refs) or any(
            not (folder / ".git").exists() or Git(folder).has_commit(name) for folder in submodules
        )

    def work(self, task: Task) -> Work | None:
        remembered = self.remembered.get(task.key, ())
        if task.key not in self._works and (remembered or self.own_branch(task)):
            works = [
                work_on(git, refs, task.branch, self.bases[git.folder], remembered, self.run.bookkeeping)
                for git, refs in self.refs.items()
            ]
            self._works[task.key] = max(works, key=lambda work: (bool(work.commits), work.branch_exists), default=None)
        return self._works.get(task.key)

    def kept_span(self, task: Task) -> Span:
        return self.journal.get(SPAN, self.run.key, task.key) or Span()

    def span(self, task: Task) -> Span:
        """As it stands now, or as it was last seen."""
        kept = self.kept_span(task)
        work = self.work(task) if task.branch or not kept.base else None
        if work and (work.fork or (not kept.base and (work.commits or work.branch_exists))):
            tip = self.refs[work.git].get(f"refs/heads/{task.branch}") or work.commits[-1]
            first = work.git.ask("rev-parse", "--verify", "-q", f"{work.commits[0]}^") if work.commits else tip
            repository = str(work.git.folder.relative_to(self.root))
            found = {"repository": repository, "branch": task.branch, "base": work.fork or first or "", "tip": tip}
            return kept.model_copy(update=found)
        if work and work.branch_exists:
            return kept.model_copy(update={"tip": self.refs[work.git][f"refs/heads/{task.branch}"]})
        head = next((refs.get("HEAD", "") for git, refs in self.refs.items() if git.folder == self.root), "")
        if task.state in _UNDER_WAY and head and not self.own_branch(task) and not kept.branch:
            is_mixed = kept.is_mixed or any(other.agent != task.agent for other in self.under_way)
            return kept.model_copy(update={"base": kept.base or head, "tip": head, "is_mixed": is_mixed})
        return kept

    def git_of(self, span: Span) -> Git | None:
        return next((git for git in self.refs if git.folder == self.root / span.repository), None)

    def stretch(self, task: Task) -> Stretch | None:
        """A task's work as one change, with what is not committed while it is open."""
        span, left_out = self.span(task), self.run.bookkeeping
        git = self.git_of(span)
        if git and not span.branch and (span.is_mixed or span.base == span.tip) and (named := self._named(task, git)):
            return named
        if git is None or not span.base or span.is_mixed:
            return None
        checkout = git.worktree_of(span.branch) if span.branch else git.folder
        if checkout and task.state not in SETTLED:
            return Stretch(Git(checkout), span.base, "", left_out)
        return Stretch(git, span.base, span.tip, left_out)

    def _named_commits(self, task: Task, git: Git) -> tuple[str, ...]:
        logs = (log for log in self.run.logs if log.task_key == task.key)
        return tuple(name for log in logs for name, _ in claims_in(log.page).commits if git.has_commit(name))

    def _named(self, task: Task, git: Git) -> Stretch | None:
        """The commits that its log names, if no other lies between them."""
        named = self._named_commits(task, git) if task.state == "review" else ()
        commits = git.lines("rev-list", "--no-walk", *named) if named else []
        if commits and git.lines("rev-list", f"--max-count={len(commits)}", commits[0]) == commits:
            base = git.ask("rev-parse", "--verify", "-q", f"{commits[-1]}^")
            return Stretch(git, base, commits[0], self.run.bookkeeping) if base else None
        return None

    def branch_named_in(self, text: str, git: Git) -> str:
        """For a task whose branch was never seen in the tracker."""
        names = (ref.removeprefix("refs/heads/") for ref in self.refs[git] if ref.startswith("refs/heads/"))
        names = (name for name in names if name in text and name not in (*self.bases.values(), *USUAL_BASES))
        return next((name for name in names if re.search(rf"(?i)branch\W{{1,6}}{re.escape(name)}(?![\w/-])", text)), "")

    def workplace(self, task: Task) -> Workplace:
        work = self.work(task)
        if work and work.branch_exists and task.state not in SETTLED:
            if (folder := work.git.worktree_of(task.branch)) is None:
                return Workplace(self.root, f"{task.branch} is not checked out anywhere")
            sharers = [other for other in self.under_way if other.branch == task.branch]
        elif branch := self._branch_left_out(task):
            return Workplace(self.root, f"the checkout does not hold the work on {branch}")
        else:
            folder = self.root
            current = next((git.ask("branch", "--show-current") for git in self.refs if git.folder == folder), "")
            sharers = [other for other in self.under_way if self.own_branch(other) in ("", current)]
        stranger = next((other for other in sharers if other.key != task.key and other.agent != task.agent), None)
        return Workplace(folder, f"the checkout also holds the work of {stranger.id}" if stranger else "")

    def _branch_left_out(self, task: Task) -> str:
        span = self.kept_span(task)
        if (git := self.git_of(span)) is None or not span.branch:
            return ""
        tip, head = self.refs[git].get(f"refs/heads/{span.branch}") or span.tip, git.ask("rev-parse", "HEAD")
        return span.branch if tip and head and not is_merged(git, tip, head) else ""

    def diff(self, task: Task) -> Page:
        text = self._diff(task) if self.refs else f"There is no diff: {self.unchecked}."
        if len(text) > limits.FILE_BYTES:
            text = text[: limits.FILE_BYTES] + "\n(cut at the size limit)"
        return Page(label="Diff", text=text or "No branch or commit is known for this task.", syntax="diff")

    def _diff(self, task: Task) -> str:
        parts, left_out = [], self.run.bookkeeping
        if work := self.work(task):
            parts.append(work.diff(left_out))
            worktree = work.git.worktree_of(task.branch) if work.branch_exists else None
            if worktree and (uncommitted := Git(worktree).uncommitted_diff(left_out)):
                parts.append(f"commit (not committed yet)\n{uncommitted}")
        if not any(parts):
            parts = [Work(git, self._named_commits(task, git), False).diff(left_out) for git in self.refs]
        if not any(parts) and (stretch := self.stretch(task)):
            parts = [stretch.patch()]
        return "\n".join(filter(None, parts))


def _submodules(git: Git) -> list[str]:
    return [line for line in git.lines("ls-files", "-z", "--stage", "--full-name") if line.startswith("160000")]
