"""Logs against git and the files on disk."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from apm_tui.evidence.repository import paths
from apm_tui.evidence.repository.branches import Work, weakened_tests, work_on
from apm_tui.evidence.repository.claims import Claims, claims_in
from apm_tui.evidence.repository.git import Git
from apm_tui.model import SETTLED, Flag, Log, Page, Place, Run, Severity, Task, raise_flag
from apm_tui.support import limits
from apm_tui.support.plain import count, printable

Commits = dict[str, tuple[str, ...]]  # by task key


@dataclass
class Findings:
    flags: list[Flag] = field(default_factory=list)
    commits: Commits = field(default_factory=dict)  # to remember, since merging deletes a branch
    unchecked: str = ""


class Inspector:
    """Keeps what is costly for as long as the refs stand still. Use it from one thread."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.claims: dict[tuple[str, int], tuple[str, Claims]] = {}
        self.known: dict[Path, tuple[dict[str, str], dict[object, object]]] = {}

    def check(self, run: Run, remembered: Commits) -> Findings:
        return _Inspection(self, run, remembered).findings()

    def diff(self, run: Run, task: Task, remembered: Commits) -> Page:
        text = _Inspection(self, run, remembered).diff(task)
        if len(text) > limits.FILE_BYTES:
            text = text[: limits.FILE_BYTES] + "\n(cut at the size limit)"
        return Page(label="Diff", text=text, syntax="diff")

    def folder_of(self, run: Run, task: Task) -> tuple[Path, bool]:
        """Where a task's work is, and whether it is really checked out there."""
        work = _Inspection(self, run, {}).work(task)
        if work is None or not work.branch_exists:
            return self.root, True
        worktree = work.git.worktree_of(task.branch)
        if worktree is None or work.git.top is None:
            return self.root, False
        return worktree / work.git.folder.relative_to(work.git.top), True


class _Inspection:
    def __init__(self, inspector: Inspector, run: Run, remembered: Commits) -> None:
        self.inspector, self.root, self.run, self.remembered = inspector, inspector.root, run, remembered
        self.bases = {self.root: next((repository.base for repository in run.repositories), "")}
        for repository in run.repositories:
            folder = Path(os.path.realpath(self.root / repository.name.strip("/ ")))
            if folder.is_relative_to(self.root) and os.path.exists(folder / ".git"):
                self.bases[folder] = repository.base
        self.repositories = {git: git.refs() for git in map(Git, self.bases) if git.top}
        for git, refs in self.repositories.items():
            if inspector.known.get(git.folder, ({},))[0] != refs or git.folder not in inspector.known:
                inspector.known[git.folder] = (refs, {})

    def _known(self, git: Git) -> dict[object, object]:
        return self.inspector.known[git.folder][1]

    def findings(self) -> Findings:
        found = Findings(unchecked=self._unchecked())
        tasks = {task.key: task for task in self.run.tasks}
        works = {key: work for key, task in tasks.items() if task.state not in SETTLED and (work := self.work(task))}
        found.commits = {key: work.commits for key, work in works.items() if work.commits}
        for log in self.run.logs:
            if log.claim == "success" and not log.previous and (task := tasks.get(log.task_key)):
                found.flags += self._missing(log, task)
                if task.state == "review" and task.key in works:
                    found.flags += self._branch(log, task, works[task.key])
        return found

    def _unchecked(self) -> str:
        if not self.repositories:
            return "no git here, so commits and branches were not checked, and files only for work under review"
        if len(self.run.repositories) > len(self.repositories):
            return "a repository named in the tracker is not in this folder, so files and commits were not checked"
        return "a shallow clone, so only work under review was checked" if self._is_shallow else ""

    @cached_property
    def _is_shallow(self) -> bool:
        return any(git.is_shallow for git in self.repositories)

    def work(self, task: Task) -> Work | None:
        remembered = self.remembered.get(task.key, ())
        if not remembered and (not task.branch or task.branch in (*self.bases.values(), "main", "master")):
            return None
        works = [
            work_on(git, refs, task.branch, self.bases[git.folder], remembered)
            for git, refs in self.repositories.items()
        ]
        return max(works, key=lambda work: (bool(work.commits), work.branch_exists), default=None)

    def _claims(self, log: Log) -> Claims:
        claims, key = self.inspector.claims, (log.page.path, log.page.line)
        if key not in claims or claims[key][0] != log.page.text:
            claims[key] = (log.page.text, claims_in(log.page))
        return claims[key][1]

    def _missing(self, log: Log, task: Task) -> Iterator[Flag]:
        is_reviewed = task.state in SETTLED
        if len(self.run.repositories) > max(1, len(self.repositories)):
            return
        if is_reviewed and (not self.repositories or self._is_shallow):
            return
        claims, severity = self._claims(log), _severity(is_reviewed)
        for path, place in claims.files:
            if not self._has_file(path, task):
                where = "neither on disk nor in git's history" if self.repositories else "not on disk"
                yield _flag("missing-file", severity, f"Names {path}, which is {where}", place, task, log)
        # Squashing and rebasing replace the commits of accepted work.
        for name, place in claims.commits if self.repositories and not is_reviewed else ():
            if not any(git.has_commit(name) for git in self.repositories):
                yield _flag(
                    "missing-commit", severity, f"Names commit {name}, which git does not have", place, task, log
                )

    def _has_file(self, path: str, task: Task) -> bool:
        if not self.repositories:
            return self._on_disk is None or paths.is_among(path, self._on_disk)
        for git in self.repositories:
            known = self._known(git)
            history = known.get("history") or known.setdefault("history", paths.names_in_history(git))
            if isinstance(history, set) and paths.is_among(path, history):
                return True
        if os.path.lexists(self.root / path) or paths.is_among(path, self._in_work_trees):
            return True
        for git in self.repositories:
            if task.branch and (worktree := git.worktree_of(task.branch)):
                if paths.is_among(path, paths.names_in_work_tree(Git(worktree))):
                    return True
            known = self._known(git)
            if path not in known:
                known[path] = paths.is_ignored(git, path)
            if known[path]:
                return True
        # Ignored files that are on disk, and those of nested repositories.
        return paths.is_among(path, self._on_disk or set())

    @cached_property
    def _on_disk(self) -> set[str] | None:
        return paths.names_on_disk(self.root)

    @cached_property
    def _in_work_trees(self) -> set[str]:
        return set().union(*map(paths.names_in_work_tree, self.repositories))

    def _branch(self, log: Log, task: Task, work: Work) -> Iterator[Flag]:
        place = task.place
        worktree = work.git.worktree_of(task.branch) if work.branch_exists else None
        if changed := Git(worktree).uncommitted() if worktree else []:
            message = f"{count(len(changed), 'file')} on {task.branch} not committed, such as {changed[0]}"
            yield _flag("uncommitted-work", "note", message, place, task, log)
        elif not work.commits and work.branch_exists:
            yield _flag("empty-branch", "warning", f"Branch {task.branch} has no work on it", place, task, log)
        elif not work.commits:
            yield _flag("empty-branch", "note", f"Branch {task.branch} does not exist", place, task, log)
        diff = work.diff() + (Git(worktree).uncommitted_diff() if worktree and changed else "")
        for rule, path, code in weakened_tests(diff):
            verb = "removes more tests than it adds" if rule == "tests-removed" else "turns a test off"
            evidence = Place(path=log.page.path, line=log.claim_line, quote=f"{path}: {code}")
            yield _flag(rule, "warning", f"Claims {log.status}, but its branch {verb}", evidence, task, log)

    def diff(self, task: Task) -> str:
        if not self.repositories:
            return "There is no git repository here."
        work = self.work(task)
        worktree = work.git.worktree_of(task.branch) if work and work.branch_exists else None
        pending = printable(Git(worktree).uncommitted_diff()) if worktree else ""
        text = "\n".join(
            filter(None, [work.diff() if work else "", pending and f"commit (not committed yet)\n{pending}"])
        )
        named = [name for log in self.run.logs if log.task_key == task.key for name, _ in self._claims(log).commits]
        for git in self.repositories if not text else ():
            text += Work(git, tuple(filter(git.has_commit, named)), False).diff()
        return text or "No branch or commit is known for this task."


def _severity(is_reviewed: bool) -> Severity:
    return "warning" if is_reviewed else "error"


def _flag(rule: str, severity: Severity, message: str, place: Place | None, task: Task, log: Log) -> Flag:
    return raise_flag(rule, severity, message, place, task, basis="repository", claim=log.status)
