"""One pass over a run's claims, against git as it stands."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.attempts import closed, remember
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.repository.facts import COMMITS
from apm_tui.evidence.repository.findings import DiffFinding
from apm_tui.evidence.repository.locating import CodeNotFoundError, WorkLocation, WorkLocator
from apm_tui.evidence.repository.paths import HistoryNames, ProjectFiles
from apm_tui.evidence.repository.scope import planned_files
from apm_tui.evidence.repository.task_changes import ChangeReviewer, CommitsDroppedError, OpenReviews
from apm_tui.evidence.repository.unmerged import MergeChecker
from apm_tui.model import SETTLED, Flag, Log, Place, Run, Severity, Task, raise_flag
from apm_tui.model.evidence import GitReview
from apm_tui.support import limits
from apm_tui.support.plain import count

MOST_DIFF_FLAGS = 30

_NO_GIT = "no git here, so commits and branches were not checked, and files only for work under review"
_SHALLOW = "a shallow clone, so only work under review was checked"
_ELSEWHERE = "A repository named in the tracker is not in this folder, so files and commits were not checked"
_TOO_MANY_FOLDERS = f"Named files were not all looked for: the project has over {limits.FILE_COUNT:,} folders"


class GitReviewer:
    """Making one, and each review, raises OSError where git or the disk fails."""

    def __init__(self, context: SourceContext, run: Run, history: HistoryNames, open_reviews: OpenReviews) -> None:
        """`history` and `open_reviews` are caches that outlast the pass."""
        self.journal, self.run = context.journal, run
        self.tasks = {task.key: task for task in run.tasks}
        self.locator = WorkLocator(context, run)
        self.repositories = list(self.locator.repositories.values())
        self.files = ProjectFiles(context.root, self.repositories, history)
        self.changes = ChangeReviewer(self.locator, open_reviews)
        self.merges = MergeChecker(self.locator)
        self.lacks_a_repository = len(run.repositories) > max(1, len(self.repositories))

    @cached_property
    def remark(self) -> str:
        """What cannot be checked in this kind of checkout."""
        if not self.repositories:
            return _NO_GIT
        return _SHALLOW if any(repository.is_shallow for repository in self.repositories) else ""

    def of_run(self) -> GitReview:
        """Remember where open work lies, since merging and the tracker will erase that."""
        if not self.run.archived:
            on_branches = [task for task in self.tasks.values() if task.state not in SETTLED and task.branch]
            self._remember_commits(on_branches)
            for task in {task.key: task for task in (*on_branches, *self.locator.under_way)}.values():
                remember(self.locator, task, self.locator.span(task))
        return GitReview(remark=self.remark)

    def of_log(self, log: Log) -> GitReview:
        task = self.tasks[log.task_key]
        if log.previous:
            remember(self.locator, task, closed(self.locator.kept_span(task)))
            return GitReview(remark=self.remark)
        diff = self._diff(log, task)
        reviews = [
            self._merge(log, task),
            self._named_outputs(log, task),
            GitReview(flags=tuple(self._branch_flags(log, task))),
            diff,
        ]
        return GitReview(
            flags=tuple(flag for review in reviews for flag in review.flags),
            skipped=tuple(reason for review in reviews for reason in review.skipped),
            changes=diff.changes,
            remark=self.remark,
        )

    def _remember_commits(self, tasks: Sequence[Task]) -> None:
        branches = {task.key: self.locator.branch_commits(task) for task in tasks}
        ends = {
            key: each.commits[:1] + each.commits[1:][-1:] for key, each in branches.items() if each and each.commits
        }
        if not ends.items() <= self.locator.remembered_commits.items():
            self.journal.update(COMMITS, lambda known: (known or {}) | ends, self.run.key)

    def _diff(self, log: Log, task: Task) -> GitReview:
        try:
            change = self.changes.review(task, log)
        except CodeNotFoundError as error:
            # Work that was accepted before we first ran has no known change, and that is no fault.
            is_gap = isinstance(error, CommitsDroppedError) or (task.state == "review" and self.repositories)
            return GitReview(skipped=(f"The diff was not checked: {error}",) if is_gap else ())
        flagged = _diff_flags(change.findings, task, log)
        return replace(flagged, skipped=(*flagged.skipped, *change.skipped), changes=change.changes)

    def _merge(self, log: Log, task: Task) -> GitReview:
        work = self.merges.unmerged_work(task, log)
        if work is None:
            return GitReview()
        if work.doubt:
            return GitReview(skipped=(f"Whether {work.branch} was merged is not known: {work.doubt}",))
        message = f"{task.id} is done, but its work on {work.branch} is not on {work.base or 'the base branch'}"
        place = replace(task.place or Place(), quote=f"{work.branch} at {work.tip[:7]}")
        return GitReview(flags=(_flag("not-merged", "error", message, place, task, log, is_about_acceptance=True),))

    def _named_outputs(self, log: Log, task: Task) -> GitReview:
        """The files and commits that the log names, and the files that the plan asks for."""
        is_accepted = task.state in SETTLED
        if self.lacks_a_repository:
            return GitReview(skipped=(_ELSEWHERE,))
        if is_accepted and self.remark:
            return GitReview()
        claims, checkout = claims_in(log.page), self._checkout_of(task)
        severity: Severity = "warning" if is_accepted else "error"
        where = "neither on disk nor in git's history" if self.repositories else "not on disk"
        found = {path: self.files.ever_had(path, checkout) for path, _ in claims.files}
        flags = [
            _flag("missing-file", severity, f"Names {path}, which is {where}", place, task, log)
            for path, place in claims.files
            if found[path] is False
        ]
        # Squashing and rebasing replace the commits of accepted work.
        for name, place in claims.commits if self.repositories and not is_accepted else ():
            if not any(repository.has_commit(name) for repository in self.repositories):
                message = f"Names commit {name}, which git does not have"
                flags.append(_flag("missing-commit", severity, message, place, task, log))
        flagged = {posixpath.basename(path) for path in found if found[path] is False}  # one cause, one flag
        planned = {
            path: self._has_now(path, task) for path in _due_files(task) if posixpath.basename(path) not in flagged
        }
        for path in (path for path in planned if planned[path] is False):
            place = Place(path=log.page.path, line=log.claim_line, quote=f"Output: {path}")
            message = f"The plan asks for {path}, which is not there"
            flags.append(_flag("planned-output-missing", "warning", message, place, task, log))
        is_unsure = None in (*found.values(), *planned.values())
        return GitReview(flags=tuple(flags), skipped=(_TOO_MANY_FOLDERS,) if is_unsure else ())

    def _checkout_of(self, task: Task) -> Path | None:
        if task.checkout:
            return self.locator.root / task.checkout
        folders = (each.checkouts.get(task.branch) for each in self.repositories if task.branch)
        return next(filter(None, folders), None)

    def _has_now(self, path: str, task: Task) -> bool | None:
        span = self.locator.span(task)
        repository = self.locator.repositories.get(span.repository)
        if repository and span.branch and span.branch not in repository.checkouts:
            return self.files.commit_has(repository.git, span.tip, path)
        return self.files.has_now(path, self._checkout_of(task))

    def _branch_flags(self, log: Log, task: Task) -> Iterator[Flag]:
        branch = self.locator.branch_commits(task) if task.state == "review" else None
        if branch is None:
            return
        checkout = branch.repository.checkouts.get(task.branch) if branch.tip else None
        if changed := self._uncommitted(checkout, branch.tip) if checkout else []:
            message = f"{count(len(changed), 'file')} on {task.branch} not committed, such as {changed[0]}"
            yield _flag("uncommitted-work", "note", message, task.place, task, log)
        elif not branch.commits and branch.tip:
            yield _flag("empty-branch", "warning", f"Branch {task.branch} has no work on it", task.place, task, log)
        elif not branch.commits:
            yield _flag("empty-branch", "note", f"Branch {task.branch} does not exist", task.place, task, log)

    def _uncommitted(self, checkout: Path, head: str) -> list[str]:
        location = WorkLocation(checkout, head, is_on_disk=True)
        return [file.path for file in self.locator.diff(location, *self.locator.trees(location)).files()]


def _due_files(task: Task) -> list[str]:
    return planned_files(task) if task.state == "review" and not task.checkout else []


def _diff_flags(findings: Sequence[DiffFinding], task: Task, log: Log) -> GitReview:
    """Warnings come before notes, so that the limit cuts the notes first. Each file's remarks still show them."""
    flagged = [finding for finding in findings if finding.rule]
    flags = tuple(_diff_flag(finding, task, log) for finding in flagged[:MOST_DIFF_FLAGS])
    unlisted = sum(finding.rule != "outside-plan" for finding in flagged[MOST_DIFF_FLAGS:])
    skipped = f"The diff raises {count(unlisted, 'more flag')} than the {MOST_DIFF_FLAGS} that are listed"
    return GitReview(flags=flags, skipped=(skipped,) if unlisted else ())


def _diff_flag(finding: DiffFinding, task: Task, log: Log) -> Flag:
    place = Place(path=log.page.path, line=log.claim_line, quote=f"{finding.path}: {finding.quote}".removesuffix(": "))
    is_note = finding.rule == "outside-plan"
    return _flag(
        finding.rule,
        "note" if is_note else "warning",
        f"Its work {finding.what}" if is_note else f"Claims {log.status}, but its work {finding.what}",
        place,
        task,
        log,
        gist=finding.what,
        file=finding.path,
        file_line=finding.line,
        before=finding.before,
        after=finding.after,
    )


def _flag(
    rule: str, severity: Severity, message: str, place: Place | None, task: Task, log: Log, **details: object
) -> Flag:
    return raise_flag(rule, severity, message, place, task, basis="repository", claim=log.status, **details)
