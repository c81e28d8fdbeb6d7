"""A claim, read by the user's model. Nothing is asked unless the user has asked for it."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.opinion.asking import ask_in_background
from apm_tui.evidence.opinion.facts import OPINION, Case, Opinion, cases_in
from apm_tui.evidence.opinion.findings import evidence_from
from apm_tui.evidence.own_run.facts import PROOF
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.questions import Question, question_about
from apm_tui.model import Run
from apm_tui.model.evidence import Answer, Pending


class OpinionSource(Source):
    name = "opinion"
    quick_seconds = 0.05

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self.settings, self.journal, self.jobs = context.settings.opinion, context.journal, context.jobs

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        if not self.settings.is_set:
            return
        reported = run.awaiting_review
        for case in cases_in(run, claims.logs, self.settings):
            log, opinion = case.log, self.journal.get(OPINION, item=case.key)
            is_due, is_asked = self._is_due(run, case, opinion, reported), bool(self.jobs.get(case.job_name))
            if opinion or is_due or is_asked:
                cache_key = (case, opinion, is_asked, is_due)
                yield question_about(log, cache_key)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        tasks, reported = {task.key: task for task in run.tasks}, run.awaiting_review
        for log in (question.log for question in questions if question.log):
            case = Case.of(log, tasks.get(log.task_key), self.settings)
            opinion = self.journal.get(OPINION, item=case.key)
            if self._is_due(run, case, opinion, reported):
                ask_in_background(self.context, run, case)
            if opinion is None or self.jobs.get(case.job_name):
                yield Pending(doing=f"asking {self.settings.name}")
            else:
                yield evidence_from(opinion, log)

    def _is_due(self, run: Run, case: Case, opinion: Opinion | None, reported: set[str]) -> bool:
        """Each new report is asked about, and so is mended work that comes with the same log."""
        if not self.jobs.asks_opinions or run.archived or case.log.previous or case.log.task_key not in reported:
            return False
        if opinion is None:
            return True
        proof = self.journal.get(PROOF, run.key, case.log.task_key) if opinion.tree else None
        return proof is not None and proof.tree not in (opinion.tree, opinion.proved_tree)
