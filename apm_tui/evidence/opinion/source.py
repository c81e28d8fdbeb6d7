"""A log's own words, read by the user's model. Nothing is asked unless the user has asked for it."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.opinion.asking import ask_in_background
from apm_tui.evidence.opinion.facts import OPINION, Case, cases_in
from apm_tui.evidence.opinion.findings import evidence_from
from apm_tui.evidence.protocol import Question, Source, SourceContext
from apm_tui.model import Run
from apm_tui.model.evidence import Answer, Pending


class OpinionSource(Source):
    name = "opinion"
    quick_seconds = 0.05

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self.settings = context.settings.opinion

    def questions(self, run: Run) -> Iterator[Question]:
        if not self.settings.is_set:
            return
        jobs = self.context.jobs
        reported = run.awaiting_review if jobs.asks_opinions and not run.archived else set()
        for case in cases_in(run, self.settings):
            log, opinion = case.log, self.context.journal.get(OPINION, item=case.key)
            is_due = opinion is None and log.task_key in reported and not log.previous
            if opinion or is_due or jobs.get(case.job_name):
                cache_key = (case, opinion, bool(jobs.get(case.job_name)), is_due)
                yield Question((log.page.path, log.page.line), (log.owner,), cache_key, log)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        journal, jobs = self.context.journal, self.context.jobs
        for log in (question.log for question in questions if question.log):
            case = Case.of(log, run.task(log.task_key), self.settings)
            opinion = journal.get(OPINION, item=case.key)
            if opinion is None and jobs.asks_opinions:
                ask_in_background(self.context, case)
            if opinion is None or jobs.get(case.job_name):
                yield Pending(doing=f"asking {self.settings.name}")
            else:
                yield evidence_from(opinion, log)
