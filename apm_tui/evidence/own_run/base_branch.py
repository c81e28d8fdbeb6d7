"""Runs the user's check on the base branch, and finds the merge that broke it."""

import time
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.facts import BASE, BaseRecord
from apm_tui.evidence.own_run.proving import prove_as_job, request_for
from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.task_code import BaseBranch, base_branch
from apm_tui.journal import Event
from apm_tui.model import Run
from apm_tui.model.proof import Check, NoVerdict, Proof
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support.git import Git
from apm_tui.support.plain import count, one_line
from apm_tui.support.secrets import mask

_COMMITS_SEARCHED = 64


def base_job_name(run: Run) -> str:
    return f"base {run.key}"


def note_base(context: SourceContext, run: Run) -> None:
    """Remember where the base branch stands before any merge, unless that is known."""
    if context.journal.get(BASE, run.key) is None and (base := base_branch(context, run)):
        first_seen = BaseRecord(good_commit=base.tip, commit=base.tip, branch=base.name)
        context.journal.update(BASE, lambda known: known or first_seen, run.key)


def check_base(
    context: SourceContext, run: Run, base: BaseBranch, check: Check, job: Job, afresh: bool = False
) -> BaseRecord:
    """Blocks until there is a verdict, or the job is cancelled."""
    before = context.journal.get(BASE, run.key) or BaseRecord()
    checked: dict[str, Any] = {
        "commit": base.tip,
        "branch": base.name,
        "command": mask(check.command),
        "is_final": run.finished,
    }
    try:
        found = _History(context, run, base, check, job).judge(before.good_commit, afresh)
    except OSError as error:
        found = NoVerdict(reason=mask(str(error)), at=time.time())
    if isinstance(found, NoVerdict):  # what was known to be broken stands
        record = replace(before, no_verdict=found, **checked)
        if found.is_cancelled and not job.is_unwanted:
            return record  # we are ending, and the next start takes it up again
    else:
        record = replace(found, **checked)
    context.journal.put(BASE, record, run.key)
    result = f"{count(len(record.failures), 'test')} failed" if record.failures else "passed"
    detail = f"{base.name}: {record.command}: {'no verdict' if record.no_verdict else result}"
    context.journal.record(Event(run.key, time.time(), "checked", base.tip, detail=detail))
    job.move_on(f"on {detail}", job.lines)
    return record


class _History:
    """The base branch's own line of commits, and how the check ends on each."""

    def __init__(self, context: SourceContext, run: Run, base: BaseBranch, check: Check, job: Job) -> None:
        self.context, self.run, self.base, self.check, self.job = context, run, base, check, job
        self.snapshots = Snapshots(context.journal.lock_path("snapshots"), base.checkout)

    def judge(self, good_commit: str, afresh: bool) -> BaseRecord | NoVerdict:
        at_tip = self._prove(self.base.tip, afresh)
        if isinstance(at_tip, NoVerdict):
            return at_tip
        commits = self._commits_back_to(good_commit) if at_tip.failures else []
        broken = [name for name in at_tip.failures if commits and name not in self._failures(commits[0])]
        # The oldest commit on which any of them fails. The tip is one.
        index = bisect_left(commits, True, key=lambda commit: _any_in(broken, self._failures(commit))) if broken else 0
        if self.job.cancelled.is_set():
            return NoVerdict(reason="it was cancelled", at=time.time(), is_cancelled=True)
        if not broken:
            return BaseRecord(good_commit=self.base.tip, failures=at_tip.failures)
        subject = Git(self.base.checkout).ask("log", "-1", "--format=%h %s", commits[index])
        return BaseRecord(
            good_commit=commits[index - 1],
            failures=at_tip.failures,
            broken=tuple(broken),
            broken_by=one_line(mask(subject), 100),
        )

    def _commits_back_to(self, good_commit: str) -> list[str]:
        """Oldest first. Without a good commit behind the tip, as many as are searched."""
        limit = f"--max-count={_COMMITS_SEARCHED}"
        commits = Git(self.base.checkout).lines("rev-list", "--first-parent", "--reverse", limit, self.base.tip)
        return commits[commits.index(good_commit) :] if good_commit in commits[:-1] else commits

    def _failures(self, commit: str) -> Collection[str]:
        """Where an older commit gives no verdict, no test is known to fail there."""
        outcome = self._prove(commit)
        return outcome.failures if isinstance(outcome, Proof) else ()

    def _prove(self, commit: str, afresh: bool = False) -> Proof | NoVerdict:
        tree = self.snapshots.of_commit(commit, self.run.bookkeeping)
        check = self.check
        if check.in_place and tree != self.snapshots.of_files(self.run.bookkeeping):
            check = replace(check, in_place=False)  # the checkout holds other code
        request = request_for(self.context, self.run, self.base.checkout, tree, "", check)
        return prove_as_job(replace(request, tries_without_change=False, afresh=afresh), self.job)


def _any_in(tests: Collection[str], failures: Collection[str]) -> bool:
    return any(name in failures for name in tests)
