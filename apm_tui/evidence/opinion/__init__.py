"""A log's own words, read by the user's model. Nothing is asked unless the user has asked for it."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.opinion.facts import OPINION, Case, cases_in
from apm_tui.evidence.protocol import Question, Surroundings
from apm_tui.model import Evidence, Run


class OpinionSource:
    basis = "opinion"
    patience = 0.05

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings, self.settings = surroundings, surroundings.settings.opinion

    def questions(self, run: Run) -> Iterator[Question]:
        if not self.settings.is_set:
            return
        errands = self.surroundings.errands
        reported = run.awaiting_review if errands.asks_opinions and not run.archived else set()
        for case in cases_in(run, self.settings):
            log, opinion = case.log, self.surroundings.journal.get(OPINION, item=case.key)
            is_due = opinion is None and log.task_key in reported and not log.previous
            if opinion or is_due or errands.is_under_way(case.errand):
                about = (case, opinion, errands.is_under_way(case.errand), is_due)
                yield Question((log.page.path, log.page.line), (log.owner,), about, log)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        from apm_tui.evidence.opinion.asking import ask_in_background
        from apm_tui.evidence.opinion.findings import evidence_from

        journal, errands = self.surroundings.journal, self.surroundings.errands
        for log in (question.log for question in questions if question.log):
            case = Case.of(log, run.task(log.task_key), self.settings)
            opinion = journal.get(OPINION, item=case.key)
            if opinion is None and errands.asks_opinions:
                ask_in_background(self.surroundings, case)
            if opinion is None or errands.is_under_way(case.errand):
                yield Evidence("pending", f"asking {self.settings.name}", valid_for=1)
            else:
                yield evidence_from(opinion, log)


SOURCE = OpinionSource
