"""What our last run says about each claim now, and starting the next run where one is due."""

import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.own_run.facts import LAST_RUN, NO_VERDICT, PROOF, LastRun
from apm_tui.evidence.own_run.flags import flags_of
from apm_tui.evidence.own_run.plan import leaves_validation_to_user, names_only_prose
from apm_tui.evidence.own_run.running import check_task, inputs_of, job_name
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.questions import Question, question_about
from apm_tui.evidence.repository.open_work import OpenWorkWatcher
from apm_tui.evidence.repository.task_code import CodeNotFoundError, TaskCode, locate_code, tree_of_later_commits
from apm_tui.journal.facts import CHECK, KNOWN_FAILURES
from apm_tui.model import Flag, Log, Run, Task
from apm_tui.model.evidence import OWN_RUN, Absent, Answer, Failed, OwnRun, Pending
from apm_tui.model.proof import Proof

STILL_SECONDS = 1.5  # code that changes after a run has to stand still so long: its Worker may be mending it


class _Located(NamedTuple):
    code: TaskCode
    cache_key: object
    since: float  # when this tree was first seen


class OwnRunSource(Source):
    name = OWN_RUN

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self.journal, self.jobs = context.journal, context.jobs
        self._open_work = OpenWorkWatcher(context.root)
        self._state: Hashable = None
        self._located: dict[str, _Located] = {}  # by job name

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        journal, reported = self.journal, _open_keys(run)
        proofs, last_runs = journal.items(PROOF, run.key), journal.items(LAST_RUN, run.key)
        concerned = reported | proofs.keys() | last_runs.keys()
        if not concerned and not self.jobs.is_busy:
            return
        tasks = {task.key: task for task in run.tasks}
        settings = (journal.get(CHECK), self.jobs.checks_reports)
        logs = claims.logs
        if not self.jobs.is_busy:  # so no other task has a job to look up
            logs = [log for log in logs if log.task_key in concerned]
        for log in logs:
            job = self.jobs.get(job_name(run, task)) if (task := tasks.get(log.task_key)) else None
            if task and (task.key in concerned or job):
                is_open = task.key in reported and not log.previous
                outcome = (proofs.get(task.key), last_runs.get(task.key), journal.get(NO_VERDICT, run.key, task.key))
                inputs = (log, task, outcome, journal.get(KNOWN_FAILURES), bool(job), is_open and settings)
                yield question_about(log, inputs, is_open)

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        has_runs_to_watch = self.journal.get(CHECK) or any(self.journal.items(PROOF, run.key) for run in runs)
        self._state = self._open_work.state_of_open_work(runs) if has_runs_to_watch else None
        return self._state

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        tasks = {task.key: task for task in run.tasks}
        for question in questions:
            assert question.log
            yield self._answer(run, tasks[question.log.task_key], question.log, question.is_open)

    def _answer(self, run: Run, task: Task, log: Log, is_open: bool) -> Answer:
        proof, check = self.journal.get(PROOF, run.key, task.key), self.journal.get(CHECK)
        last_run = self.journal.get(LAST_RUN, run.key, task.key) or LastRun(inputs="", is_outdated=True)
        if job := self.jobs.get(job_name(run, task)):
            return Pending(doing=job.step or "starting your check", flags=self._flags(proof, log, last_run, True))
        if is_open and (check or proof):
            try:
                located = self._locate(run, task)
            except (CodeNotFoundError, OSError) as error:
                return Failed(reason=f"no verdict: {error}", flags=self._flags(proof, log, last_run, True))
            if check and self.jobs.checks_reports and last_run.inputs != inputs_of(located.code, check):
                if not last_run.inputs or time.monotonic() >= located.since + STILL_SECONDS:
                    self.jobs.start(job_name(run, task), partial(check_task, self.context, run, task, check))
                return Pending(doing="starting your check", flags=self._flags(proof, log, last_run, True))
            if proof:
                is_outdated = proof.tree != located.code.tree or bool(check and proof.check_id != check.id)
                last_run = self._note(run, task, last_run, is_outdated=is_outdated, is_final=False)
        elif proof and task.state == "done" and not last_run.is_final and not last_run.is_outdated:
            try:
                is_outdated = self._has_moved_on_unseen(run, task, last_run)
            except OSError as error:
                return Failed(reason=f"no verdict: {error}", flags=self._flags(proof, log, last_run, True))
            last_run = self._note(run, task, last_run, is_outdated=is_outdated, is_final=True)
        return self._outcome(run, task, log, proof, last_run)

    def _outcome(self, run: Run, task: Task, log: Log, proof: Proof | None, last_run: LastRun) -> Answer:
        no_verdict = self.journal.get(NO_VERDICT, run.key, task.key)
        # A run that was cancelled or cut short takes nothing from a verdict on the same code and check.
        judged = (proof.tree, proof.command) if proof and not last_run.is_outdated else None
        if no_verdict and judged != (no_verdict.tree, no_verdict.command):
            reason = "you cancelled your check" if no_verdict.is_cancelled else f"no verdict: {no_verdict.reason}"
            return Failed(reason=reason, output=no_verdict.output, flags=self._flags(proof, log, last_run, True))
        if proof is None:
            return Absent(
                reason="your check has not run on it" if self.journal.get(CHECK) else "no check is accepted yet"
            )
        return OwnRun(
            proof=proof,
            commit=last_run.commit,
            skipped=(*proof.gaps, *last_run.skipped),
            is_outdated=last_run.is_outdated,
            flags=self._flags(proof, log, last_run, last_run.is_outdated),
            plan_names_only_prose=names_only_prose(task),
            plan_leaves_validation_to_user=leaves_validation_to_user(task),
        )

    def _flags(self, proof: Proof | None, log: Log, last_run: LastRun, is_outdated: bool) -> tuple[Flag, ...]:
        """A failure stands until the check has run again. A count is only right for the code that was counted."""
        known = self.journal.get(KNOWN_FAILURES) or ()
        flags = flags_of(proof, log, known, last_run.tests_changed) if proof else []
        return tuple(flag for flag in flags if not (is_outdated and flag.claimed_passes))

    def _locate(self, run: Run, task: Task) -> _Located:
        """Git is asked only once something has changed."""
        name, cache_key = job_name(run, task), (self._state, task, run.repositories, run.stages)
        known = self._located.get(name)
        if known is None or known.cache_key != cache_key:
            code = locate_code(self.context, run, task)
            since = known.since if known and known.code.tree == code.tree else time.monotonic()
            known = self._located[name] = _Located(code, cache_key, since)
        return known

    def _has_moved_on_unseen(self, run: Run, task: Task, last_run: LastRun) -> bool:
        """Whether its branch gained commits between our run and its acceptance. They may be a later task's."""
        commit = last_run.commit.removesuffix("+")
        last_tree = tree_of_later_commits(self.context, run, task, commit) if commit else ""
        return bool(last_tree) and all(each.tree != last_tree for each in self.journal.items(PROOF, run.key).values())

    def _note(self, run: Run, task: Task, last_run: LastRun, **changes: Any) -> LastRun:
        noted = replace(last_run, **changes)
        if noted == last_run:
            return last_run
        # Unless another run has ended meanwhile.
        self.journal.update(LAST_RUN, lambda kept: noted if kept == last_run else kept, run.key, task.key)
        return noted


def _open_keys(run: Run) -> set[str]:
    """Of the tasks whose code may still change under their claim."""
    if run.archived:
        return set()
    return run.awaiting_review | {task.key for task in run.tasks if task.state in ("active", "blocked")}
