"""What our last run says about the base branch now, and starting the next run after a merge."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.own_run.base_branch import base_job_name, check_base, note_base
from apm_tui.evidence.own_run.facts import BASE, BaseRecord
from apm_tui.evidence.own_run.flags import named
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.questions import Question
from apm_tui.evidence.repository.open_work import OpenWorkWatcher
from apm_tui.evidence.repository.task_code import BaseBranch, base_branch
from apm_tui.journal.facts import CHECK, KNOWN_FAILURES
from apm_tui.model import WHOLE_RUN, Flag, Place, Run, raise_flag
from apm_tui.model.evidence import BASE_RUN, Absent, Answer, BaseRun, Failed, Pending
from apm_tui.model.proof import Check
from apm_tui.support.git import Git
from apm_tui.support.secrets import mask


class BaseRunSource(Source):
    name = BASE_RUN

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self.journal, self.jobs = context.journal, context.jobs
        self._refs = OpenWorkWatcher(context.root)

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        check, record = self.journal.get(CHECK), self.journal.get(BASE, run.key)
        is_running = bool(self.jobs.get(base_job_name(run)))
        if record or is_running or (check and not run.archived and not run.finished):
            under_way = [(task.key, task.branch) for task in run.tasks if task.state in ("active", "review")]
            settings = (check, self.journal.get(KNOWN_FAILURES), self.jobs.checks_reports)
            inputs = (record, is_running, settings, under_way, run.finished, run.repositories)
            yield Question(WHOLE_RUN, inputs, is_open=not run.archived)

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        return self._refs.state_of_open_work(runs, with_files=False)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        record, check = self.journal.get(BASE, run.key), self.journal.get(CHECK)
        flags = tuple(self._broken(run, record)) if record else ()
        base = base_branch(self.context, run) if _is_followed(run, record) else None
        if base and check and self.jobs.checks_reports and self._is_due(run, base, record, check):
            self.jobs.start(base_job_name(run), partial(check_base, self.context, run, base, check))
        elif base and record is None:
            note_base(self.context, run)
        is_outdated = bool(record and base and base.tip != record.commit)
        if self.jobs.get(base_job_name(run)):
            yield Pending(doing="checking the base branch", flags=flags)
        elif record and record.no_verdict and not record.no_verdict.is_cancelled and not is_outdated:
            reason = f"no verdict on {record.branch}: {record.no_verdict.reason}"
            yield Failed(reason=reason, output=record.no_verdict.output, flags=flags)
        elif record is None or not record.command:
            yield Absent(reason="the base branch has not been checked")
        else:
            known = self.journal.get(KNOWN_FAILURES) or ()
            yield BaseRun(
                branch=record.branch,
                commit=record.commit[:7],
                failing=tuple(name for name in record.failures if name not in known),
                is_outdated=is_outdated or record.no_verdict is not None,
                flags=flags,
            )

    def _is_due(self, run: Run, base: BaseBranch, record: BaseRecord | None, check: Check) -> bool:
        if record is None:  # the run was under way before we first looked
            has_moved = any(task.state == "done" for task in run.tasks)
        else:
            has_moved = base.tip != record.commit or record.command not in ("", mask(check.command))
        if not has_moved or self.jobs.get(base_job_name(run)):
            return False
        # A commit of work that is under way on the base branch itself is that task's to answer for.
        under_way = (task for task in run.tasks if task.state in ("active", "review"))
        return all(task.branch not in ("", base.name) for task in under_way) or _is_merge(base)

    def _broken(self, run: Run, record: BaseRecord) -> Iterator[Flag]:
        known = self.journal.get(KNOWN_FAILURES) or ()
        if broken := [name for name in record.broken if name not in known]:
            message = f"{record.branch} is broken: {named(broken)} fails since {record.broken_by}"
            records = next((task.place.path for task in run.tasks if task.place), "")
            quote = f"{broken[0]}: {record.failures[broken[0]]} (since {record.broken_by})"
            yield raise_flag(
                "base-broken",
                "error",
                message,
                Place(path=records, quote=quote),
                basis="repository",
                gist=message,
                tests=tuple(broken),
                is_about_acceptance=True,
            )


def _is_followed(run: Run, record: BaseRecord | None) -> bool:
    """Once a finished run's base branch has passed, later commits are no longer that run's affair."""
    is_over = run.finished and record is not None and record.is_final and not record.broken
    return not run.archived and not is_over


def _is_merge(base: BaseBranch) -> bool:
    return len(Git(base.checkout).ask("log", "-1", "--format=%P", base.tip).split()) > 1
