"""Runs the user's check on one task's code, and keeps the outcome."""

import logging
import time
from dataclasses import replace

from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.base_branch import note_base
from apm_tui.evidence.own_run.facts import LAST_RUN, NO_VERDICT, PROOF, LastRun
from apm_tui.evidence.own_run.proving import prove_as_job, request_for
from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.task_code import (
    ChangedTests,
    CodeNotFoundError,
    TaskCode,
    locate_code,
    test_changes_between,
)
from apm_tui.journal import Event
from apm_tui.journal.facts import RETURNS
from apm_tui.model import Run, Task
from apm_tui.model.changes import TestChange
from apm_tui.model.proof import Check, NoVerdict, Proof
from apm_tui.support.plain import count, digest
from apm_tui.support.secrets import mask
from apm_tui.support.validating import to_json

_MOST_TEST_CHANGES = 10

_log = logging.getLogger(__name__)


def job_name(run: Run, task: Task) -> str:
    return f"check {run.key} {task.key}"


def inputs_of(code: TaskCode, check: Check) -> str:
    return digest(code.tree, code.base_tree, to_json(check))


def check_task(
    context: SourceContext, run: Run, task: Task, check: Check, job: Job, afresh: bool = False
) -> Proof | NoVerdict:
    """Blocks until there is a verdict, or the job is cancelled. `afresh` uses no earlier result for the same code."""
    journal = context.journal
    last_run = LastRun(inputs="")
    try:
        code = locate_code(context, run, task)
        last_run = LastRun(inputs=inputs_of(code, check), commit=code.commit + "+" * code.has_uncommitted_edits)
        note_base(context, run)
        if check.in_place and not code.is_on_disk:
            raise CodeNotFoundError("its code is not checked out anywhere, so the check cannot run in place")
        request = request_for(context, run, code.checkout, code.tree, code.base_tree, check)
        outcome = prove_as_job(replace(request, afresh=afresh), job)
        if isinstance(outcome, Proof) and not outcome.newly_failing:
            changed = _tests_changed(context, run, task, code)
            last_run = replace(last_run, tests_changed=changed.changes, skipped=changed.skipped)
    except (CodeNotFoundError, OSError) as error:
        outcome = NoVerdict(reason=mask(str(error)), at=time.time(), command=mask(check.command))
    if isinstance(outcome, NoVerdict) and outcome.is_cancelled and not job.is_unwanted:
        return outcome  # we are ending, and the next start takes it up again
    if isinstance(outcome, Proof):
        journal.put(PROOF, outcome, run.key, task.key)
    journal.put(NO_VERDICT, outcome if isinstance(outcome, NoVerdict) else None, run.key, task.key)
    journal.put(LAST_RUN, last_run, run.key, task.key)
    detail = f"{task.id}: {outcome.command}: {_in_short(outcome)}"
    journal.record(Event(run.key, time.time(), "checked", task.key, detail=detail))
    _log.info("checked %s", detail)
    job.move_on(_in_short(outcome), outcome.output)
    return outcome


def _tests_changed(context: SourceContext, run: Run, task: Task, code: TaskCode) -> ChangedTests:
    """The diff against the base does not show what became of a test that an earlier attempt added."""
    returns = (context.journal.get(RETURNS, run.key) or {}).get(task.key, ())
    trees = dict.fromkeys(each.tree for each in returns if each.failing and each.at > task.asked_at)
    changes: list[TestChange] = []
    skipped: list[str] = []
    for tree in trees:
        by_attempt = test_changes_between(context, code.checkout, code.base_tree or tree, tree)
        # Putting a test back as the base has it is a mending.
        undone = {(each.path, each.after, each.before) for each in by_attempt.changes}
        since = test_changes_between(context, code.checkout, tree, code.tree)
        changes += [each for each in since.changes if (each.path, each.before, each.after) not in undone]
        skipped += since.skipped
    return ChangedTests(tuple(dict.fromkeys(changes))[:_MOST_TEST_CHANGES], tuple(dict.fromkeys(skipped)))


def _in_short(outcome: Proof | NoVerdict) -> str:
    if isinstance(outcome, NoVerdict):
        return f"no verdict: {outcome.reason}"
    return f"{count(len(outcome.failures), 'test')} failed" if outcome.failures else "passed"
