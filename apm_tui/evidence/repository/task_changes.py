"""A task's change, file by file, with all that its diff shows."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.attempts import remember, settled, with_attempt
from apm_tui.evidence.repository.cache import SettledCache
from apm_tui.evidence.repository.change import FileDiff
from apm_tui.evidence.repository.facts import AttemptCode
from apm_tui.evidence.repository.findings import DiffFinding
from apm_tui.evidence.repository.locating import CodeNotFoundError, WorkLocation, WorkLocator
from apm_tui.evidence.repository.rules import DiffReview, review_diff
from apm_tui.evidence.repository.scope import PlanScope
from apm_tui.journal.facts import RETURNS
from apm_tui.model import SETTLED, Log, Run, Task
from apm_tui.model.changes import ChangedFile, Changes
from apm_tui.model.evidence import Absent, Failed
from apm_tui.support.file_kinds import is_generated, is_lock_file
from apm_tui.support.git import GitError
from apm_tui.support.plain import digest

MOST_LISTED_FILES = 500
_MOST_TEST_CHANGES = 20
_REMARKS = {
    "tests-removed": "test removed",
    "tests-skipped": "test turned off",
    "tests-weakened": "test weakened",
    "check-turned-off": "check turned off",
    "outside-plan": "not in the plan",
    "": "test changed",
}

OpenReviews = dict[str, tuple[tuple[str, str], DiffReview]]  # by run and task: two snapshots, and their review


class CommitsDroppedError(CodeNotFoundError):
    """A settled task's code was known, and git has dropped it."""


class _EarlierAttempt(NamedTuple):
    number: int = 0
    tree: str = ""  # empty if its code is no longer known
    changed_since: tuple[str, ...] = ()
    has_same_base: bool = False


class _ReviewedEnds(NamedTuple):
    ends: tuple[str, str]  # the snapshots or commits before and after the work
    review: DiffReview
    earlier: _EarlierAttempt


class TaskChange(NamedTuple):
    changes: Changes
    findings: Sequence[DiffFinding]
    skipped: Sequence[str]


class ChangeReviewer:
    """Reviews the diffs of a run's tasks, and remembers their attempts."""

    def __init__(self, locator: WorkLocator, open_reviews: OpenReviews) -> None:
        self.locator, self.run, self.open_reviews = locator, locator.run, open_reviews
        self.cache = SettledCache(locator.journal.lock_path("snapshots"))
        self.scope = PlanScope(self.run)

    def review(self, task: Task, log: Log) -> TaskChange:
        """Raises CodeNotFoundError where it is not known which change is the task's."""
        location = _with_known_base(self.locator, task)
        reviewed = self._of_settled if task.state in SETTLED and not location.is_on_disk else self._of_open
        ends, review, earlier = reviewed(task, log, location)
        outside = [] if task.checkout else self.scope.outside_the_plan(task, [file.path for file in review.files])
        findings = [*review.findings, *outside]
        changes = _changes(self.locator, location, ends, review.files, findings, earlier)
        return TaskChange(changes, findings, review.skipped)

    def _of_open(self, task: Task, log: Log, location: WorkLocation) -> _ReviewedEnds:
        ends, name = self.locator.trees(location), f"{self.run.key} {task.key}"
        if name not in self.open_reviews or self.open_reviews[name][0] != ends:
            self.open_reviews[name] = ends, review_diff(self.locator.diff(location, *ends))
        attempts = self._attempts(task, log, location, ends[1])
        span = self.locator.span(task)
        remember(self.locator, task, replace(span, attempts=attempts) if task.state == "review" else span)
        earlier = self._earlier(location, attempts[:-1], ends[1], are_commits=False)
        return _ReviewedEnds(ends, self.open_reviews[name][1], earlier)

    def _attempts(self, task: Task, log: Log, location: WorkLocation, tree: str) -> tuple[AttemptCode, ...]:
        is_committed = location.tip and self.locator.tree_of(location.checkout, location.tip) == tree
        now = AttemptCode(
            log=digest(log.page.text),
            tip=location.tip,
            base=location.base,
            tree=tree,
            has_uncommitted_edits=not is_committed and not task.checkout,  # its workflow keeps what was accepted
        )
        returns = (self.locator.journal.get(RETURNS, self.run.key) or {}).get(task.key, ())
        return with_attempt(self.locator.span(task).attempts, now, returns)

    def _of_settled(self, task: Task, log: Log, location: WorkLocation) -> _ReviewedEnds:
        self.open_reviews.pop(f"{self.run.key} {task.key}", None)
        span = settled(self.locator.span(task))
        was_remembered = span.tip == self.locator.kept_span(task).tip
        remember(self.locator, task, span)
        are_commits = not location.base_tree and not location.tree

        def judge() -> _ReviewedEnds:
            if are_commits and was_remembered and not self.locator.has_commit(span.repository, span.tip):
                raise CommitsDroppedError(f"git no longer has its commit {location.tip[:7]}")
            ends = (location.base, location.tip) if are_commits else self.locator.trees(location)
            earlier = self._earlier(location, span.attempts[:-1], ends[1], are_commits)
            return _ReviewedEnds(ends, review_diff(self.locator.diff(location, *ends)), earlier)

        key = ("diff", repr(location), repr(span.attempts[:-1]), *self.run.bookkeeping)
        return self.cache.get_or_make(_ReviewedEnds, key, judge)

    def _earlier(
        self, location: WorkLocation, attempts: Sequence[AttemptCode], tree: str, are_commits: bool
    ) -> _EarlierAttempt:
        if not attempts:
            return _EarlierAttempt()
        last = attempts[-1]
        # An attempt's code is only shown. Once git has dropped it, the whole change is shown as new.
        with suppress(OSError):
            if last.tree or last.tip:
                old = last.tree or (last.tip if are_commits else self.locator.tree_of(location.checkout, last.tip))
                paths = tuple(file.path for file in self.locator.diff(location, old, tree).files())
                return _EarlierAttempt(last.number, old, paths, last.base in ("", location.base))
        return _EarlierAttempt(last.number)


def _with_known_base(locator: WorkLocator, task: Task) -> WorkLocation:
    span = locator.span(task)
    if not span.base and not span.base_tree:
        raise CodeNotFoundError("no branch or commit is known for this task" if locator.repositories else "no git here")
    location = locator.locate(task)
    if not location.base and not location.base_tree:
        raise CodeNotFoundError("its change cannot be told from other work in the checkout")
    return location


def changes_of_task(context: SourceContext, run: Run, task: Task) -> Changes | Absent | Failed:
    """The files of a task in any state, with no rule run and nothing remembered."""
    try:
        locator = WorkLocator(context, run)
        location = _with_known_base(locator, task)
        ends = locator.trees(location)
        return _changes(locator, location, ends, locator.diff(location, *ends).files(), (), _EarlierAttempt())
    except CodeNotFoundError as error:
        return Absent(reason=str(error))
    except OSError as error:
        return Failed(reason=f"git says “{error}”" if isinstance(error, GitError) else str(error))


def _changes(
    locator: WorkLocator,
    location: WorkLocation,
    ends: tuple[str, str],
    files: Sequence[FileDiff],
    findings: Sequence[DiffFinding],
    earlier: _EarlierAttempt,
) -> Changes:
    remarks: dict[str, dict[str, None]] = defaultdict(dict)
    for finding in findings:
        remarks[finding.path][_REMARKS[finding.rule]] = None
    changed_since = set(earlier.changed_since)

    def listed(file: FileDiff) -> ChangedFile:
        return ChangedFile(
            path=file.path,
            letter=file.letter,
            added=file.added,
            removed=file.removed,
            remarks=tuple(remarks[file.path] | remarks[file.old_path]),
            is_new=not earlier.tree or file.path in changed_since,
            old_path=file.old_path,
            version=digest(file.old_blob, file.new_blob, earlier.tree),
            is_generated=is_generated(file.path),
            is_lock_file=is_lock_file(file.path),
            is_binary=file.is_binary,
            is_too_large=file.is_too_large,
        )

    in_order = sorted(map(listed, files), key=lambda file: (not file.remarks, not file.is_new, file.is_generated))
    shown = [finding.as_test_change() for finding in findings if not finding.rule]
    undone = changed_since - {path for file in files for path in (file.path, file.old_path)}
    return Changes(
        checkout=str(location.checkout),
        folder=str(locator.snapshots(location.checkout).git.folder),
        base_tree=ends[0],
        tree=ends[1],
        earlier_tree=earlier.tree,
        files=tuple(in_order[:MOST_LISTED_FILES]),
        is_cut=len(files) > MOST_LISTED_FILES,
        test_changes=tuple(shown[:_MOST_TEST_CHANGES]),
        more_test_changes=len(shown[_MOST_TEST_CHANGES:]),
        earlier_attempts=earlier.number,
        undone=tuple(sorted(undone)) if earlier.has_same_base else (),
    )
