"""One pass over a run's claims, against git as it stands."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import inf

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository import paths
from apm_tui.evidence.repository.branches import Work, base_tip
from apm_tui.evidence.repository.change import Finding
from apm_tui.evidence.repository.checkouts import Checkouts
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.repository.facts import COMMITS, SPAN, Snapshot, Span
from apm_tui.evidence.repository.merging import is_merged, says_merge_is_due
from apm_tui.evidence.repository.review import Reviewed, all_findings, changes_of, reviewed, state_of
from apm_tui.evidence.repository.scope import planned_files
from apm_tui.model import SETTLED, Flag, Log, Place, Run, Severity, Task, raise_flag
from apm_tui.model.changes import Changes
from apm_tui.model.evidence import GitReview
from apm_tui.support.file_kinds import is_cache
from apm_tui.support.git import Git
from apm_tui.support.plain import count, digest

# Commits give no event, so git is asked again after this many seconds.
OPEN_WORK_AGAIN = 10.0
_FLAGGED_WORK_AGAIN = 120.0
_KEPT_ATTEMPTS = 5
_MOST_DIFF_FLAGS = 30


class Inspection:
    def __init__(
        self,
        context: SourceContext,
        run: Run,
        history: dict[object, set[str]],
        reviews: dict[str, tuple[object, Reviewed]],
    ) -> None:
        """The last two outlast the pass: the file names of all commits, and each task's change, while these hold."""
        self.root, self.journal, self.run = context.root, context.journal, run
        self.history, self.reviews = history, reviews
        self.checkouts = Checkouts(context, run)
        self.repositories = list(self.checkouts.refs)
        self.tasks = {task.key: task for task in run.tasks}

    def of_run(self) -> GitReview:
        """Also remembers where open work lies."""
        if self.run.archived:
            return self._evidence([], inf)
        under_way = [task for task in self.tasks.values() if task.state not in SETTLED and task.branch]
        commits = {task.key: work.commits for task in under_way if (work := self.checkouts.work(task)) and work.commits}
        if not commits.items() <= self.checkouts.remembered.items():
            self.journal.update(COMMITS, lambda known: (known or {}) | commits, self.run.key)
        for task in dict.fromkeys([*under_way, *self.checkouts.under_way]):
            self._remember(task, self.checkouts.span(task))
        return self._evidence([], OPEN_WORK_AGAIN if under_way else inf)

    def of_log(self, log: Log) -> GitReview:
        task = self.tasks[log.task_key]
        if log.previous:
            self._close_attempt(task)
            return self._evidence([], inf)
        flags = list(self._missing(log, task))
        if task.state == "review":
            flags += self._unplanned(log, task, flags)
            flags += self._branch(log, task, work) if (work := self.checkouts.work(task)) else ()
        changes = self._changes(log, task, flags)
        if task.state not in SETTLED and not self.run.archived:
            return self._evidence(flags, OPEN_WORK_AGAIN, changes)
        if task.state == "done" and (unmerged := self._unmerged(log, task)):
            return self._evidence([unmerged, *flags], OPEN_WORK_AGAIN, changes)
        return self._evidence(flags, _FLAGGED_WORK_AGAIN if flags else inf, changes)

    def _evidence(self, flags: list[Flag], valid_for: float, changes: Changes | None = None) -> GitReview:
        reason = self.checkouts.unchecked
        return GitReview(flags=tuple(flags), changes=changes, remark=reason)

    def _remember(self, task: Task, span: Span) -> None:
        if span != self.checkouts.kept_span(task) and not self.run.archived:
            self.journal.put(SPAN, span, self.run.key, task.key)

    def _close_attempt(self, task: Task) -> None:
        """The next attempt is another, even if it writes the very same log."""
        span = self.checkouts.kept_span(task)
        closed = tuple(each.model_copy(update={"log": ""}) for each in span.attempts)
        self._remember(task, span.model_copy(update={"attempts": closed}))

    def _changes(self, log: Log, task: Task, flags: list[Flag]) -> Changes | None:
        """Adds the flags that the diff shows."""
        if (stretch := self.checkouts.stretch(task)) is None:
            return None
        name, state = f"{self.run.key} {task.key}", state_of(stretch)
        if name not in self.reviews or self.reviews[name][0] != state:
            self.reviews[name] = (state, reviewed(stretch))
        review, span, log_hash = self.reviews[name][1], self.checkouts.span(task), digest(log.page.text)
        earlier = [each for each in span.attempts if each.log != log_hash]
        if task.state == "review":
            number = earlier[-1].number + 1 if earlier else 1
            snapshots = (*earlier, Snapshot(number=number, log=log_hash, tip=span.tip, files=review.hashes))
            span = span.model_copy(update={"attempts": snapshots[-_KEPT_ATTEMPTS:]})
        self._remember(task, span)
        findings = all_findings(review, self.run, task)
        flags += [_diff_flag(finding, task, log) for finding in findings if finding.rule][:_MOST_DIFF_FLAGS]
        return changes_of(stretch, review, findings, earlier)

    def _unplanned(self, log: Log, task: Task, flags: list[Flag]) -> list[Flag]:
        if len(self.run.repositories) > max(1, len(self.repositories)):
            return []
        absent = [path for path in planned_files(task) if not self._is_there_now(path, task)]
        place = Place(path=log.page.path, line=log.claim_line)
        return [
            _flag(
                "planned-output-missing",
                "warning",
                f"The plan asks for {path}, which is not there",
                replace(place, quote=f"Output: {path}"),
                task,
                log,
            )
            for path in absent
            if not any(posixpath.basename(path) in flag.message for flag in flags)  # one cause, one flag
        ]

    def _is_there_now(self, path: str, task: Task) -> bool:
        span = self.checkouts.span(task)
        git = self.checkouts.git_of(span)
        if git and span.branch and not git.worktree_of(span.branch):
            in_tree = git.lines("ls-tree", "-r", "--full-tree", "--name-only", "-z", span.tip)
            return any(posixpath.basename(path) == posixpath.basename(each) for each in in_tree) or paths.is_ignored(
                git, path
            )
        return self._has_file(path, task, counts_history=False)

    def _unmerged(self, log: Log, task: Task) -> Flag | None:
        span = self.checkouts.kept_span(task)
        git = self.checkouts.git_of(span)
        if git is None or says_merge_is_due(task) or self.run.archived:
            return None
        branch = span.branch or self.checkouts.own_branch(task) or self.checkouts.branch_named_in(log.page.text, git)
        if not branch or any(other.branch == branch for other in self.checkouts.under_way):
            return None
        refs, base_name = self.checkouts.refs[git], self.checkouts.bases[git.folder]
        tip, base = refs.get(f"refs/heads/{branch}") or span.tip, base_tip(refs, base_name)
        pulled = [
            commit
            for ref, commit in refs.items()
            if ref in (f"refs/remotes/origin/{name}" for name in (base_name, "main", "master"))
        ]
        if not tip or not base or any(is_merged(git, tip, each) for each in (base, *pulled)):
            return None
        message = f"{task.id} is done, but its work on {branch} is not on {base_name or 'the base branch'}"
        place = replace(task.place or Place(), quote=f"{branch} at {tip[:7]}")
        return _flag("not-merged", "error", message, place, task, log).model_copy(update={"is_about_acceptance": True})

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
            if not self.checkouts.has_commit(name):
                message = f"Names commit {name}, which git does not have"
                yield _flag("missing-commit", severity, message, place, task, log)

    def _has_file(self, path: str, task: Task, counts_history: bool = True) -> bool:
        if not self.repositories:
            return self._on_disk is None or paths.is_among(path, self._on_disk)
        if os.path.lexists(self.root / path):
            return True
        if (counts_history and paths.is_among(path, self._in_history)) or paths.is_among(path, self._in_work_trees):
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
        place = task.place
        worktree = work.git.worktree_of(task.branch) if work.branch_exists else None
        uncommitted = Git(worktree).uncommitted(self.run.bookkeeping) if worktree else []
        if changed := [path for path in uncommitted if not is_cache(path)]:
            message = f"{count(len(changed), 'file')} on {task.branch} not committed, such as {changed[0]}"
            yield _flag("uncommitted-work", "note", message, place, task, log)
        elif not work.commits and work.branch_exists:
            yield _flag("empty-branch", "warning", f"Branch {task.branch} has no work on it", place, task, log)
        elif not work.commits:
            yield _flag("empty-branch", "note", f"Branch {task.branch} does not exist", place, task, log)


def _diff_flag(finding: Finding, task: Task, log: Log) -> Flag:
    place = Place(path=log.page.path, line=log.claim_line, quote=f"{finding.path}: {finding.quote}".removesuffix(": "))
    if finding.rule == "outside-plan":
        flag = _flag("outside-plan", "note", f"Its work {finding.what}", place, task, log)
    else:
        flag = _flag(finding.rule, "warning", f"Claims {log.status}, but its work {finding.what}", place, task, log)
    return flag.model_copy(update={"file": finding.path})


def _flag(rule: str, severity: Severity, message: str, place: Place | None, task: Task, log: Log) -> Flag:
    return raise_flag(rule, severity, message, place, task, basis="repository", claim=log.status)
