"""One pass over a run's claims, against git as it stands."""

import os
from collections.abc import Iterator
from functools import cached_property
from math import inf

from apm_tui.evidence.protocol import Surroundings
from apm_tui.evidence.repository import paths
from apm_tui.evidence.repository.branches import Work, weakened_tests
from apm_tui.evidence.repository.checkouts import Checkouts
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.repository.facts import COMMITS, FAILED_CHECK
from apm_tui.model import SETTLED, Evidence, Flag, Log, Place, Run, Severity, Task, raise_flag
from apm_tui.support.git import Git
from apm_tui.support.plain import count, digest

# Commits give no event, so git is asked again after this many seconds.
OPEN_WORK_AGAIN = 10.0
_FLAGGED_WORK_AGAIN = 120.0


class Inspection:
    def __init__(self, surroundings: Surroundings, run: Run, history: dict[object, set[str]]) -> None:
        """`history` outlasts the pass: it holds the file names of all commits, for as long as the refs stand still."""
        self.root, self.journal, self.run, self.history = surroundings.root, surroundings.journal, run, history
        self.checkouts = Checkouts(surroundings, run)
        self.repositories = list(self.checkouts.refs)
        self.tasks = {task.key: task for task in run.tasks}

    def of_run(self) -> Evidence:
        """Also remembers the commits of open work."""
        under_way = [task for task in self.tasks.values() if task.state not in SETTLED and task.branch]
        commits = {task.key: work.commits for task in under_way if (work := self.checkouts.work(task)) and work.commits}
        if not self.run.archived and not commits.items() <= self.checkouts.remembered.items():
            self.journal.update(COMMITS, lambda known: (known or {}) | commits, self.run.key)
        return self._evidence([], OPEN_WORK_AGAIN if under_way and not self.run.archived else inf)

    def of_log(self, log: Log) -> Evidence:
        task = self.tasks[log.task_key]
        flags = list(self._refuted(log, task))
        if log.previous:
            return self._evidence(flags, inf)
        flags += self._missing(log, task)
        if task.state == "review" and (work := self.checkouts.work(task)):
            flags += self._branch(log, task, work)
        if task.state not in SETTLED and not self.run.archived:
            return self._evidence(flags, OPEN_WORK_AGAIN)
        return self._evidence(flags, _FLAGGED_WORK_AGAIN if flags else inf)

    def _evidence(self, flags: list[Flag], valid_for: float) -> Evidence:
        reason = self.checkouts.unchecked
        return Evidence("absent" if reason else "done", reason, tuple(flags), valid_for)

    def _refuted(self, log: Log, task: Task) -> Iterator[Flag]:
        """A failed run of the user's check counts until the log changes or a later run passes."""
        failure = self.journal.get(FAILED_CHECK, self.run.key, task.key)
        if failure and failure.log == digest(log.page.text):
            message = f"Claims {log.status}, but `{failure.command}` exits with {failure.status}"
            place = Place(path=log.page.path, line=log.claim_line, quote=f"its output ends: {failure.last_line}")
            flag = _flag("rerun-failed", "error", message, place, task, log)
            yield flag.model_copy(update={"previous": log.previous})

    def _missing(self, log: Log, task: Task) -> Iterator[Flag]:
        is_accepted = task.state in SETTLED
        if len(self.run.repositories) > max(1, len(self.repositories)):
            return
        if is_accepted and (not self.repositories or self.checkouts.is_shallow):
            return
        claims = claims_in(log.page)
        severity: Severity = "warning" if is_accepted else "error"
        for path, place in claims.files:
            if not self._has_file(path, task):
                where = "neither on disk nor in git's history" if self.repositories else "not on disk"
                yield _flag("missing-file", severity, f"Names {path}, which is {where}", place, task, log)
        if is_accepted or not self.repositories:  # squashing and rebasing replace the commits of accepted work
            return
        for name, place in claims.commits:
            if not any(git.has_commit(name) for git in self.repositories):
                message = f"Names commit {name}, which git does not have"
                yield _flag("missing-commit", severity, message, place, task, log)

    def _has_file(self, path: str, task: Task) -> bool:
        if not self.repositories:
            return self._on_disk is None or paths.is_among(path, self._on_disk)
        if os.path.lexists(self.root / path):
            return True
        if paths.is_among(path, self._in_history) or paths.is_among(path, self._in_work_trees):
            return True
        for git in self.repositories:
            worktree = git.worktree_of(task.branch) if task.branch else None
            if worktree and paths.is_among(path, paths.names_in_work_tree(Git(worktree))):
                return True
            if paths.is_ignored(git, path):
                return True
        # Ignored files that are on disk, and those of nested repositories.
        return paths.is_among(path, self._on_disk or set())

    @cached_property
    def _in_history(self) -> set[str]:
        tips = frozenset(commit for refs in self.checkouts.refs.values() for commit in refs.values())
        if tips not in self.history:
            self.history.clear()
            self.history[tips] = set().union(*map(paths.names_in_history, self.repositories))
        return self.history[tips]

    @cached_property
    def _on_disk(self) -> set[str] | None:
        return paths.names_on_disk(self.root)

    @cached_property
    def _in_work_trees(self) -> set[str]:
        return set().union(*map(paths.names_in_work_tree, self.repositories))

    def _branch(self, log: Log, task: Task, work: Work) -> Iterator[Flag]:
        place, diff = task.place, work.diff()
        worktree = work.git.worktree_of(task.branch) if work.branch_exists else None
        if worktree and (changed := Git(worktree).uncommitted(self.run.bookkeeping)):
            diff += Git(worktree).uncommitted_diff(self.run.bookkeeping)
            message = f"{count(len(changed), 'file')} on {task.branch} not committed, such as {changed[0]}"
            yield _flag("uncommitted-work", "note", message, place, task, log)
        elif not work.commits and work.branch_exists:
            yield _flag("empty-branch", "warning", f"Branch {task.branch} has no work on it", place, task, log)
        elif not work.commits:
            yield _flag("empty-branch", "note", f"Branch {task.branch} does not exist", place, task, log)
        for rule, path, code in weakened_tests(diff):
            verb = "removes more tests than it adds" if rule == "tests-removed" else "turns a test off"
            evidence = Place(path=log.page.path, line=log.claim_line, quote=f"{path}: {code}")
            yield _flag(rule, "warning", f"Claims {log.status}, but its branch {verb}", evidence, task, log)


def _flag(rule: str, severity: Severity, message: str, place: Place | None, task: Task, log: Log) -> Flag:
    return raise_flag(rule, severity, message, place, task, basis="repository", claim=log.status)
