"""Where the work of a task with no branch of its own begins, when nobody saw it begin."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from apm_tui.evidence.repository.change import TreeDiff
from apm_tui.evidence.repository.claims import LogClaims, claims_in
from apm_tui.evidence.repository.facts import TaskSpan
from apm_tui.evidence.repository.repositories import RepositoryState
from apm_tui.model import Log, Run, Task
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support.file_kinds import is_code

_MOST_COMMITS = 5_000  # that are searched for the task's start


class PreviousTask(NamedTuple):
    """The settled task that was logged last, among those that worked in the same checkout."""

    id: str
    log: Log
    span: TaskSpan


class _Commit(NamedTuple):
    id: str
    parents: list[str]
    time: int
    subject: str
    paths: list[str]


class WorkStart:
    """Reads a task's start from the times of its prompt and of the previous log, and from what the logs name."""

    def __init__(self, repository: RepositoryState, run: Run, task: Task, previous: PreviousTask | None) -> None:
        self.repository, self.git = repository, repository.git
        self.run, self.task, self.previous = run, task, previous
        self.logs = [log for log in run.logs if log.task_key == task.key]

    @cached_property
    def prompted_at(self) -> float:
        """When the task's first prompt was written; 0 if that is gone. A follow-up is newer than a log."""
        prompts = (each for each in self.run.messages if each.kind == "task" and self.task.id in each.tasks)
        times = (prompt.modified for prompt in prompts if all(log.modified >= prompt.modified for log in self.logs))
        return min(times, default=0)

    @cached_property
    def started_after(self) -> float:
        """A moment that the work is known to be newer than; 0 if there is none."""
        return max(self.prompted_at, self.previous.log.modified if self.previous else 0)

    def base_commit(self, tips_of_others: set[str]) -> str:
        """The parent of the task's first commit; HEAD if it has made none, or if none can be told to be its own."""
        head, since = self.repository.head, self.started_after
        if not self.logs and not self.prompted_at:
            since = max(since, self.run.modified)  # it was set going by the latest change to the records
        ends = {self._fork, *tips_of_others}

        def may_be_own(commit: _Commit) -> bool:
            is_past_the_start = commit.time <= since or commit.id in ends
            return not is_past_the_start and len(commit.parents) == 1 and not self._is_of_previous_task(commit)

        own = list(takewhile(may_be_own, self._history()))
        named = [commit for commit in own if commit.id in self._named]
        if named and not self.prompted_at:
            return named[-1].parents[0]
        if not own or len(own) == _MOST_COMMITS:
            return head
        base = own[-1].parents[0]
        return base if since or base in ends else head

    def named_commits(self) -> tuple[str, str] | None:
        """The base and the tip of the commits that the task's log names, if no other commit lies between them."""
        commits = self.git.lines("rev-list", "--no-walk", *self._named) if self._named else []
        if not commits:
            return None
        tip = self.git.ask("merge-base", "--independent", *commits).split()[0]
        in_a_row = self.git.lines("rev-list", f"--max-count={len(commits)}", tip)
        base = self.git.parent_of(in_a_row[-1]) if set(in_a_row) == set(commits) else ""
        return (base, tip) if base else None

    def base_tree(self, snapshots: Snapshots, base: str) -> str | None:
        """The base with the uncommitted edits that were there before the task.

        Empty if the base commit is enough, and None if they cannot be told from the task's own.
        """
        left_out, head = self.run.bookkeeping, self.repository.head
        on_disk = snapshots.of_files(left_out)
        committed = snapshots.of_commit(head, left_out) if head else snapshots.empty_tree
        edits = TreeDiff(snapshots.git, committed, on_disk).files()
        older = [edit.path for edit in edits if self._is_older(snapshots.repository.top / edit.path)]
        if older and len(older) == len(edits) and base == head:
            return on_disk
        last = self.previous.span.attempts[-1] if self.previous and self.previous.span.attempts else None
        if last and last.has_uncommitted_edits and last.tip == base:
            return last.tree
        if not older:
            return "" if base else committed
        if self.previous and any(map(is_code, older)):
            return None  # the previous task left its work uncommitted, perhaps in the files that are newer too
        now, blobs = map(
            snapshots.store.blobs_in, (on_disk, committed if base == head else snapshots.of_commit(base, left_out))
        )
        return snapshots.store.write_tree(blobs | {path: now[path] for path in older})

    def _is_older(self, file: os.PathLike[str]) -> bool:
        try:
            status = os.lstat(file)
        except (FileNotFoundError, NotADirectoryError):
            return False  # a deletion has no time, so it counts as the task's
        return max(status.st_mtime, status.st_ctime) < self.started_after  # a move changes only the second

    @cached_property
    def _fork(self) -> str:
        """Where the current branch leaves the base branch. Empty on the base branch itself."""
        repository = self.repository
        if repository.current_branch == repository.base_name or not repository.base_tips:
            return ""
        return self.git.ask_or_none("merge-base", repository.head, *repository.base_tips) or ""

    @cached_property
    def _own_claims(self) -> list[LogClaims]:
        return [claims_in(log.page) for log in self.logs]

    @cached_property
    def _previous_claims(self) -> list[LogClaims]:
        return [claims_in(self.previous.log.page)] if self.previous else []

    @cached_property
    def _named(self) -> set[str]:
        return self._commits_in(self._own_claims) - self._named_before

    @cached_property
    def _named_before(self) -> set[str]:
        return self._commits_in(self._previous_claims)

    def _commits_in(self, claims: Sequence[LogClaims]) -> set[str]:
        return set(self.git.commits_among([name for each in claims for name, _ in each.commits]).values())

    def _is_of_previous_task(self, commit: _Commit) -> bool:
        """A Manager may commit a task's work well after its log."""
        if self.previous is None or commit.id in self._named or _mentions(commit.subject, self.task.id):
            return False
        files = _file_names(self._previous_claims) - _file_names(self._own_claims)
        has_its_files = not self.prompted_at and any(os.path.basename(path) in files for path in commit.paths)
        return has_its_files or commit.id in self._named_before or _mentions(commit.subject, self.previous.id)

    def _history(self) -> Iterator[_Commit]:
        """HEAD and its first parents, newest first."""
        options = ("--first-parent", f"--max-count={_MOST_COMMITS}", "--name-only", "--no-renames")
        for entry in self.git.ask("log", *options, "--format=%x00%H %ct %P%n%s", "HEAD", "--").split("\0")[1:]:
            heading, subject, *paths = f"{entry}\n".split("\n")
            commit, time, *parents = heading.split()
            yield _Commit(commit, parents, int(time), subject, list(filter(None, paths)))


def _file_names(claims: Sequence[LogClaims]) -> set[str]:
    return {os.path.basename(path) for each in claims for path, _ in each.files}


def _mentions(subject: str, task_id: str) -> bool:
    return re.search(rf"(?i)(?:^|\btask\W{{0,2}}|[(\[]){re.escape(task_id)}(?!\w|\.\d)", subject) is not None
